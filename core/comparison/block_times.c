/* The probe knows how long a frame was delayed, but not in which block. The other runs tell: each
 * plays the same frame, and the block that lost the core took much longer than its least time among
 * them. So a frame's delay is taken from its blocks in proportion to that excess. What remains, as
 * when a long block is delayed in every run, is taken from all of them alike. */
#include "core/comparison/block_times.h"

#include "core/base/text.h"
#include "core/run/gpu.h"

#include <math.h>

/* For one frame of one run. */
struct removal {
    double of_excess, of_rest; /* the shares that are taken off */
};

/* One block in each of a side's runs. */
struct block_runs {
    const struct cell **cells;
    size_t *counts;
};

static struct block_runs find_in_runs(struct arena *arena, const struct selected_side *side,
                                      const struct block_summary *block)
{
    struct block_runs found = { arena_array(arena, const struct cell *, side->count),
                                arena_array(arena, size_t, side->count) };
    for (size_t run = 0; run < side->count; run++) {
        const struct block *raw = run_find_block(&side->runs[run], block->thread, block->path);
        if (raw)
            found.cells[run] = block_cells(arena, raw, &found.counts[run]);
    }
    return found;
}

/* Sets `least_ns` only at the frames where the block has cells, which may be few. */
static void find_least(const struct selected_side *side, struct block_runs block,
                       enum block_measure measure)
{
    for (size_t run = 0; run < side->count; run++)
        for (size_t i = 0; i < block.counts[run]; i++)
            side->least_ns[block.cells[run][i].frame] = INFINITY;
    for (size_t run = 0; run < side->count; run++) {
        for (size_t i = 0; i < block.counts[run]; i++) {
            double *least = &side->least_ns[block.cells[run][i].frame];
            *least = fmin(*least, cell_measure(block.cells[run][i], measure));
        }
    }
}

/* By run and frame. */
struct sums {
    double **excess_ns, **outside_ns;
};

static void add_block(const struct selected_side *side, const struct block_summary *summary,
                      struct sums sums)
{
    struct arena scratch = { 0 };
    struct block_runs block = find_in_runs(&scratch, side, summary);
    find_least(side, block, BLOCK_SELF_MS);
    for (size_t run = 0; run < side->count; run++) {
        for (size_t i = 0; i < block.counts[run]; i++) {
            struct cell cell = block.cells[run][i];
            sums.excess_ns[run][cell.frame] += (double)cell.self_ns - side->least_ns[cell.frame];
            sums.outside_ns[run][cell.frame] -= (double)cell.self_ns;
        }
    }
    arena_free(&scratch);
}

static void plan_frame(struct selected_side *side, struct sums sums, size_t frame)
{
    double least_outside_ns = INFINITY;
    for (size_t run = 0; run < side->count; run++)
        if (frame < side->runs[run].frame_count)
            least_outside_ns = fmin(least_outside_ns, sums.outside_ns[run][frame]);

    for (size_t run = 0; run < side->count; run++) {
        if (frame >= side->runs[run].frame_count)
            continue;
        double frame_ns = (double)side->runs[run].frame_ns[frame];
        double delay_ns = frame_ns - run_undelayed_ms(&side->runs[run], frame) * NS_PER_MS;
        double excess_ns =
            sums.excess_ns[run][frame] + sums.outside_ns[run][frame] - least_outside_ns;
        if (delay_ns > excess_ns && frame_ns > excess_ns)
            side->removals[run][frame] =
                (struct removal){ 1, (delay_ns - excess_ns) / (frame_ns - excess_ns) };
        else if (excess_ns > 0)
            side->removals[run][frame] = (struct removal){ fmin(delay_ns / excess_ns, 1), 0 };
    }
}

void block_times_plan_removals(struct arena *arena, struct selected_side *side)
{
    struct arena scratch = { 0 };
    struct sums sums = { arena_array(&scratch, double *, side->count),
                         arena_array(&scratch, double *, side->count) };
    size_t longest = 0;
    side->removals = arena_array(arena, struct removal *, side->count);
    for (size_t run = 0; run < side->count; run++) {
        size_t frames = side->runs[run].frame_count;
        longest = MAX(longest, frames);
        side->removals[run] = arena_array(arena, struct removal, frames);
        sums.excess_ns[run] = arena_array(&scratch, double, frames);
        sums.outside_ns[run] = arena_array(&scratch, double, frames);
        for (size_t frame = 0; frame < frames; frame++)
            sums.outside_ns[run][frame] = (double)side->runs[run].frame_ns[frame];
    }
    side->least_ns = arena_array(arena, double, longest);

    for (size_t i = 0; i < side->summary.block_count; i++)
        if (text_equal(side->summary.blocks[i].thread, MAIN_THREAD))
            add_block(side, &side->summary.blocks[i], sums);
    for (size_t frame = 0; frame < longest; frame++)
        plan_frame(side, sums, frame);
    arena_free(&scratch);
}

void block_times_find_timed(struct arena *arena, struct selected_side *side)
{
    for (size_t i = 0; i < side->summary.block_count; i++) {
        const char *role = side->summary.blocks[i].thread;
        if (!role_is_gpu(role) || (i > 0 && text_equal(role, side->summary.blocks[i - 1].thread)))
            continue;
        const bool **frames = arena_array(arena, const bool *, side->count);
        for (size_t run = 0; run < side->count; run++)
            frames[run] = run_timed_frames(arena, &side->runs[run], role);
        *arena_push(arena, side->gpus, side->gpu_count) = (struct timed_role){ role, frames };
    }
}

static size_t frames_of_role(const struct selected_side *side, const char *role, size_t run)
{
    const bool *timed = NULL;
    for (size_t i = 0; i < side->gpu_count; i++)
        timed = text_equal(side->gpus[i].role, role) ? side->gpus[i].frames[run] : timed;
    return frames_counted_and_timed(&side->runs[run], side->counted_ms[run], timed);
}

static double without_delay_ns(const struct selected_side *side, size_t run, size_t frame,
                               double ns)
{
    struct removal removal = side->removals[run][frame];
    return (ns - removal.of_excess * (ns - side->least_ns[frame])) * (1 - removal.of_rest);
}

void block_times_counted(const struct selected_side *side, const struct block_summary *block,
                         enum block_measure measure, double *times_ms)
{
    if (!block)
        return;
    struct arena scratch = { 0 };
    struct block_runs found = find_in_runs(&scratch, side, block);
    bool discounts = side->removals && text_equal(block->thread, MAIN_THREAD);
    if (discounts)
        find_least(side, found, measure);

    for (size_t run = 0; run < side->count; run++) {
        double sum_ns = 0, frames = (double)frames_of_role(side, block->thread, run);
        for (size_t i = 0; i < found.counts[run]; i++) {
            size_t frame = found.cells[run][i].frame;
            double ns = cell_measure(found.cells[run][i], measure);
            if (!isnan(side->counted_ms[run][frame]))
                sum_ns += discounts ? without_delay_ns(side, run, frame, ns) : ns;
        }
        if (found.cells[run] && frames > 0)
            times_ms[run] = sum_ns / NS_PER_MS / frames;
    }
    arena_free(&scratch);
}
