#include "core/comparison/members.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/stats/sample.h"

#include <math.h>

/* A role's threads are the lanes that its exact spans ran on. */
static void collect_lanes(const struct analysis *analysis, const struct block_summary *block,
                          struct table *lanes)
{
    const struct block *raw = run_find_block(analysis->head.runs, block->thread, block->path);
    struct arena scratch = { 0 };
    size_t count = 0;
    const struct span *spans = raw ? block_spans(&scratch, raw, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        table_intern(analysis->arena, lanes, &spans[i].lane, sizeof spans[i].lane);
    arena_free(&scratch);
}

/* How long one thread of the role whose blocks these are works in a frame. */
static double busy_ms(const struct analysis *analysis, const struct block_summary *blocks,
                      size_t count)
{
    struct table lanes = { 0 };
    double working_ms = 0;
    double waiting_ms = 0;
    for (size_t i = 0; i < count; i++) {
        double self_ms = sample_median(blocks[i].values[BLOCK_SELF_MS], analysis->head.count);
        *(blocks[i].wait ? &waiting_ms : &working_ms) += self_ms;
        collect_lanes(analysis, &blocks[i], &lanes);
    }

    /* The main thread is at work whenever it does not say that it waits. */
    double frame_ms = analysis->head.summary.frame.mean_ms;
    if (text_equal(blocks->thread, MAIN_THREAD))
        return frame_ms - waiting_ms;
    double fewest_threads = fmax(round((working_ms + waiting_ms) / frame_ms), 1);
    return working_ms / fmax((double)lanes.count, fewest_threads);
}

const char *limiting_thread_of(const struct analysis *analysis)
{
    const struct block_summary *blocks = analysis->head.summary.blocks;
    size_t count = analysis->head.summary.block_count;
    const char *limiting = NULL;
    double most_ms = -INFINITY;

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && text_equal(blocks[end].thread, blocks[first].thread))
            end++;
        double role_ms = busy_ms(analysis, &blocks[first], end - first);
        if (role_ms > most_ms) {
            most_ms = role_ms;
            limiting = blocks[first].thread;
        }
    }
    return limiting;
}
