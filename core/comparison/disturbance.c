#include "core/comparison/disturbance.h"

#include "core/stats/frames.h"
#include "core/stats/sample.h"

#include <math.h>

/* A frame is calm if it is within this factor of its best, which is this quantile over the runs. A
 * thread that loses its core waits for a whole time slice, and that lands well beyond. */
#define CALM_FACTOR 1.5
#define BEST_QUANTILE 0.1

/* For a pair with no calm frame, where a calm frame weighs 1. */
#define TOKEN_WEIGHT 0.01

/* log(head / base) for each pair and frame; NaN at the ends of turns. */
static double **log_ratios(const struct analysis *analysis)
{
    double **ratios = arena_array(analysis->arena, double *, analysis->head.count);
    for (size_t pair = 0; pair < analysis->head.count; pair++) {
        const struct timeline *base = &analysis->base.timelines[pair];
        const struct timeline *head = &analysis->head.timelines[pair];
        ratios[pair] = arena_array(analysis->arena, double, head->count);
        for (size_t frame = 0; frame < head->count; frame++)
            ratios[pair][frame] = analysis->measured[pair].has[frame]
                                      ? log_time(head->ms[frame]) - log_time(base->ms[frame])
                                      : NAN;
    }
    return ratios;
}

/* A pair whose frames scatter more than the median pair's counts for less. Scatter favours neither
 * side, and quieter pairs get no extra say, so one lucky pair cannot decide. */
static double *weigh_by_scatter(struct arena *arena, const double *scatter, size_t pairs)
{
    double usual = sample_median(scatter, pairs);
    double *weights = arena_array(arena, double, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        weights[pair] = usual > 0 && scatter[pair] > usual ? usual / scatter[pair] : 1;
    return weights;
}

/* What each frame's ratio should be: the overall change, unless three quarters of the pairs agree
 * on something else. Then it is the program's doing, however large. */
static double *expected_ratios(const struct analysis *analysis, double *const *ratios,
                               double overall)
{
    size_t pairs = analysis->head.count;
    size_t frames = analysis->head.timelines[0].count;
    double *expected = arena_array(analysis->arena, double, frames);
    double *across = arena_array(analysis->arena, double, pairs);
    for (size_t frame = 0; frame < frames; frame++) {
        for (size_t pair = 0; pair < pairs; pair++)
            across[pair] = ratios[pair][frame];
        double at_least = sample_quantile(across, pairs, 0.25);
        double at_most = sample_quantile(across, pairs, 0.75);
        expected[frame] = fmin(fmax(overall, at_least), at_most);
    }
    return expected;
}

/* When the system preempts one side, that frame's ratio lands far from what was expected. */
static struct frame_set find_undisturbed(struct arena *arena, const double *ratios,
                                         const double *expected, size_t frames,
                                         struct frame_set measured)
{
    struct frame_set set = { .has = arena_array(arena, bool, frames) };
    for (size_t frame = 0; frame < frames; frame++) {
        set.has[frame] = fabs(ratios[frame] - expected[frame]) < log(HITCH_FACTOR);
        set.count += set.has[frame];
    }

    /* A pair that disagrees nearly throughout is evidence, not a disturbance. */
    return set.count * 4 < measured.count ? measured : set;
}

static struct disturbance set_outliers_aside(struct analysis *analysis, double *const *ratios,
                                             const double *scatter)
{
    size_t pairs = analysis->head.count;
    size_t frames = analysis->head.timelines[0].count;
    double *typical = arena_array(analysis->arena, double, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        typical[pair] = sample_median(ratios[pair], frames);

    const double *expected = expected_ratios(analysis, ratios, sample_median(typical, pairs));
    struct frame_set *undisturbed = arena_array(analysis->arena, struct frame_set, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        undisturbed[pair] = find_undisturbed(analysis->arena, ratios[pair], expected, frames,
                                             analysis->measured[pair]);

    analysis->undisturbed = undisturbed;
    analysis->weights = weigh_by_scatter(analysis->arena, scatter, pairs);
    return (struct disturbance){ .typical = typical };
}

/* For each frame, the longest that it can take and still be calm. Each side has its own limits, so
 * a slower side loses no more frames than the other. */
static double *calm_limits_ms(struct arena *arena, const struct analysed_side *side)
{
    double *limits = arena_array(arena, double, side->timelines[0].count);
    double *across = arena_array(arena, double, side->count);
    for (size_t frame = 0; frame < side->timelines[0].count; frame++) {
        for (size_t run = 0; run < side->count; run++)
            across[run] = side->timelines[run].ms[frame];
        limits[frame] = CALM_FACTOR * sample_quantile(across, side->count, BEST_QUANTILE);
    }
    return limits;
}

/* With more busy threads than cores, disturbance is the rule, and the ratio of two disturbed frames
 * says nothing. So only frames in which both sides ran calmly are used, and a pair counts for as
 * many of those as it has. */
static struct disturbance keep_calm_frames(struct analysis *analysis, double *const *ratios)
{
    struct arena *arena = analysis->arena;
    size_t pairs = analysis->head.count;
    size_t frames = analysis->head.timelines[0].count;
    const double *base_limits = calm_limits_ms(arena, &analysis->base);
    const double *head_limits = calm_limits_ms(arena, &analysis->head);

    struct frame_set *calm = arena_array(arena, struct frame_set, pairs);
    double *weights = arena_array(arena, double, pairs);
    double *typical = arena_array(arena, double, pairs);
    double *kept = arena_array(arena, double, frames);
    for (size_t pair = 0; pair < pairs; pair++) {
        struct frame_set set = { .has = arena_array(arena, bool, frames) };
        for (size_t frame = 0; frame < frames; frame++) {
            set.has[frame] = analysis->measured[pair].has[frame] &&
                             analysis->base.timelines[pair].ms[frame] <= base_limits[frame] &&
                             analysis->head.timelines[pair].ms[frame] <= head_limits[frame];
            if (set.has[frame])
                kept[set.count++] = ratios[pair][frame];
        }
        if (set.count > 0) {
            calm[pair] = set;
            weights[pair] = (double)set.count;
            typical[pair] = sample_median(kept, set.count);
        } else {
            calm[pair] = analysis->measured[pair];
            weights[pair] = TOKEN_WEIGHT;
            typical[pair] = sample_median(ratios[pair], frames);
        }
    }

    analysis->undisturbed = calm;
    analysis->weights = weights;
    caveats_add(analysis->arena, analysis->caveats, CAVEAT_CONTENDED,
                "The machine had too few free cores, so frames were compared only where both "
                "sides ran undisturbed. That can find a regression, but seldom rules one out.");
    return (struct disturbance){ .typical = typical, .contended = true };
}

struct disturbance disturbance_assess(struct analysis *analysis)
{
    size_t pairs = analysis->head.count;
    double **ratios = log_ratios(analysis);
    double *scatter = arena_array(analysis->arena, double, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        scatter[pair] = sample_spread(ratios[pair], analysis->head.timelines[0].count);

    if (sample_median(scatter, pairs) > log(CALM_FACTOR))
        return keep_calm_frames(analysis, ratios);
    return set_outliers_aside(analysis, ratios, scatter);
}
