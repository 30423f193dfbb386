#include "core/comparison/metric.h"

#include "core/base/text.h"
#include "core/stats/sample.h"

#include <math.h>

#define MISS_RISK 0.2
#define MOST_DECIMALS 9

/* So that a change of exactly the threshold reaches it after a trip through logarithms. */
#define ROUNDING_PCT 1e-9

enum movement movement_of(struct interval percent, double threshold_pct)
{
    double reach = threshold_pct - ROUNDING_PCT;
    if (percent.low > 0 && percent.change >= reach)
        return MOVEMENT_ROSE;
    return percent.high < reach ? MOVEMENT_HELD : MOVEMENT_UNCLEAR;
}

static bool same_binaries(const struct analysis *analysis, size_t a, size_t b)
{
    return text_equal(analysis->base.runs[a].build.sha256, analysis->base.runs[b].build.sha256) &&
           text_equal(analysis->head.runs[a].build.sha256, analysis->head.runs[b].build.sha256);
}

/* Numbers the pairs by the binaries they ran, and returns how many numbers there are. */
static size_t number_layouts(const struct analysis *analysis, size_t *layouts)
{
    size_t count = 0;
    for (size_t pair = 0; pair < analysis->head.count; pair++) {
        size_t twin = 0;
        while (!same_binaries(analysis, twin, pair))
            twin++;
        layouts[pair] = twin < pair ? layouts[twin] : count++;
    }
    return count;
}

size_t metric_layout_count(const struct analysis *analysis)
{
    if (!schedule_is_paired(analysis->schedule))
        return 1;
    return number_layouts(analysis, arena_array(analysis->arena, size_t, analysis->head.count));
}

/* Pairs that ran the same two binaries share those binaries' luck, so each layout counts once. */
static struct estimate across_layouts(const struct analysis *analysis, const double *base,
                                      const double *head)
{
    size_t *layouts = arena_array(analysis->arena, size_t, analysis->head.count);
    size_t count = number_layouts(analysis, layouts);
    double *changes = arena_array(analysis->arena, double, count);
    double *totals = arena_array(analysis->arena, double, count);
    for (size_t pair = 0; pair < analysis->head.count; pair++) {
        double weight = analysis->weights ? analysis->weights[pair] : 1;
        changes[layouts[pair]] += weight * (head[pair] - base[pair]);
        totals[layouts[pair]] += weight;
    }
    for (size_t i = 0; i < count; i++)
        changes[i] /= totals[i];
    return estimate_mean(changes, NULL, count);
}

/* Few layouts make a very wide interval, but layout has only so much reach: a change that the pairs
 * put beyond it stands. */
static struct interval allow_for_layout(const struct analysis *analysis, struct interval by_pair,
                                        struct estimate by_layout, double fail_risk)
{
    double reach = log1p(LAYOUT_REACH_PCT / 100);
    struct interval interval = analysis_interval(analysis, by_layout, fail_risk);
    interval.low = fmin(fmax(interval.low, by_pair.low - reach), interval.change);
    interval.high = fmax(fmin(interval.high, by_pair.high + reach), interval.change);
    return interval;
}

static struct estimate estimate_change(const struct analysis *analysis, const double *base,
                                       const double *head, const double *history)
{
    struct estimate estimate = analysis_difference(analysis, base, head);
    if (analysis->schedule == SCHEDULE_STORED) /* as the history is: each job by its median run */
        estimate.value =
            sample_median(head, analysis->head.count) - sample_median(base, analysis->base.count);
    return analysis_across_jobs(analysis, estimate, history);
}

static bool has_figure(const struct frame_figures *figures, size_t count, size_t figure)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(figures[i].values[figure]))
            return false;
    return true;
}

struct metric metric_of_figure(const struct analysis *analysis, size_t figure, double fail_risk)
{
    const struct analysed_side *base = &analysis->base, *head = &analysis->head;
    if (!has_figure(base->summary.runs, base->count, figure) ||
        !has_figure(head->summary.runs, head->count, figure))
        return (struct metric){ 0 };

    /* Jobs that were stored before the figure was measured lack it. */
    struct analysis known = *analysis;
    known.history = analysis->input->history;
    known.history_count = analysis->input->history_count;
    for (; !has_figure(known.history, known.history_count, figure); known.history++)
        known.history_count--;

    struct arena *arena = analysis->arena;
    return metric_of_time(&known, log_figures(arena, base->summary.runs, base->count, figure),
                          log_figures(arena, head->summary.runs, head->count, figure),
                          log_figures(arena, known.history, known.history_count, figure),
                          fail_risk);
}

static double detectable_pct(struct estimate estimate, double threshold_pct, double fail_risk)
{
    if (isnan(estimate.error))
        return fmax(threshold_pct, BEYOND_ANY_NOISE_PCT);
    double needed = fmax(log1p(threshold_pct / 100), estimate_margin(estimate, fail_risk));
    return 100 * expm1(needed + estimate_margin(estimate, MISS_RISK));
}

struct metric metric_of_time(const struct analysis *analysis, const double *base,
                             const double *head, const double *history, double fail_risk)
{
    double threshold_pct = analysis->threshold_pct;
    struct estimate estimate = estimate_change(analysis, base, head, history);
    struct interval interval = analysis_interval(analysis, estimate, fail_risk);
    if (metric_layout_count(analysis) > 1) {
        estimate = across_layouts(analysis, base, head);
        interval = allow_for_layout(analysis, interval, estimate, fail_risk);
    }

    struct metric metric = {
        .measured = true,
        .percent = interval_in_percent(interval),
        .threshold_pct = threshold_pct,
        .detectable_pct = detectable_pct(estimate, threshold_pct, fail_risk),
    };
    metric.movement = movement_of(metric.percent, threshold_pct);

    bool noise_is_guessed = isnan(estimate.error) || analysis->schedule == SCHEDULE_STORED;
    bool tripled =
        metric.percent.change >= fmax(threshold_pct, BEYOND_ANY_NOISE_PCT) - ROUNDING_PCT;
    bool clearly_faster = estimate.value + estimate_margin(estimate, fail_risk) < 0;
    if (noise_is_guessed && tripled)
        metric.movement = MOVEMENT_ROSE;
    else if (metric.movement == MOVEMENT_HELD && clearly_faster &&
             metric.percent.change <= ROUNDING_PCT - threshold_pct)
        metric.movement = MOVEMENT_FELL;
    return metric;
}

const char *percent_text(struct arena *arena, double percent, double limit)
{
    int decimals = 1;
    for (; decimals < MOST_DECIMALS && fabs(percent - limit) > ROUNDING_PCT; decimals++) {
        double scale = pow(10, decimals), shown = round(percent * scale);
        if (shown != 0 && shown != round(limit * scale))
            break;
    }
    return arena_printf(arena, "%.*f", decimals, percent);
}
