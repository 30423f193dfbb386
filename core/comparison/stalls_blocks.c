/* Which block took the time of a stall. */
#include "core/comparison/steps.h"

#include "core/base/text.h"
#include "core/comparison/match.h"

/* For one stall. */
struct blame {
    struct stall *stall;
    double outside_ms, most_ms;
    double *weights; /* values that give a mean over head's runs that have it, less one of base's */
};

/* A block is named if it took at least half of what the stall added. Waiting is often a symptom, so
 * a wait block comes after any other that did. */
static void weigh(struct blame *blame, struct block_name name, bool wait, double excess_ms)
{
    double added_ms = blame->stall->head_ms - blame->stall->base_ms;
    double ms = wait ? added_ms / 4 : excess_ms;
    if (excess_ms >= added_ms / 2 && ms > blame->most_ms) {
        blame->most_ms = ms;
        blame->stall->block = name;
    }
}

/* Of an outline, only the means over the run are known. */
static struct blame blame_of(const struct selection *selection, const double *mean_ms,
                             struct stall *stall)
{
    struct blame blame = { stall, .weights = values_new(selection) };
    size_t runs = selection->base.count + selection->head.count;
    double middle_ms = (stall->base_ms + stall->head_ms) / 2, counts[2] = { 0 };
    for (size_t i = 0, run = 0; i < runs; run = ++i) {
        const struct selected_side *side = values_side(selection, &run);
        bool is_head = side == &selection->head;
        blame.weights[i] = stall->frame < side->runs[run].frame_count &&
                           (!is_head || side->ms[run][stall->frame] >= middle_ms);
        counts[is_head] += blame.weights[i];
    }
    for (size_t i = 0; i < runs; i++) {
        const struct run *run = values_run(selection, i);
        if (blame.weights[i] == 0)
            continue;
        blame.weights[i] /= i < selection->base.count ? -counts[0] : counts[1];
        blame.outside_ms +=
            blame.weights[i] *
            (run->block_count ? (double)run->frame_ns[stall->frame] / NS_PER_MS : mean_ms[i]);
    }
    return blame;
}

/* Weighs the self time that the block took in each stall's frame, beyond what it takes in base. */
static void weigh_block(const struct selection *selection, struct block_pair pair,
                        struct blame *blames, size_t count)
{
    struct arena scratch = { 0 };
    const double *mean_ms = block_values(selection, pair, BLOCK_SELF_MS);
    double *excess_ms = arena_array(&scratch, double, count);
    for (size_t run = 0; run < selection->base.count + selection->head.count; run++) {
        size_t cell_count = 0;
        const struct cell *cells = block_pair_cells(selection, &scratch, pair, run, &cell_count);
        for (size_t i = 0; i < count; i++) {
            double ms = values_run(selection, run)->block_count ? 0 : mean_ms[run];
            for (size_t c = 0; c < cell_count; c++)
                if (cells[c].frame == blames[i].stall->frame)
                    ms = (double)cells[c].self_ns / NS_PER_MS;
            excess_ms[i] += blames[i].weights[run] * ms;
        }
    }
    const struct block_summary *block = block_pair_named(pair);
    for (size_t i = 0; i < count; i++) {
        blames[i].outside_ms -= text_equal(block->thread, MAIN_THREAD) ? excess_ms[i] : 0;
        weigh(&blames[i], (struct block_name){ block->thread, block->path }, block->wait,
              excess_ms[i]);
    }
    arena_free(&scratch);
}

/* A stall that falls on the end of a turn in some pairs makes its block's mean vary. But the block
 * is clearly slower, if that stall recurs. */
static void mark_slower(struct block_changes *blocks, struct block_name name)
{
    for (struct block_change *row = blocks->items; row < blocks->items + blocks->count; row++)
        if (row->status == STATUS_UNCLEAR && row->ms.change > 0 &&
            text_equal(row->name.thread, name.thread) && text_equal(row->name.path, name.path))
            row->status = STATUS_SLOWER;
}

void stalls_find_blocks(const struct selection *selection, struct stall_changes *stalls,
                        struct block_changes *blocks)
{
    size_t count = selection->head.runs->block_count ? stalls->example_count : 0, pair_count = 0;
    const struct block_pair *pairs = count ? match_blocks(selection, &pair_count) : NULL;
    const double *mean_ms = count ? frame_values(selection) : NULL;
    struct blame *blames = arena_array(selection->arena, struct blame, count);
    for (size_t i = 0; i < count; i++)
        blames[i] = blame_of(selection, mean_ms, &stalls->examples[i]);
    for (size_t b = 0; b < pair_count; b++)
        weigh_block(selection, pairs[b], blames, count);
    for (size_t i = 0; i < count; i++)
        weigh(&blames[i], (struct block_name){ MAIN_THREAD, OUTSIDE_ANY_BLOCK }, false,
              blames[i].outside_ms);
    for (size_t i = 0; stalls->recur && i < count; i++)
        mark_slower(blocks, stalls->examples[i].block);
}
