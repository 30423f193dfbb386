/* The remembered spread is of other code, and perhaps of a quieter day. So it counts only as far as
 * these runs bear it out: rougher frames widen it, pairs that disagree set it aside, and the
 * runs by themselves must point the same way. Whatever is left in doubt waits for the sixth pair.
 */
#include "core/comparison/early.h"

#include "core/base/text.h"
#include "core/comparison/noise.h"
#include "core/stats/sample.h"

#include <math.h>

/* Neighbouring frames are not independent, so a run's noise is taken from this many stretches. */
#define STRETCHES 16

static const struct estimate unknown = { 0, NAN, NAN };

/* A gated block has noise of its own, and two pairs meet only one of several layouts. */
static bool can_be_remembered(const struct selection *selection)
{
    return selection->schedule == SCHEDULE_LOCKSTEP && selection->aligned &&
           !selection->policy->gate && selection->head.count > 1 &&
           metric_layout_count(selection) == 1;
}

bool early_looks_apply(const struct comparison_input *input)
{
    if (!input->sequential || input->schedule != SCHEDULE_LOCKSTEP || !input->base.run_count)
        return false;
    const struct noise_record *newest = noise_of_run(input->noise, input->base.runs);
    return newest && newest->turn_frames == input->base.runs->turns.frames && input->alone_count;
}

bool early_is_now(const struct comparison_input *input)
{
    return input->sequential && input->head.run_count < compare_next_look(0);
}

bool early_compare_solo_runs(struct arena *arena, const struct comparison_input *input,
                             const struct comparison **alone, struct error *err)
{
    *alone = NULL;
    if (!early_is_now(input) || !early_looks_apply(input))
        return true;
    const struct comparison_input solo = {
        .base = { input->base_alone, .run_count = input->alone_count },
        .head = { input->head_alone, .run_count = input->alone_count },
        .schedule = SCHEDULE_INTERLEAVED,
        .policy = input->policy,
    };
    struct comparison *comparison = arena_new(arena, struct comparison);
    *alone = comparison;
    return comparison_make(arena, &solo, comparison, err);
}

/* For each stretch of a pair: its share of head's run, less its share of base's. */
static void stretch_changes(const struct selection *selection, size_t pair, double *changes)
{
    const double *base = selection->base.counted_ms[pair], *head = selection->head.counted_ms[pair];
    size_t frames =
        MIN(selection->base.runs[pair].frame_count, selection->head.runs[pair].frame_count);
    double head_ms[STRETCHES] = { 0 }, base_ms[STRETCHES] = { 0 };
    for (size_t frame = 0; frame < frames; frame++) {
        if (isnan(base[frame] + head[frame]))
            continue;
        base_ms[frame * STRETCHES / frames] += base[frame];
        head_ms[frame * STRETCHES / frames] += head[frame];
    }
    double base_sum = STRETCHES * sample_mean(base_ms, STRETCHES);
    double head_sum = STRETCHES * sample_mean(head_ms, STRETCHES);
    for (size_t i = 0; i < STRETCHES; i++)
        changes[i] = head_ms[i] / head_sum - base_ms[i] / base_sum;
}

/* How far a pair's change varies through the noise of its frames alone. What a pair shows all
 * through its run, and what every pair shows in one stretch, are left out. */
static double spread_by_frames(const struct selection *selection)
{
    size_t pairs = selection->head.count;
    double *changes = arena_array(selection->arena, double, pairs *STRETCHES);
    double *across = values_new(selection), variance = 0;
    for (size_t pair = 0; pair < pairs; pair++)
        stretch_changes(selection, pair, changes + pair * STRETCHES);
    for (size_t i = 0; i < STRETCHES; i++) {
        for (size_t pair = 0; pair < pairs; pair++)
            across[pair] = changes[pair * STRETCHES + i];
        variance += (double)pairs * pow(estimate_mean(across, pairs).error, 2);
    }
    return sqrt(variance * STRETCHES / (STRETCHES - 1));
}

struct pair_spread early_spread_of(const struct selection *selection,
                                   const struct comparison *comparison)
{
    struct pair_spread spread = { .by_frames = can_be_remembered(selection)
                                                   ? spread_by_frames(selection)
                                                   : NAN };
    for (enum metric_name name = 0; name < METRIC_COUNT; name++)
        spread.metrics[name] =
            comparison->metrics[name].measured ? comparison->metrics[name].pair_spread : NAN;

    /* Where frames are seen to follow their work, it is not judged apart, and varies as they do. */
    spread.metrics[METRIC_WORK] = comparison->metrics[METRIC_WORK].measured
                                      ? comparison->work.pair_spread
                                      : spread.metrics[METRIC_MEAN];
    return spread;
}

static const struct pair_spread *spread_in(const struct noise_record *record, const char *section)
{
    for (size_t i = 0; i < record->part_count; i++)
        if (text_equal(record->parts[i].section, section))
            return &record->parts[i].spread;
    return NULL;
}

/* The pooled spread is widened where these frames are rougher than the records', and never
 * narrowed. */
static struct estimate expected_of(const struct selection *selection, enum metric_name name,
                                   double by_frames, size_t *pairs)
{
    const struct noise *noise = selection->input->noise;
    double variances = 0, of_frames = 0, freedom = 0;
    *pairs = 0;
    for (const struct noise_record *one = noise->records; one < noise->records + noise->count;
         one++) {
        const struct pair_spread *spread = spread_in(one, selection->section);
        if (!spread || isnan(spread->metrics[name]))
            continue;
        double weight = (double)one->pairs - 1;
        variances += weight * pow(spread->metrics[name], 2);
        of_frames += weight * pow(spread->by_frames, 2);
        freedom += weight;
        *pairs += one->pairs;
    }
    if (freedom == 0)
        return unknown;
    double variance = variances / freedom + fmax(pow(by_frames, 2) - of_frames / freedom, 0);
    return (struct estimate){ 0, sqrt(variance / (double)selection->head.count), freedom };
}

struct selection early_select(const struct selection *selection, const struct comparison *alone)
{
    const struct comparison *part = alone ? comparison_section(alone, selection->section) : NULL;
    if (!part || !part->compared || !text_equal(part->section, selection->section) ||
        !can_be_remembered(selection))
        return *selection;

    struct early_look *early = arena_new(selection->arena, struct early_look);
    double by_frames = spread_by_frames(selection);
    early->alone = part;
    for (enum metric_name name = 0; name < METRIC_COUNT; name++)
        early->expected[name] = unknown;
    for (const struct metric_role *role = metric_roles; role < metric_roles + ROLE_COUNT; role++) {
        size_t pairs = 0;
        if (role->is_bounded)
            early->expected[role->name] = expected_of(selection, role->name, by_frames, &pairs);
        early->remembered_pairs = MAX(early->remembered_pairs, pairs);
    }
    if (!early->remembered_pairs || isnan(by_frames))
        return *selection;

    struct selection informed = *selection;
    struct comparison_input *input = arena_copy(selection->arena, selection->input, sizeof *input);
    input->early = early;
    informed.input = input;
    return informed;
}

struct estimate early_expected(const struct selection *selection, enum metric_name name)
{
    return selection->input->early ? selection->input->early->expected[name] : unknown;
}

/* -1 or 1 if the change looks to lie below the threshold or above it, with nothing remembered and
 * with the solo runs as one more pair; otherwise 0. */
static int side_of_threshold(const struct selection *selection, const struct metric *metric,
                             const struct metric *alone)
{
    double pairs = (double)selection->head.count, change = log1p(metric->percent.change / 100);
    double apart = log1p(alone->percent.change / 100) - change;
    double squares =
        (pairs - 1) * pow(metric->pair_spread, 2) + pairs / (pairs + 1) * pow(apart, 2);
    struct estimate excess = { change + apart / (pairs + 1) - log1p(metric->threshold_pct / 100),
                               sqrt(squares / pairs / (pairs + 1)), pairs };
    double margin = estimate_margin(excess, SUSPICION_RISK);
    return (excess.value > margin) - (excess.value < -margin);
}

void early_check_metrics(const struct selection *selection, struct metric metrics[METRIC_COUNT])
{
    const struct early_look *early = selection->input->early;
    if (!early)
        return;
    const struct metric *alone = early->alone->metrics;
    bool is_slower = side_of_threshold(selection, &metrics[METRIC_MEAN], &alone[METRIC_MEAN]) > 0;
    for (const struct metric_role *role = metric_roles; role < metric_roles + ROLE_COUNT; role++) {
        struct metric *metric = &metrics[role->name];
        const struct metric *solo = &alone[alone[role->name].measured ? role->name : METRIC_MEAN];
        bool holds = role->is_bounded ? side_of_threshold(selection, metric, solo) < 0
                                      : metric->percent.change < metric->threshold_pct;
        if (metric->measured && !(metric->movement == MOVEMENT_ROSE ? is_slower : holds))
            metric->movement = MOVEMENT_UNCLEAR;
    }
}

bool early_needs_more_pairs(const struct selection *selection, const struct comparison *comparison)
{
    const struct comparison_input *input = selection->input;
    if (!input->early)
        return early_is_now(input);
    size_t fewest = input->min_pairs ? input->min_pairs : DEFAULT_MIN_PAIRS;
    return selection->head.count < fewest || comparison->stalls.head_has_own ||
           input->early->alone->stalls.head_has_own;
}
