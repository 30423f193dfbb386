/* Which block to blame. One is named only if its rise is clear and is at least half of the whole.
 */
#include "core/comparison/steps.h"

#include "core/base/text.h"
#include "core/run/gpu.h"
#include "core/run/path.h"

/* Each new block costs a pass over all the others, so only those that added most are considered. */
#define MAX_NEW_BLOCKS 16

static bool is_on_main(const struct block_change *row)
{
    return text_equal(row->name.thread, MAIN_THREAD);
}

static bool rose_clearly(const struct block_change *row)
{
    if (row->status == STATUS_ADDED || row->status == STATUS_MOVED)
        return !(row->ms.low <= 0);
    return row->status == STATUS_SLOWER;
}

/* A new block may only be a new name for old work: for blocks that are gone, or for time that was
 * its parent's or outside any block. */
static double old_work_ms(const struct block_changes *blocks, const struct block_change *added)
{
    double ms = 0;
    for (const struct block_change *row = blocks->items; row < blocks->items + blocks->count; row++)
        if (text_equal(row->name.thread, added->name.thread) && row->ms.change < 0 &&
            (row->status == STATUS_REMOVED || row->outside ||
             path_is_within(added->name.path, row->name.path)))
            ms -= row->ms.change;
    return ms;
}

static bool is_within_gate(struct arena *arena, const char *gate, struct block_name name)
{
    return !gate || path_is_within(name.path, gate) ||
           path_is_within(arena_printf(arena, "%s:%s", name.thread, name.path), gate);
}

/* Work on the main thread is the likeliest cause, then work on other threads, and a wait only where
 * no work explains it. A wait on another thread delays nothing. Lower is likelier; 0 is none. */
static int rank_of(const struct block_change *row)
{
    if (row->wait)
        return is_on_main(row) ? 3 : 0;
    return is_on_main(row) ? 1 : 2;
}

/* What the GPU's blocks added together, which may be spread too thinly to name one. */
static double gpu_rise_ms(const struct block_changes *blocks)
{
    double ms = 0;
    for (const struct block_change *row = blocks->items; row < blocks->items + blocks->count; row++)
        ms += role_is_gpu(row->name.thread) && !row->wait ? row->ms.change : 0;
    return ms;
}

const struct block_change *decide_riser(const struct comparison *comparison, const char *thread)
{
    const struct block_changes *blocks = &comparison->blocks;
    for (const struct block_change *row = blocks->items; row < blocks->items + blocks->count; row++)
        if (text_equal(row->name.thread, thread) && !row->wait && rose_clearly(row))
            return row;
    return NULL;
}

struct block_change *decide_culprit(struct arena *arena, const struct comparison *comparison,
                                    double rise_ms)
{
    const struct block_changes *blocks = &comparison->blocks;
    struct block_change *culprit = NULL;
    size_t new_blocks = 0;
    bool waits_for_gpu = gpu_rise_ms(blocks) >= rise_ms / 2;
    for (struct block_change *row = blocks->items; row < blocks->items + blocks->count; row++) {
        if (!rose_clearly(row) || !rank_of(row) || row->ms.change < rise_ms / 2 ||
            (row->wait && waits_for_gpu) || !is_within_gate(arena, comparison->gate, row->name))
            continue;
        if (row->status == STATUS_ADDED &&
            (++new_blocks > MAX_NEW_BLOCKS ||
             row->ms.change - old_work_ms(blocks, row) < rise_ms / 2))
            continue;
        if (!culprit || rank_of(row) < rank_of(culprit))
            culprit = row;
    }
    return culprit;
}
