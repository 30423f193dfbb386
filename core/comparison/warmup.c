#include "core/comparison/members.h"

#include "core/comparison/match.h"
#include "core/comparison/metric.h"
#include "core/stats/sample.h"

static double median_warmup_ms(const struct analysis *analysis, const struct analysed_side *side,
                               const struct block_summary *block)
{
    const double *times = block ? block->values[BLOCK_WARMUP_SELF_MS] : NULL;
    return sample_median(values_or_zero(analysis->arena, times, side->count), side->count);
}

/* A stored summary was cut where its own job's warmup ended. */
static bool blocks_share_the_cut(const struct analysis *analysis, const struct analysed_side *side)
{
    return !side->given->summary || side->runs[0].block_count > 0 ||
           side->given->summary->warmup_frames == analysis->warmup;
}

static const struct block_summary *find_culprit(const struct analysis *analysis)
{
    if (!blocks_share_the_cut(analysis, &analysis->base) ||
        !blocks_share_the_cut(analysis, &analysis->head))
        return NULL;

    size_t count;
    const struct block_pair *pairs = match_blocks(analysis, &count);
    const struct block_summary *culprit = NULL;
    double most_ms = 0;
    for (const struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        double added_ms = median_warmup_ms(analysis, &analysis->head, pair->head) -
                          median_warmup_ms(analysis, &analysis->base, pair->base);
        if (pair->head && !pair->head->wait && added_ms > most_ms) {
            most_ms = added_ms;
            culprit = pair->head;
        }
    }
    return culprit;
}

struct warmup_change warmup_change_of(const struct analysis *analysis)
{
    if (analysis->warmup == 0)
        return (struct warmup_change){ 0 };

    struct metric metric =
        metric_of_time(analysis,
                       log_figures(analysis->arena, analysis->base.summary.runs,
                                   analysis->base.count, FIGURE(warmup_ms)),
                       log_figures(analysis->arena, analysis->head.summary.runs,
                                   analysis->head.count, FIGURE(warmup_ms)),
                       analysis_history_log_means(analysis), analysis->fail_risk);

    double base_ms = analysis->base.summary.frame.warmup_ms;
    struct warmup_change warmup = {
        .measured = true,
        .base_ms = base_ms,
        .head_ms = base_ms * (1 + metric.percent.change / 100),
        .percent = metric.percent,
        .status = metric.movement == MOVEMENT_FELL ? STATUS_FASTER : STATUS_UNCLEAR,
    };
    if (metric.movement == MOVEMENT_ROSE) {
        const struct block_summary *culprit = find_culprit(analysis);
        warmup.status = STATUS_SLOWER;
        if (culprit)
            warmup.block = (struct block_name){ culprit->thread, culprit->path };
    }
    return warmup;
}
