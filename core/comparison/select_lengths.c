/* Whether both sides played the same work to its end. A benchmark plays a number of frames, or for
 * a time, or until something happens. In the first case frame N is the same work in every run. In
 * the others whole runs are compared. If head fits none of these, only the frames that all runs
 * have are compared, and they cannot pass it. */
#include "core/comparison/metric.h"

#include "core/run/sections.h"

#include <math.h>

/* Counts, or durations, that lie within this share of each other are taken as equal. */
#define TOLERANCE 0.02

struct range {
    double least, most;
};

/* Of the time that each run's frames from `first` up to `end` take, without a loading. */
static struct range durations_ns(const struct selected_side *side, size_t first, size_t end)
{
    struct range range = { INFINITY, 0 };
    for (const struct run *run = side->runs; run < side->runs + side->count; run++) {
        double sum_ns = 0;
        for (size_t frame = MAX(first, (size_t)run_frame_loads(run, 0));
             frame < MIN(end, run->frame_count); frame++)
            sum_ns += (double)run->frame_ns[frame];
        range = (struct range){ fmin(range.least, sum_ns), fmax(range.most, sum_ns) };
    }
    return range;
}

static struct range frame_counts(const struct selected_side *side)
{
    struct range range = { INFINITY, 0 };
    for (const struct run *run = side->runs; run < side->runs + side->count; run++)
        range = (struct range){ fmin(range.least, (double)run->frame_count),
                                fmax(range.most, (double)run->frame_count) };
    return range;
}

/* The share by which the least of both falls short of the most. */
static double gap(struct range a, struct range b)
{
    return 1 - fmin(a.least, b.least) / fmax(a.most, b.most);
}

/* Then the runs' durations agree, and agree better than their counts. The program's clock may start
 * before loading or after it, so with the first frame or without. */
static bool has_fixed_duration(const struct selected_side *base, const struct selected_side *head)
{
    /* Frames that take next to no time can be added without making a run longer. In a fixed time,
     * head has more frames only if it got through base's number of them sooner. */
    size_t base_frames = (size_t)frame_counts(base).most;
    bool has_more = (1 - TOLERANCE) * frame_counts(head).least > (double)base_frames;
    if (has_more &&
        durations_ns(head, 1, base_frames).most >= durations_ns(base, 1, SIZE_MAX).least)
        return false;

    double allowed = fmin(TOLERANCE, gap(frame_counts(base), frame_counts(head)) / 2);
    return gap(durations_ns(base, 0, SIZE_MAX), durations_ns(head, 0, SIZE_MAX)) <= allowed ||
           gap(durations_ns(base, 1, SIZE_MAX), durations_ns(head, 1, SIZE_MAX)) <= allowed;
}

/* A few frames more or less are no other work, unless they are long ones or head always stops just
 * short of where base always does. */
static bool differs_little(const struct selected_side *base, const struct selected_side *head)
{
    struct range of_base = frame_counts(base), of_head = frame_counts(head);
    size_t shared = (size_t)fmin(of_base.least, of_head.least);
    bool stops_short = base->count > 1 && of_base.least == of_base.most &&
                       of_head.least == of_head.most && of_head.most < of_base.least;
    return gap(of_base, of_head) <= TOLERANCE && !stops_short &&
           durations_ns(head, shared, SIZE_MAX).least <=
               2 * TOLERANCE * durations_ns(head, 0, SIZE_MAX).least;
}

/* For a base whose own runs differ in length: whether head's do so in the same way. */
static bool varies_alike(struct selection *selection)
{
    const struct selected_side *base = &selection->base, *head = &selection->head;
    double *logs = values_new(selection);
    for (size_t i = 0; i < base->count + head->count; i++)
        logs[i] = log((double)values_run(selection, i)->frame_count);
    struct estimate change = values_difference(selection, logs);
    double shortfall = -change.value - fmax(TOLERANCE, estimate_margin(change, SUSPICION_RISK));
    bool alike = fabs(change.value) <=
                 fmax(TOLERANCE, estimate_margin(change, metric_risk(selection, RISK_WITHHOLD)));
    selection->length_in_doubt = alike && shortfall > 0;
    return alike;
}

static const char *count_text(struct arena *arena, struct range counts)
{
    if (counts.least == counts.most)
        return arena_printf(arena, "%.0f", counts.most);
    return arena_printf(arena, "%.0f to %.0f", counts.least, counts.most);
}

void select_lengths(struct selection *selection)
{
    struct arena *arena = selection->arena;
    const struct selected_side *base = &selection->base, *head = &selection->head;
    struct range of_base = frame_counts(base), of_head = frame_counts(head);
    size_t shared = (size_t)fmin(of_base.least, of_head.least);
    size_t cooldown = selection->range.cooldown;
    if (selection->range.sections) { /* which have been selected, and say whether it is aligned */
        if (selection->aligned && gap(of_base, of_head) > 0)
            selection->range.end = shared;
        return;
    }
    selection->aligned = true;
    if (gap(of_base, of_head) == 0 || shared <= selection->range.warmup + cooldown)
        return; /* in the second case, the summary will say which run is too short */

    if (differs_little(base, head)) {
        selection->range.end = shared - cooldown;
    } else if (has_fixed_duration(base, head) ||
               (of_base.least < of_base.most && varies_alike(selection))) {
        selection->aligned = false;
    } else {
        selection->range.end = shared - cooldown;
        caveats_add(arena, selection->caveats, CAVEAT_FRAME_COUNTS_DIFFER,
                    "Head played %s frames and base %s, so only the first %zu were compared.",
                    count_text(arena, of_head), count_text(arena, of_base), shared - cooldown);
    }
    if (!selection->aligned && selection->schedule == SCHEDULE_LOCKSTEP) {
        caveats_add(arena, selection->caveats, CAVEAT_FIXED_DURATION,
                    "The runs differ in length, so whole runs were compared, and not frame with "
                    "frame.");
    }
}
