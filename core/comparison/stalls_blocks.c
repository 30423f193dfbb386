/* Which block took the time of a stall. */
#include "core/comparison/steps.h"

#include "core/base/text.h"

/* For one stall, in ms over the runs of head that have it. */
struct blame {
    struct stall *stall;
    double added_ms, outside_ms, most_ms;
    bool *in_run;
};

/* A block is named if it took at least half of what the stall added. Waiting is often a symptom, so
 * a wait block comes after any other that did. */
static void weigh(struct blame *blame, struct block_name name, bool wait, double excess_ms)
{
    double ms = wait ? blame->added_ms / 4 : excess_ms;
    if (excess_ms >= blame->added_ms / 2 && ms > blame->most_ms) {
        blame->most_ms = ms;
        blame->stall->block = name;
    }
}

static struct blame blame_of(const struct selection *selection, struct stall *stall)
{
    const struct selected_side *head = &selection->head;
    struct blame blame = { stall, .in_run = arena_array(selection->arena, bool, head->count) };
    for (size_t run = 0; run < head->count; run++) {
        const struct run *of = &head->runs[run];
        blame.in_run[run] = stall->frame < of->frame_count && of->block_count &&
                            head->ms[run][stall->frame] >= (stall->base_ms + stall->head_ms) / 2;
        if (!blame.in_run[run])
            continue;
        blame.added_ms += stall->head_ms - stall->base_ms;
        blame.outside_ms +=
            (double)of->frame_ns[stall->frame] / NS_PER_MS - head->summary.runs[run].mean_ms;
    }
    return blame;
}

/* Weighs the self time that the block took beyond its mean in each stall's frame. */
static void weigh_block(const struct selection *selection, const struct block_summary *block,
                        struct blame *blames, size_t count)
{
    struct arena scratch = { 0 };
    double *excess_ms = arena_array(&scratch, double, count);
    for (size_t run = 0; run < selection->head.count; run++) {
        const struct block *raw =
            run_find_block(&selection->head.runs[run], block->thread, block->path);
        size_t cell_count = 0;
        const struct cell *cells = raw ? block_cells(&scratch, raw, &cell_count) : NULL;
        for (size_t i = 0; raw && i < count; i++) {
            for (size_t c = 0; blames[i].in_run[run] && c < cell_count; c++)
                if (cells[c].frame == blames[i].stall->frame)
                    excess_ms[i] += (double)cells[c].self_ns / NS_PER_MS;
            excess_ms[i] -= blames[i].in_run[run] ? block->values[BLOCK_SELF_MS][run] : 0;
        }
    }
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
    const struct summary *summary = &selection->head.summary;
    size_t count = stalls->example_count;
    struct blame *blames = arena_array(selection->arena, struct blame, count);
    for (size_t i = 0; i < count; i++)
        blames[i] = blame_of(selection, &stalls->examples[i]);
    for (size_t b = 0; count && b < summary->block_count; b++)
        weigh_block(selection, &summary->blocks[b], blames, count);
    for (size_t i = 0; i < count; i++)
        weigh(&blames[i], (struct block_name){ MAIN_THREAD, OUTSIDE_ANY_BLOCK }, false,
              blames[i].outside_ms);
    for (size_t i = 0; stalls->recur && i < count; i++)
        mark_slower(blocks, stalls->examples[i].block);
}
