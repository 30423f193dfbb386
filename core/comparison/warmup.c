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

static const struct block_summary *find_culprit(const struct analysis *analysis, double rise_ms)
{
    if (!blocks_share_the_cut(analysis, &analysis->base) ||
        !blocks_share_the_cut(analysis, &analysis->head))
        return NULL;

    size_t count;
    const struct block_pair *pairs = match_blocks(analysis, &count);
    const struct block_summary *culprit = NULL;
    double most_ms = rise_ms / 2;
    for (const struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        double added_ms = median_warmup_ms(analysis, &analysis->head, pair->head) -
                          median_warmup_ms(analysis, &analysis->base, pair->base);
        if (pair->head && !pair->ignored && !pair->head->wait && added_ms > most_ms) {
            most_ms = added_ms;
            culprit = pair->head;
        }
    }
    return culprit;
}

/* For each run, the logarithm of the mean of the warmup frames after the first; or the median of
 * their logarithms, which a few disturbed frames do not move. In lockstep that median is of the
 * ratios to base's frames. */
static double *later_frames(const struct analysis *analysis, const struct analysed_side *side,
                            bool typical)
{
    size_t count = analysis->warmup - 1;
    double *values = arena_array(analysis->arena, double, side->count);
    double *logs = arena_array(analysis->arena, double, count);
    for (size_t run = 0; run < side->count; run++) {
        const double *ms = side->all_ms[run] + 1;
        for (size_t i = 0; typical && i < count; i++)
            logs[i] = log_time(ms[i]) - (analysis->schedule == SCHEDULE_LOCKSTEP
                                             ? log_time(analysis->base.all_ms[run][i + 1])
                                             : 0);
        values[run] = typical ? sample_median(logs, count) : log_time(sample_mean(ms, count));
    }
    return values;
}

/* Frames that were cut automatically are still frames that players see. Only the first, which holds
 * the loading, may grow freely. */
static void check_later_frames(const struct analysis *analysis)
{
    if (analysis->policy->warmup != WARMUP_AUTO || analysis->warmup < 2)
        return;
    for (int typical = 0; typical <= 1; typical++) {
        struct metric metric =
            metric_of_time(analysis, later_frames(analysis, &analysis->base, typical),
                           later_frames(analysis, &analysis->head, typical),
                           analysis_history_log_means(analysis), WITHHOLD_RISK);
        if (metric.movement == MOVEMENT_ROSE) {
            caveats_add(analysis->arena, analysis->caveats, CAVEAT_SLOWER_WARMUP,
                        "The first %zu frames are warmup, and those after the first one take %s%% "
                        "longer in head.",
                        analysis->warmup, percent_text(analysis->arena, metric.percent.change, 0));
            return;
        }
    }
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

    check_later_frames(analysis);

    double base_ms = analysis->base.summary.frame.warmup_ms;
    struct warmup_change warmup = {
        .measured = true,
        .base_ms = base_ms,
        .head_ms = base_ms * (1 + metric.percent.change / 100),
        .percent = metric.percent,
        .status = metric.movement == MOVEMENT_FELL ? STATUS_FASTER : STATUS_UNCLEAR,
    };
    if (metric.movement == MOVEMENT_ROSE) {
        const struct block_summary *culprit = find_culprit(analysis, warmup.head_ms - base_ms);
        warmup.status = STATUS_SLOWER;
        if (culprit)
            warmup.block = (struct block_name){ culprit->thread, culprit->path };
    }
    return warmup;
}
