#include "core/comparison/match.h"

#include <assert.h>
#include <math.h>
#include <string.h>

struct block_pair *match_blocks(const struct analysis *analysis, size_t *count)
{
    const struct summary *base = &analysis->base.summary;
    const struct summary *head = &analysis->head.summary;
    struct block_pair *pairs =
        arena_array(analysis->arena, struct block_pair, base->block_count + head->block_count);
    *count = 0;
    for (size_t b = 0, h = 0; b < base->block_count || h < head->block_count;) {
        int order = (b == base->block_count) - (h == head->block_count);
        if (order == 0)
            order = block_summary_compare(&base->blocks[b], &head->blocks[h]);
        pairs[*count].base = order <= 0 ? &base->blocks[b++] : NULL;
        pairs[*count].head = order >= 0 ? &head->blocks[h++] : NULL;
        const struct block_summary *named = block_pair_named(pairs[*count]);
        *count += !policy_ignores(analysis->policy, named->thread, named->path);
    }
    return pairs;
}

struct counter_pair *match_counters(const struct analysis *analysis, size_t *count)
{
    const struct summary *base = &analysis->base.summary;
    const struct summary *head = &analysis->head.summary;
    struct counter_pair *pairs = arena_array(analysis->arena, struct counter_pair,
                                             base->counter_count + head->counter_count);
    *count = 0;
    for (size_t b = 0, h = 0; b < base->counter_count || h < head->counter_count; ++*count) {
        int order = (b == base->counter_count) - (h == head->counter_count);
        if (order == 0)
            order = strcmp(base->counters[b].name, head->counters[h].name);
        pairs[*count].base = order <= 0 ? &base->counters[b++] : NULL;
        pairs[*count].head = order >= 0 ? &head->counters[h++] : NULL;
    }
    return pairs;
}

static double undisturbed_ms(const struct analysis *analysis, const struct block *block,
                             size_t pair, enum block_measure measure)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct cell *cells = block_cells(&scratch, block, &count);
    const struct frame_set *undisturbed = &analysis->undisturbed[pair];
    double sum_ns = 0;
    for (const struct cell *cell = cells; cell < cells + count; cell++)
        if (cell->frame >= analysis->warmup && undisturbed->has[cell->frame - analysis->warmup])
            sum_ns += cell_measure(*cell, measure);
    arena_free(&scratch);
    return sum_ns / NS_PER_MS / (double)undisturbed->count;
}

const double *block_values(const struct analysis *analysis, struct arena *arena,
                           const struct analysed_side *side, const struct block_summary *block,
                           enum block_measure measure)
{
    if (!block)
        return NULL;
    double *times = values_or_zero(arena, block->values[measure], side->count);
    for (size_t pair = 0; analysis->undisturbed && measure != BLOCK_CALLS && pair < side->count;
         pair++) {
        const struct block *raw = run_find_block(&side->runs[pair], block->thread, block->path);
        if (raw)
            times[pair] = undisturbed_ms(analysis, raw, pair, measure);
    }
    return times;
}

double *values_or_zero(struct arena *arena, const double *values, size_t count)
{
    double *filled = arena_array(arena, double, count);
    for (size_t i = 0; values && i < count; i++)
        filled[i] = isnan(values[i]) ? 0 : values[i];
    return filled;
}

const struct block_summary *block_pair_named(struct block_pair pair)
{
    return pair.head ? pair.head : pair.base;
}

const char *counter_pair_name(struct counter_pair pair)
{
    assert(pair.head || pair.base);
    return pair.head ? pair.head->name : pair.base->name;
}
