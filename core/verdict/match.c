#include "core/verdict/match.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct block_pair *match_blocks(const struct trial *trial, size_t *count)
{
    const struct summary *base = &trial->base.summary;
    const struct summary *head = &trial->head.summary;
    struct block_pair *pairs =
        arena_array(trial->arena, struct block_pair, base->block_count + head->block_count);
    *count = 0;
    for (size_t b = 0, h = 0; b < base->block_count || h < head->block_count;) {
        int order = (b == base->block_count) - (h == head->block_count);
        if (order == 0)
            order = block_summary_compare(&base->blocks[b], &head->blocks[h]);
        pairs[*count].base = order <= 0 ? &base->blocks[b++] : NULL;
        pairs[*count].head = order >= 0 ? &head->blocks[h++] : NULL;
        const struct block_summary *named = block_pair_named(pairs[*count]);
        *count += !policy_ignores(trial->policy, named->thread, named->path);
    }
    return pairs;
}

struct counter_pair *match_counters(const struct trial *trial, size_t *count)
{
    const struct summary *base = &trial->base.summary;
    const struct summary *head = &trial->head.summary;
    struct counter_pair *pairs =
        arena_array(trial->arena, struct counter_pair, base->counter_count + head->counter_count);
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

static double undisturbed_ms(const struct trial *trial, const struct block *block, size_t pair,
                             enum block_time time)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct cell *cells = block_cells(&scratch, block, &count);
    const struct frame_set *undisturbed = &trial->undisturbed[pair];
    double sum_ns = 0;
    for (const struct cell *cell = cells; cell < cells + count; cell++)
        if (cell->frame >= trial->warmup && undisturbed->has[cell->frame - trial->warmup])
            sum_ns += (double)(time == TIME_SELF ? cell->self_ns : cell->total_ns);
    arena_free(&scratch);
    return sum_ns / NS_PER_MS / (double)undisturbed->count;
}

const double *match_times(const struct trial *trial, struct arena *arena, const struct party *party,
                          const struct block_summary *block, enum block_time time)
{
    if (!block)
        return NULL;
    double *times =
        values_or_zero(arena, time == TIME_SELF ? block->self_ms : block->total_ms, party->count);
    for (size_t pair = 0; trial->undisturbed && pair < party->count; pair++) {
        const struct block *raw = run_find_block(&party->runs[pair], block->thread, block->path);
        if (raw)
            times[pair] = undisturbed_ms(trial, raw, pair, time);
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
    if (!pair.head && !pair.base)
        abort();
    return pair.head ? pair.head->name : pair.base->name;
}
