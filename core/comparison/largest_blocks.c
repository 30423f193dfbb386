#include "core/comparison/steps.h"

#include "core/stats/sample.h"

#include <stdlib.h>

#define MAX_BLOCKS 8

static int largest_first(const void *a, const void *b)
{
    const struct block_time *first = a, *second = b;
    return (first->self_ms < second->self_ms) - (first->self_ms > second->self_ms);
}

struct largest_blocks largest_blocks_of(const struct selection *selection)
{
    const struct summary *summary = &selection->head.summary;
    struct largest_blocks largest = { 0 };
    for (size_t i = 0; i < summary->block_count; i++) {
        const struct block_summary *block = &summary->blocks[i];
        const double *times = values_of(selection, NULL, block->values[BLOCK_SELF_MS], NULL);
        if (!policy_ignores(selection->policy, block->thread, block->path))
            *arena_push(selection->arena, largest.items, largest.count) =
                (struct block_time){ { block->thread, block->path },
                                     sample_mean(times + selection->base.count,
                                                 summary->run_count) };
    }
    if (largest.count)
        qsort(largest.items, largest.count, sizeof *largest.items, largest_first);
    largest.count = MIN(largest.count, MAX_BLOCKS);
    return largest;
}
