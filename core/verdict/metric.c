#include "core/verdict/metric.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/stats/sample.h"

#include <math.h>

#define MISS_RISK 0.2

/* So that a change of exactly the threshold reaches it after a trip through logarithms. */
#define ROUNDING_PCT 1e-9

enum verdict metric_decide(struct interval percent, double threshold_pct)
{
    double reach = threshold_pct - ROUNDING_PCT;
    if (percent.low > 0 && percent.change >= reach)
        return VERDICT_REGRESSION;
    return percent.high < reach ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
}

static bool same_binaries(const struct trial *trial, size_t a, size_t b)
{
    return text_equal(trial->base.runs[a].build.sha256, trial->base.runs[b].build.sha256) &&
           text_equal(trial->head.runs[a].build.sha256, trial->head.runs[b].build.sha256);
}

/* Numbers the pairs by the binaries they ran, and returns how many numbers there are. */
static size_t number_layouts(const struct trial *trial, size_t *layouts)
{
    size_t count = 0;
    for (size_t pair = 0; pair < trial->head.count; pair++) {
        size_t twin = 0;
        while (!same_binaries(trial, twin, pair))
            twin++;
        layouts[pair] = twin < pair ? layouts[twin] : count++;
    }
    return count;
}

size_t metric_layout_count(const struct trial *trial)
{
    if (!trial_is_paired(trial))
        return 1;
    return number_layouts(trial, arena_array(trial->arena, size_t, trial->head.count));
}

/* Pairs that ran the same two binaries share those binaries' luck, so each layout counts once. */
static struct estimate across_layouts(const struct trial *trial, const double *base,
                                      const double *head)
{
    size_t *layouts = arena_array(trial->arena, size_t, trial->head.count);
    size_t count = number_layouts(trial, layouts);
    double *changes = arena_array(trial->arena, double, count);
    double *totals = arena_array(trial->arena, double, count);
    for (size_t pair = 0; pair < trial->head.count; pair++) {
        double weight = trial->weights ? trial->weights[pair] : 1;
        changes[layouts[pair]] += weight * (head[pair] - base[pair]);
        totals[layouts[pair]] += weight;
    }
    for (size_t i = 0; i < count; i++)
        changes[i] /= totals[i];
    return estimate_mean(changes, NULL, count);
}

/* Few layouts make a very wide interval, but layout has only so much reach: a change that the pairs
 * put beyond it stands. */
static struct interval allow_for_layout(const struct trial *trial, struct interval by_pair,
                                        struct estimate by_layout, double fail_risk)
{
    double reach = log1p(LAYOUT_REACH_PCT / 100);
    struct interval interval = trial_interval(trial, by_layout, fail_risk);
    interval.low = fmin(fmax(interval.low, by_pair.low - reach), interval.change);
    interval.high = fmax(fmin(interval.high, by_pair.high + reach), interval.change);
    return interval;
}

static struct estimate estimate_change(const struct trial *trial, const double *base,
                                       const double *head, const double *history)
{
    struct estimate estimate = trial_difference(trial, base, head);
    if (trial->schedule == SCHEDULE_STORED) /* as the history is: each job by its median run */
        estimate.value =
            sample_median(head, trial->head.count) - sample_median(base, trial->base.count);
    return trial_across_jobs(trial, estimate, history);
}

static double detectable_pct(struct estimate estimate, double threshold_pct, double fail_risk)
{
    if (isnan(estimate.error))
        return fmax(threshold_pct, BEYOND_ANY_NOISE_PCT);
    double needed = fmax(log1p(threshold_pct / 100), estimate_margin(estimate, fail_risk));
    return 100 * expm1(needed + estimate_margin(estimate, MISS_RISK));
}

struct metric metric_of_time(const struct trial *trial, const char *name, const double *base,
                             const double *head, const double *history, double fail_risk)
{
    double threshold_pct = trial->policy->threshold_pct;
    struct estimate estimate = estimate_change(trial, base, head, history);
    struct interval interval = trial_interval(trial, estimate, fail_risk);
    if (metric_layout_count(trial) > 1) {
        estimate = across_layouts(trial, base, head);
        interval = allow_for_layout(trial, interval, estimate, fail_risk);
    }

    struct metric metric = {
        .name = name,
        .percent = interval_in_percent(interval),
        .threshold_pct = threshold_pct,
        .detectable_pct = detectable_pct(estimate, threshold_pct, fail_risk),
    };
    metric.verdict = metric_decide(metric.percent, threshold_pct);

    bool noise_is_guessed = isnan(estimate.error) || trial->schedule == SCHEDULE_STORED;
    bool tripled =
        metric.percent.change >= fmax(threshold_pct, BEYOND_ANY_NOISE_PCT) - ROUNDING_PCT;
    bool clearly_faster = estimate.value + estimate_margin(estimate, fail_risk) < 0;
    if (noise_is_guessed && tripled)
        metric.verdict = VERDICT_REGRESSION;
    else if (metric.verdict == VERDICT_PASS && clearly_faster &&
             metric.percent.change <= ROUNDING_PCT - threshold_pct)
        metric.verdict = VERDICT_IMPROVEMENT;
    return metric;
}

json_t *metric_to_json(const struct metric *metric)
{
    json_t *object =
        json_pack("{s:s, s:s}", "name", metric->name, "verdict", verdict_names[metric->verdict]);
    interval_to_json(object, metric->percent);
    json_object_set_new(object, "threshold_pct", json_figure(metric->threshold_pct));
    return object;
}
