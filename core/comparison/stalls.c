/* Whether head has stalls that base has not. A frame stalls if it passes a limit that base sets for
 * both sides: twice what frames there usually take, and at least the policy's floor more.
 *
 * Stalls that keep to a frame are found by counting the runs that have them. Those that fall
 * anywhere are found from each run's number of stalls, their time and the longest. */
#include "core/comparison/steps.h"

#include "core/stats/distribution.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>

/* What a quarter of the frames around it take is no stall, but a heavy scene or a fixed step. */
#define NEIGHBOURS_EACH_SIDE 10
#define USUAL_QUANTILE 0.75

/* A stall is one that base has too, unless it loses this many times as long. */
#define GROWTH 1.5

/* With fewer runs in all, a stall that comes in every other run parts the sides too often. */
#define FEWEST_RUNS_TO_FAIL 7

#define MAX_EXAMPLES 10

/* For each frame of one run: its time beyond the usual, and how much of that makes a stall. */
struct losses {
    double *ms, *limit_ms;
    size_t end;
};

struct side_losses {
    struct losses *runs;
    size_t count;
};

struct search {
    const struct selection *selection;
    double *const *times_ms; /* of base's runs and then head's */
    size_t first, end;       /* the frames that every run has */
    struct side_losses base, head;
    bool *is_common; /* for each frame: most runs of both sides have a like stall there */
};

static size_t run_end(const struct selection *selection, size_t index)
{
    return run_range_end(values_run(selection, index), selection->range);
}

static double usual_around(const double *ms, size_t first, size_t end, size_t frame)
{
    size_t from = MAX(frame, first + NEIGHBOURS_EACH_SIDE) - NEIGHBOURS_EACH_SIDE;
    return sample_quantile(ms + from, MIN(frame + NEIGHBOURS_EACH_SIDE + 1, end) - from,
                           USUAL_QUANTILE);
}

static double *usual_ms(const struct search *search)
{
    struct arena *arena = search->selection->arena;
    double *medians = arena_array(arena, double, search->end);
    double *usual = arena_array(arena, double, search->end),
           *across = values_new(search->selection);
    for (size_t frame = search->first; frame < search->end; frame++) {
        for (size_t run = 0; run < search->base.count; run++)
            across[run] = search->times_ms[run][frame];
        medians[frame] = sample_median(across, search->base.count);
    }
    for (size_t frame = search->first; frame < search->end; frame++)
        usual[frame] = usual_around(medians, search->first, search->end, frame);
    return usual;
}

/* A stall must show wherever it falls. So a frame at the end of a turn keeps its loss, less what
 * its place adds in most turns. */
static void allow_for_turns(const struct search *search, const struct run *run,
                            struct losses losses)
{
    struct turn_plan turns = run->turns;
    double *across = arena_array(search->selection->arena, double, losses.end);
    size_t start = MAX(turns.first - MIN(run->first_frame, turns.first), search->first + 1) - 1;
    for (size_t first = start; first < MIN(start + turns.frames, losses.end); first++) {
        size_t count = 0;
        for (size_t i = first; i < losses.end; i += turns.frames)
            across[count++] = losses.ms[i];
        if (count < FEWEST_TURNS || turns_spare_frame(run, search->selection->range.refill, first))
            continue;
        double added_ms = fmax(sample_median(across, count), 0);
        for (size_t i = first; i < losses.end; i += turns.frames)
            losses.ms[i] -= added_ms;
    }
}

/* A run that is slower throughout is first scaled down, since the mean judges that. Where runs are
 * not aligned, a heavy scene may come at other frames than base's, so the run's own count too.
 * A frame like most of base's is no stall, even where base hurries to catch up with a limiter. */
static struct losses losses_of(const struct search *search, size_t index, const double *usual,
                               double least_ms)
{
    const struct selection *selection = search->selection;
    const double *ms = search->times_ms[index];
    size_t first = search->first, end = run_end(selection, index);
    struct losses losses = { arena_array(selection->arena, double, end),
                             arena_array(selection->arena, double, end), end };
    for (size_t frame = first; frame < search->end; frame++)
        losses.ms[frame] = ms[frame] / usual[frame];
    double slowness = sample_median(losses.ms + first, search->end - first);
    double median_ms = sample_median(usual + first, search->end - first);
    slowness = isfinite(slowness) ? fmax(slowness, 1) : 1;

    for (size_t frame = first; frame < end; frame++) {
        double level = usual[MIN(frame, search->end - 1)];
        double own = selection->aligned
                         ? level
                         : fmax(level, usual_around(ms, first, end, frame) / slowness);
        losses.ms[frame] = ms[frame] / slowness - level;
        losses.limit_ms[frame] = fmax(own + fmax(own, least_ms), GROWTH * median_ms) - level;
    }
    allow_for_turns(search, values_run(selection, index), losses);
    return losses;
}

static bool stalled(struct losses losses, size_t frame)
{
    return losses.ms[frame] > losses.limit_ms[frame];
}

/* ---- Stalls that keep to a frame ------------------------------------------------------------- */

/* One side's stall at one frame. */
struct candidate {
    size_t frame;
    double ms;             /* that it loses, in the runs that have it */
    size_t runs, in_other; /* how many runs of each side lose about as much there */
    double risk;           /* that chance gives a side so many more than the other */
    bool recurs;           /* in more runs than the side's scattered stalls explain */
};

static struct candidate candidate_at(size_t frame, struct side_losses side,
                                     struct side_losses other, double *across)
{
    struct candidate found = { .frame = frame };
    size_t count = 0;
    for (size_t run = 0; run < side.count; run++)
        if (stalled(side.runs[run], frame))
            across[count++] = side.runs[run].ms[frame];
    found.ms = sample_median(across, count);
    for (size_t i = 0; i < count; i++)
        found.runs += GROWTH * across[i] >= found.ms;
    for (size_t run = 0; count && run < other.count; run++)
        found.in_other += GROWTH * other.runs[run].ms[frame] >= found.ms;
    return found;
}

static size_t count_at_least(const double *sorted, size_t count, double least)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        *(sorted[middle] < least ? &low : &high) = middle + (sorted[middle] < least);
    }
    return count - low;
}

/* One for each frame from the search's first. */
struct candidates {
    struct candidate *items;
    size_t count;
};

static struct candidates find_candidates(const struct search *search, struct side_losses side,
                                         struct side_losses other)
{
    struct arena *arena = search->selection->arena;
    size_t frames = search->end - search->first, scattered_count = 0, tried = 0;
    struct candidates found = { arena_array(arena, struct candidate, frames), .count = frames };
    double *scattered = NULL, *across = values_new(search->selection);
    for (size_t i = 0; i < frames; i++) {
        size_t frame = search->first + i;
        struct candidate one = found.items[i] = candidate_at(frame, side, other, across);
        size_t both = one.runs + one.in_other;
        tried += 2 * both > side.count && both < side.count + other.count;
        for (size_t run = 0; 2 * one.runs < side.count && run < side.count; run++)
            if (stalled(side.runs[run], frame))
                *arena_push(arena, scattered, scattered_count) = side.runs[run].ms[frame];
    }
    sample_sort(scattered, scattered_count);

    for (struct candidate *one = found.items; one < found.items + frames; one++) {
        if (one->runs < 2)
            continue;
        double like_it = 1 + (double)count_at_least(scattered, scattered_count, one->ms / GROWTH);
        double by_scatter = (double)frames * binomial_tail(one->runs, side.count,
                                                           like_it / (double)(frames * side.count));
        double by_sides = fisher_tail(one->runs, side.count, one->in_other, other.count);
        one->recurs = by_scatter < SUSPICION_RISK && (!one->in_other || by_sides < SUSPICION_RISK);
        one->risk = fmax(by_scatter, by_sides * (double)MAX(tried, 1));
    }
    return found;
}

/* Whether head's that recur outdo base's, in all or in the longest: a stall that only moved to
 * another frame is not a new one. `risk` is that of a false failure. Where it is infinite, as for a
 * suspicion, it is base's that must be beyond chance, unless head never has them. */
static bool outdo(struct candidates in_head, double risk, struct candidates in_base)
{
    double sums_ms[2] = { 0 }, longest_ms[2] = { 0 };
    for (size_t i = 0; i < in_head.count; i++) {
        struct candidate head = in_head.items[i], base = in_base.items[i];
        bool offsets = isfinite(risk) || !base.in_other || base.risk < SUSPICION_RISK;
        const double ms[] = { base.recurs && offsets ? base.ms : 0,
                              head.recurs && head.risk < risk ? head.ms : 0 };
        for (size_t side = 0; side < 2; side++) {
            sums_ms[side] += ms[side];
            longest_ms[side] = fmax(longest_ms[side], ms[side]);
        }
    }
    return sums_ms[1] > GROWTH * sums_ms[0] || longest_ms[1] > GROWTH * longest_ms[0];
}

/* ---- Stalls anywhere ------------------------------------------------------------------------- */

struct totals {
    double *share_pct, *ms, *longest_ms; /* values; the second is per frame */
};

/* Base's losses are multiplied by `growth`, so that head has to outdo them by as much. Common
 * stalls are left out, or a long one would hide all others. */
static struct totals totals_of(const struct search *search, double growth)
{
    const struct selection *selection = search->selection;
    struct totals totals = { values_of_figure(selection, FIGURE(hitch_pct)),
                             values_of(selection, NULL, NULL, NULL),
                             values_of_figure(selection, FIGURE(max_ms)) };
    for (size_t i = 0; i < search->base.count + search->head.count; i++) {
        struct losses losses = search->base.runs[i];
        double frames = (double)(losses.end - search->first);
        totals.share_pct[i] = 0;
        totals.longest_ms[i] =
            sample_median(losses.limit_ms + search->first, losses.end - search->first);
        for (size_t frame = search->first; frame < losses.end; frame++) {
            if (frame < search->end && search->is_common[frame])
                continue;
            double ms = losses.ms[frame] * (i < search->base.count ? growth : 1);
            if (ms > losses.limit_ms[frame]) {
                totals.share_pct[i] += 100 / frames;
                totals.ms[i] += ms / frames;
                totals.longest_ms[i] = fmax(totals.longest_ms[i], ms);
            }
        }
    }
    return totals;
}

/* `unit` is the least that one stall adds: equal numbers in every run do not prove that the next
 * would be equal too. A busy neighbour makes stalls in bursts, which look just like steps. So in a
 * history of them, unlike one of times, the largest jump is what noise can do. */
static struct estimate total_change(const struct selection *selection, const double *values,
                                    double unit)
{
    struct estimate change = values_change(selection, values);
    double least_error = unit / (double)MAX(selection->head.count, 2);
    for (size_t i = selection->base.count + selection->head.count + 1; i < values_count(selection);
         i++)
        least_error = fmax(least_error, fabs(values[i] - values[i - 1]));
    change.error = change.error < least_error ? least_error : change.error;
    return change;
}

static enum movement total_movement(struct estimate change, double least, double risk)
{
    if (change.value < least * (1 - 1e-9) ||
        !(change.value > estimate_margin(change, SUSPICION_RISK)))
        return MOVEMENT_HELD;
    return change.value > estimate_margin(change, risk) ? MOVEMENT_ROSE : MOVEMENT_UNCLEAR;
}

/* Twice as many stalls fail, but at least one more a run. A stall wastes a frame or more, so a
 * share of frames that reaches the threshold fails too. Neither does if head loses less time to
 * them. */
static struct metric scattered_metric(const struct search *search, double risk)
{
    const struct selection *selection = search->selection;
    double frames = (double)(search->end - search->first), one_pct = 100 / frames;
    struct totals plain = totals_of(search, 1), grown = totals_of(search, GROWTH);
    double usual_pct = sample_mean(plain.share_pct, search->base.count);
    struct metric metric = {
        .measured = true,
        .percent =
            metric_interval(selection, total_change(selection, plain.share_pct, one_pct), risk),
        .threshold_pct = fmax(fmin(usual_pct, selection->policy->threshold_pct), one_pct),
    };
    double floor_ms = selection->policy->stall_floor_ms, least_ms = floor_ms / frames;
    enum movement by_number = total_movement(total_change(selection, grown.share_pct, one_pct),
                                             metric.threshold_pct, risk);
    enum movement by_time =
        total_movement(total_change(selection, grown.ms, least_ms), least_ms, risk);
    enum movement by_longest =
        total_movement(total_change(selection, grown.longest_ms, floor_ms), floor_ms, risk);
    bool loses_more = values_difference(selection, plain.ms).value > 0;
    metric.movement = MAX(MAX(by_time, by_longest), loses_more ? by_number : MOVEMENT_HELD);
    if (selection->schedule != SCHEDULE_STORED &&
        search->base.count + search->head.count < FEWEST_RUNS_TO_FAIL)
        metric.movement = MIN(metric.movement, MOVEMENT_UNCLEAR);
    return metric;
}

/* ---- The list -------------------------------------------------------------------------------- */

static int longest_first(const void *a, const void *b)
{
    const struct stall *first = a, *second = b;
    if (first->head_ms != second->head_ms)
        return first->head_ms > second->head_ms ? -1 : 1;
    return first->frame < second->frame ? -1 : 1;
}

static struct stall describe(const struct search *search, struct candidate one, double *across)
{
    struct stall stall = { one.frame, .runs = one.runs };
    for (size_t run = 0; run < search->base.count; run++)
        across[run] = search->times_ms[run][one.frame];
    stall.base_ms = sample_median(across, search->base.count);
    for (size_t run = 0; run < search->head.count; run++) {
        struct losses losses = search->head.runs[run];
        bool has_it = stalled(losses, one.frame) && GROWTH * losses.ms[one.frame] >= one.ms;
        across[run] = has_it ? search->times_ms[search->base.count + run][one.frame] : NAN;
    }
    stall.head_ms = sample_median(across, search->head.count);
    return stall;
}

/* Those that recur, if that is how head's stalls are new; otherwise all that base lacks. */
static void list_stalls(const struct search *search, struct candidates found,
                        struct stall_changes *stalls)
{
    struct arena *arena = search->selection->arena;
    double *across = values_new(search->selection);
    for (const struct candidate *one = found.items; one < found.items + found.count; one++)
        if (stalls->recur ? one->recurs : one->runs && !one->in_other)
            *arena_push(arena, stalls->examples, stalls->frame_count) =
                describe(search, *one, across);
    if (stalls->frame_count)
        qsort(stalls->examples, stalls->frame_count, sizeof *stalls->examples, longest_first);
    stalls->example_count = MIN(stalls->frame_count, MAX_EXAMPLES);
}

struct metric stalls_of(const struct selection *selection, double *const *times_ms, double least_ms,
                        double share, struct stall_changes *stalls)
{
    size_t runs = selection->base.count + selection->head.count, warmup = selection->range.warmup;
    struct losses *losses = arena_array(selection->arena, struct losses, runs);
    struct search search = {
        .selection = selection,
        .times_ms = times_ms,
        .first = selection->policy->warmup == WARMUP_AUTO ? MIN(warmup, selection->startup_frames)
                                                          : warmup,
        .end = SIZE_MAX,
        .base = { losses, selection->base.count },
        .head = { losses + selection->base.count, selection->head.count },
    };
    *stalls = (struct stall_changes){ 0 };
    if (!selection->policy->judges_stalls || selection->range.sections) /* which judge their own */
        return (struct metric){ 0 };
    for (size_t i = 0; i < runs; i++)
        search.end = MIN(search.end, run_end(selection, i));
    const double *usual = usual_ms(&search);
    for (size_t i = 0; i < runs; i++)
        losses[i] = losses_of(&search, i, usual, fmax(least_ms, selection->policy->stall_floor_ms));

    struct candidates found = find_candidates(&search, search.head, search.base);
    struct candidates in_base = find_candidates(&search, search.base, search.head);
    search.is_common = arena_array(selection->arena, bool, search.end);
    for (size_t i = 0; i < found.count; i++)
        search.is_common[search.first + i] = 2 * found.items[i].in_other > search.base.count &&
                                             2 * in_base.items[i].in_other > search.head.count;
    for (const struct candidate *one = found.items; one < found.items + found.count; one++)
        stalls->head_has_own |= one->runs > 0 && 2 * one->in_other <= search.base.count;
    struct metric metric =
        scattered_metric(&search, share * metric_risk(selection, RISK_SCATTERED_STALLS) / 3);
    stalls->recur = outdo(found, INFINITY, in_base);
    if (outdo(found, share * metric_risk(selection, RISK_RECURRING_STALLS), in_base))
        metric.movement = MOVEMENT_ROSE;
    else if (stalls->recur)
        metric.movement = MAX(metric.movement, MOVEMENT_UNCLEAR);
    if (metric.movement == MOVEMENT_ROSE)
        list_stalls(&search, found, stalls);
    if (metric.movement == MOVEMENT_ROSE && stalls->recur) { /* counted, and one is enough */
        metric.threshold_pct = 100 / (double)(search.end - search.first);
        double share_pct = (double)stalls->frame_count * metric.threshold_pct;
        metric.percent = (struct interval){ share_pct, share_pct, share_pct };
    }
    return metric;
}
