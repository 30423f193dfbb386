/* Runs of different lengths. A benchmark plays either a number of frames or for a time. In the
 * first case frame N is the same work on both sides, so only the frames that all runs have are
 * compared, and frames that are missing withhold a pass. In the second, whole runs are compared. */
#include "core/comparison/analysis.h"

#include <math.h>

/* Counts, or durations, that lie within this share of each other are taken as equal. */
#define TOLERANCE 0.02

struct range {
    double least, most;
};

/* Of the time that each run's frames from `first` up to `end` take. */
static struct range durations_ns(const struct side *side, size_t first, size_t end)
{
    struct range range = { INFINITY, 0 };
    for (const struct run *run = side->runs; run < side->runs + side->run_count; run++) {
        double sum_ns = 0;
        for (size_t frame = first; frame < MIN(end, run->frame_count); frame++)
            sum_ns += (double)run->frame_ns[frame];
        range = (struct range){ fmin(range.least, sum_ns), fmax(range.most, sum_ns) };
    }
    return range;
}

static struct range frame_counts(const struct side *side)
{
    struct range range = { INFINITY, 0 };
    for (const struct run *run = side->runs; run < side->runs + side->run_count; run++)
        range = (struct range){ fmin(range.least, (double)run->frame_count),
                                fmax(range.most, (double)run->frame_count) };
    return range;
}

static struct range joined(struct range a, struct range b)
{
    return (struct range){ fmin(a.least, b.least), fmax(a.most, b.most) };
}

static bool is_narrow(struct range range)
{
    return range.least >= (1 - TOLERANCE) * range.most;
}

/* The program's clock may start before loading or after it, so with the first frame or without. */
static bool has_fixed_duration(const struct side *base, const struct side *head)
{
    /* Frames that take next to no time can be added without making a run longer. In a fixed time,
     * head has more frames only if it got through base's number of them sooner. */
    size_t base_frames = (size_t)frame_counts(base).most;
    bool has_more = (1 - TOLERANCE) * frame_counts(head).least > (double)base_frames;
    if (has_more &&
        durations_ns(head, 1, base_frames).most >= durations_ns(base, 1, SIZE_MAX).least)
        return false;

    for (size_t first = 0; first <= 1; first++)
        if (is_narrow(
                joined(durations_ns(base, first, SIZE_MAX), durations_ns(head, first, SIZE_MAX))))
            return true;
    return false;
}

/* A few more frames in head could still be long ones. */
static bool adds_long_frames(const struct side *head, size_t shared)
{
    return durations_ns(head, shared, SIZE_MAX).least >
           2 * TOLERANCE * durations_ns(head, 0, SIZE_MAX).least;
}

static const char *count_text(struct arena *arena, struct range counts)
{
    if (counts.least == counts.most)
        return arena_printf(arena, "%.0f", counts.most);
    return arena_printf(arena, "%.0f to %.0f", counts.least, counts.most);
}

size_t analysis_shared_end(struct analysis *analysis)
{
    struct arena *arena = analysis->arena;
    const struct side *base = &analysis->input->base, *head = &analysis->input->head;
    struct range counts = joined(frame_counts(base), frame_counts(head));
    if (base->run_count == 0 || counts.least == counts.most)
        return SIZE_MAX;

    size_t shared = (size_t)counts.least;
    bool in_lockstep = analysis->schedule == SCHEDULE_LOCKSTEP;
    if (!(in_lockstep && is_narrow(counts)) && has_fixed_duration(base, head)) {
        if (in_lockstep) {
            analysis->schedule = SCHEDULE_INTERLEAVED;
            caveats_add(arena, analysis->caveats, CAVEAT_FIXED_DURATION,
                        "The runs last a fixed time, so whole runs were compared, and not frame "
                        "with frame.");
        }
        return SIZE_MAX;
    }
    if (!is_narrow(counts) || adds_long_frames(head, shared))
        caveats_add(arena, analysis->caveats, CAVEAT_FRAME_COUNTS_DIFFER,
                    "Head played %s frames and base %s, so only the first %zu were compared.",
                    count_text(arena, frame_counts(head)), count_text(arena, frame_counts(base)),
                    shared);
    return shared;
}
