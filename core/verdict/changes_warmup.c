#include "core/verdict/changes.h"

#include "core/base/json.h"
#include "core/stats/sample.h"
#include "core/verdict/match.h"
#include "core/verdict/metric.h"

static double median_warmup_ms(const struct trial *trial, const struct party *party,
                               const struct block_summary *block)
{
    const double *times = block ? block->warmup_self_ms : NULL;
    return sample_median(values_or_zero(trial->arena, times, party->count), party->count);
}

/* A stored summary was cut where its own job's warmup ended. */
static bool blocks_share_the_cut(const struct trial *trial, const struct party *party)
{
    return !party->side->summary || party->runs[0].block_count > 0 ||
           party->side->summary->warmup_frames == trial->warmup;
}

static const struct block_summary *find_culprit(const struct trial *trial)
{
    if (!blocks_share_the_cut(trial, &trial->base) || !blocks_share_the_cut(trial, &trial->head))
        return NULL;

    size_t count;
    const struct block_pair *pairs = match_blocks(trial, &count);
    const struct block_summary *culprit = NULL;
    double most_ms = 0;
    for (const struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        double added_ms = median_warmup_ms(trial, &trial->head, pair->head) -
                          median_warmup_ms(trial, &trial->base, pair->base);
        if (pair->head && !pair->head->wait && added_ms > most_ms) {
            most_ms = added_ms;
            culprit = pair->head;
        }
    }
    return culprit;
}

json_t *changes_in_warmup(const struct trial *trial)
{
    if (trial->warmup == 0)
        return json_null();

    struct metric metric = metric_of_time(
        trial, "warmup", LOG_FIGURE(trial, trial->base.summary.runs, trial->base.count, warmup_ms),
        LOG_FIGURE(trial, trial->head.summary.runs, trial->head.count, warmup_ms),
        trial_history_log_means(trial), trial->fail_risk);

    const char *status = metric.verdict == VERDICT_IMPROVEMENT ? "faster" : "unclear";
    const struct block_summary *culprit = NULL;
    if (metric.verdict == VERDICT_REGRESSION) {
        status = "slower";
        culprit = find_culprit(trial);
    }

    double base_ms = trial->base.summary.frame.warmup_ms;
    json_t *object = json_object();
    json_object_set_new(object, "base_ms", json_figure(base_ms));
    json_object_set_new(object, "head_ms",
                        json_figure(base_ms * (1 + metric.percent.change / 100)));
    interval_to_json(object, metric.percent);
    json_object_set_new(object, "status", json_text(status));
    json_object_set_new(object, "thread", json_text(culprit ? culprit->thread : NULL));
    json_object_set_new(object, "path", json_text(culprit ? culprit->path : NULL));
    return object;
}
