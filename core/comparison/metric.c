#include "core/comparison/metric.h"

#include "core/base/text.h"
#include "core/stats/sample.h"

#include <math.h>

/* A clean job fails at most once in a hundred, and a regression of exactly the threshold's size
 * passes at most once in twenty. */
#define JOB_FAIL_RISK 0.01
#define PASS_RISK 0.05
#define MISS_RISK 0.2

#define MOST_DECIMALS 9

/* So that a change of exactly the threshold reaches it after a trip through logarithms. */
#define ROUNDING_PCT 1e-9

/* Each look has about twice the pairs of the last but one, so few looks cover any time limit. */
static const size_t looks[] = { 6, 8, 10, 14, 20, 28, 40, 56, 80, 112, 160, SUBMISSION_MAX_RUNS };

size_t compare_next_look(size_t pairs)
{
    for (size_t i = 0; i < COUNT(looks); i++)
        if (looks[i] > pairs)
            return looks[i];
    return 0;
}

/* There is one more when the time runs out, and with remembered noise two before the first. */
static double look_count(const struct selection *selection)
{
    return selection->input->sequential ? COUNT(looks) + 1 + (selection->input->noise ? 2 : 0) : 1;
}

static double pass_risk(const struct selection *selection)
{
    double intervals = (double)selection->policy->job_benchmarks *
                       (selection->section ? selection->risk_parts : 1);
    double bounds = selection->input->two_sided ? 2 * intervals : 1;
    return PASS_RISK / look_count(selection) / bounds;
}

double metric_risk(const struct selection *selection, enum risk_share share)
{
    const struct policy *policy = selection->policy;
    double shares = 100 + (policy->rule_count ? RISK_RULES : 0);
    if (selection->input->two_sided && share != RISK_WITHHOLD)
        return pass_risk(selection);
    return JOB_FAIL_RISK * share / shares / look_count(selection) / (double)policy->job_benchmarks /
           selection->risk_parts;
}

/* ---- Values ---------------------------------------------------------------------------------- */

size_t values_count(const struct selection *selection)
{
    return selection->base.count + selection->head.count + selection->input->history_count;
}

double *values_new(const struct selection *selection)
{
    return arena_array(selection->arena, double, values_count(selection));
}

const struct selected_side *values_side(const struct selection *selection, size_t *index)
{
    if (*index < selection->base.count)
        return &selection->base;
    *index -= selection->base.count;
    return &selection->head;
}

const struct run *values_run(const struct selection *selection, size_t index)
{
    const struct selected_side *side = values_side(selection, &index);
    return &side->runs[index];
}

double *values_of(const struct selection *selection, const double *base, const double *head,
                  const double *history)
{
    double *values = values_new(selection), *next = values;
    for (size_t i = 0; i < selection->base.count; i++)
        *next++ = base && !isnan(base[i]) ? base[i] : 0;
    for (size_t i = 0; i < selection->head.count; i++)
        *next++ = head && !isnan(head[i]) ? head[i] : 0;
    for (size_t i = 0; i < selection->input->history_count; i++)
        *next++ = history ? history[i] : NAN;
    return values;
}

double *values_of_figure(const struct selection *selection, size_t figure)
{
    const struct selected_side *base = &selection->base, *head = &selection->head;
    const struct comparison_input *input = selection->input;
    struct arena *arena = selection->arena;
    const double *of_base = figures_column(arena, base->summary.runs, base->count, figure);
    const double *of_head = figures_column(arena, head->summary.runs, head->count, figure);
    if (isnan(sample_mean(of_base, base->count) + sample_mean(of_head, head->count)))
        return NULL;
    return values_of(selection, of_base, of_head,
                     figures_column(arena, input->history, input->history_count, figure));
}

double *values_add(const struct selection *selection, const double *a, double factor,
                   const double *b)
{
    double *sums = values_new(selection);
    for (size_t i = 0; i < values_count(selection); i++)
        sums[i] = a[i] + factor * b[i];
    return sums;
}

double *values_larger(const struct selection *selection, const double *a, const double *b)
{
    double *larger = values_new(selection);
    for (size_t i = 0; i < values_count(selection); i++)
        larger[i] = a[i] < b[i] ? b[i] : a[i];
    return larger;
}

double log_time(double ms)
{
    return isnan(ms) ? NAN : log(fmax(ms, 1 / NS_PER_MS));
}

double *values_log(const struct selection *selection, const double *ms)
{
    double *logs = values_new(selection);
    for (size_t i = 0; i < values_count(selection); i++)
        logs[i] = log_time(ms[i]);
    return logs;
}

double values_base(const struct selection *selection, const double *values)
{
    return sample_median(values, selection->base.count);
}

/* ---- Where noise comes from ------------------------------------------------------------------ */

struct estimate values_difference(const struct selection *selection, const double *values)
{
    size_t count = selection->head.count;
    const double *head = values + selection->base.count;
    if (!schedule_is_paired(selection->schedule))
        return estimate_difference(values, selection->base.count, head, count);

    double *differences = arena_array(selection->arena, double, count);
    for (size_t i = 0; i < count; i++)
        differences[i] = head[i] - values[i];
    return estimate_mean(differences, count);
}

/* The runs of one job share that job's noise, so their own spread says too little. It still shows
 * when one of these two jobs was rougher than the history. As in the history, each job is taken by
 * its median run. */
struct estimate values_change(const struct selection *selection, const double *values)
{
    struct estimate within = values_difference(selection, values);
    if (selection->schedule != SCHEDULE_STORED)
        return within;

    const double *head = values + selection->base.count, *jobs = head + selection->head.count;
    double change = sample_median(head, selection->head.count) - values_base(selection, values);
    double *known = values_new(selection);
    size_t count = 0;
    for (size_t job = 0; job < selection->input->history_count; job++)
        if (!isnan(jobs[job]))
            known[count++] = jobs[job];
    if (count < MIN_HISTORY)
        return (struct estimate){ change, NAN, NAN };
    struct estimate noise = estimate_neighbour_noise(known, count);
    return (struct estimate){ change, fmax(noise.error, within.error), noise.freedom };
}

static bool same_binaries(const struct selection *selection, size_t a, size_t b)
{
    return text_equal(selection->base.runs[a].build.sha256, selection->base.runs[b].build.sha256) &&
           text_equal(selection->head.runs[a].build.sha256, selection->head.runs[b].build.sha256);
}

/* Numbers the pairs by the binaries they ran, and returns how many numbers there are. */
static size_t number_layouts(const struct selection *selection, size_t *layouts)
{
    size_t count = 0;
    for (size_t pair = 0; pair < selection->head.count; pair++) {
        size_t twin = 0;
        while (!same_binaries(selection, twin, pair))
            twin++;
        layouts[pair] = twin < pair ? layouts[twin] : count++;
    }
    return count;
}

size_t metric_layout_count(const struct selection *selection)
{
    if (!schedule_is_paired(selection->schedule))
        return 1;
    return number_layouts(selection, arena_array(selection->arena, size_t, selection->head.count));
}

/* Pairs that ran the same two binaries share those binaries' luck, so each layout counts once. */
static struct estimate across_layouts(const struct selection *selection, const double *values)
{
    size_t pairs = selection->head.count, *layouts = arena_array(selection->arena, size_t, pairs);
    size_t count = number_layouts(selection, layouts);
    double *changes = values_new(selection), *members = values_new(selection);
    for (size_t pair = 0; pair < pairs; pair++)
        members[layouts[pair]]++;
    for (size_t pair = 0; pair < pairs; pair++)
        changes[layouts[pair]] += (values[pairs + pair] - values[pair]) / members[layouts[pair]];
    return estimate_mean(changes, count);
}

/* ---- Metrics --------------------------------------------------------------------------------- */

struct interval metric_interval(const struct selection *selection, struct estimate estimate,
                                double fail_risk)
{
    return (struct interval){
        .change = estimate.value,
        .low = estimate.value - estimate_margin(estimate, fail_risk),
        .high = estimate.value + estimate_margin(estimate, pass_risk(selection)),
    };
}

/* Few layouts make a very wide interval, but layout has only so much reach: a change that the pairs
 * put beyond it stands. */
static struct interval allow_for_layout(struct interval by_pair, struct interval by_layout)
{
    double reach = log1p(LAYOUT_REACH_PCT / 100);
    by_layout.low = fmin(fmax(by_layout.low, by_pair.low - reach), by_layout.change);
    by_layout.high = fmax(fmin(by_layout.high, by_pair.high + reach), by_layout.change);
    return by_layout;
}

static double detectable_pct(struct estimate estimate, double threshold_pct, double fail_risk)
{
    if (isnan(estimate.error))
        return fmax(threshold_pct, BEYOND_ANY_NOISE_PCT);
    double needed = fmax(log1p(threshold_pct / 100), estimate_margin(estimate, fail_risk));
    return 100 * expm1(needed + estimate_margin(estimate, MISS_RISK));
}

struct metric metric_of(const struct selection *selection, const double *logs, double threshold_pct,
                        double fail_risk)
{
    return metric_with_expected(selection, logs, (struct estimate){ 0, NAN, NAN }, threshold_pct,
                                fail_risk);
}

struct metric metric_with_expected(const struct selection *selection, const double *logs,
                                   struct estimate expected, double threshold_pct, double fail_risk)
{
    struct estimate own = values_change(selection, logs);
    struct estimate estimate = estimate_with_expected(own, expected);
    struct interval bounds = metric_interval(selection, estimate, fail_risk);
    if (metric_layout_count(selection) > 1) {
        estimate = across_layouts(selection, logs);
        bounds = allow_for_layout(bounds, metric_interval(selection, estimate, fail_risk));
    }

    struct interval percent = { 100 * expm1(bounds.change), 100 * expm1(bounds.low),
                                100 * expm1(bounds.high) };
    double reach = threshold_pct - ROUNDING_PCT;
    bool noise_is_guessed = isnan(estimate.error) || selection->schedule == SCHEDULE_STORED;
    bool tripled = noise_is_guessed && percent.change >= BEYOND_ANY_NOISE_PCT - ROUNDING_PCT;
    enum movement movement = percent.high < reach ? MOVEMENT_HELD : MOVEMENT_UNCLEAR;
    if (percent.change >= reach && (percent.low > 0 || tripled))
        movement = MOVEMENT_ROSE;
    else if (percent.change <= -reach && estimate.value + estimate_margin(estimate, fail_risk) < 0)
        movement = MOVEMENT_FELL;

    return (struct metric){
        .measured = true,
        .percent = percent,
        .threshold_pct = threshold_pct,
        .movement = movement,
        .suspected =
            percent.change >= reach && estimate.value > estimate_margin(estimate, SUSPICION_RISK),
        .detectable_pct = detectable_pct(estimate, threshold_pct, fail_risk),
        .pair_spread = own.error * sqrt((double)selection->head.count),
    };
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
