#include "core/comparison/match.h"

#include "core/base/table.h"
#include "core/comparison/block_times.h"
#include "core/run/path.h"
#include "core/stats/sample.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* A counter that has a reading in fewer of its frames than this is taken to count events. */
#define SPARSE_SHARE 0.9

static struct bytes renamed_identity(const struct analysis *analysis,
                                     const struct block_summary *block)
{
    const struct policy *policy = analysis->policy;
    return block_identity(
        analysis->arena, block->thread,
        renames_apply(analysis->arena, policy->renames, policy->rename_count, block->path));
}

/* Moves each block that only base has into the pair of the block that it became. */
static void join_renamed(const struct analysis *analysis, struct block_pair *pairs, size_t count)
{
    struct table numbers = { 0 };
    struct block_pair **removed = arena_array(analysis->arena, struct block_pair *, count);
    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->head || !pair->base)
            continue;
        struct bytes key = renamed_identity(analysis, pair->base);
        removed[table_intern(analysis->arena, &numbers, key.data, key.size)] = pair;
    }
    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->base || !pair->head)
            continue;
        size_t number;
        struct bytes key = renamed_identity(analysis, pair->head);
        if (table_find(&numbers, key.data, key.size, &number)) {
            pair->base = removed[number]->base;
            removed[number]->base = NULL;
        }
    }
}

struct block_pair *match_blocks(const struct analysis *analysis, size_t *count)
{
    const struct summary *base = &analysis->base.summary;
    const struct summary *head = &analysis->head.summary;
    struct block_pair *pairs =
        arena_array(analysis->arena, struct block_pair, base->block_count + head->block_count);
    size_t all = 0;
    for (size_t b = 0, h = 0; b < base->block_count || h < head->block_count; all++) {
        int order = (b == base->block_count) - (h == head->block_count);
        if (order == 0)
            order = block_summary_compare(&base->blocks[b], &head->blocks[h]);
        pairs[all].base = order <= 0 ? &base->blocks[b++] : NULL;
        pairs[all].head = order >= 0 ? &head->blocks[h++] : NULL;
    }
    if (analysis->policy->rename_count)
        join_renamed(analysis, pairs, all);

    *count = 0;
    for (size_t i = 0; i < all; i++) {
        const struct block_summary *first = pairs[i].base ? pairs[i].base : pairs[i].head;
        if (first)
            pairs[(*count)++] =
                (struct block_pair){ pairs[i].base, pairs[i].head,
                                     policy_ignores(analysis->policy, first->thread, first->path) };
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

const double *block_values(const struct analysis *analysis, struct arena *arena,
                           const struct analysed_side *side, const struct block_summary *block,
                           enum block_measure measure)
{
    if (!block)
        return NULL;
    double *times = values_or_zero(arena, block->values[measure], side->count);
    if (analysis->undisturbed && measure != BLOCK_CALLS)
        block_times_undisturbed(analysis, side, block, measure, times);
    return times;
}

double *frame_values(const struct analysis *analysis, const struct analysed_side *side)
{
    double *times =
        figures_column(analysis->arena, side->block_frames, side->count, FIGURE(mean_ms));
    for (size_t run = 0; analysis->undisturbed && run < side->count && side->runs[run].block_count;
         run++) {
        const struct frame_set *undisturbed = &analysis->undisturbed[run];
        double sum_ms = 0;
        for (size_t i = 0; i < side->timelines[run].count; i++) {
            double ms = side->removals
                            ? side->timelines[run].ms[i]
                            : (double)side->runs[run].frame_ns[analysis->warmup + i] / NS_PER_MS;
            sum_ms += undisturbed->has[i] ? ms : 0;
        }
        times[run] = sum_ms / (double)undisturbed->count;
    }
    return times;
}

double *outside_values(const struct analysis *analysis, const struct analysed_side *side)
{
    size_t count;
    const struct block_summary **outermost =
        summary_outermost(analysis->arena, &side->summary, &count);
    double *times = frame_values(analysis, side);
    for (size_t i = 0; i < count; i++) {
        const double *totals =
            block_values(analysis, analysis->arena, side, outermost[i], BLOCK_TOTAL_MS);
        for (size_t run = 0; run < side->count; run++)
            times[run] -= totals[run];
    }
    return times;
}

static bool has_only_means(const struct counter_summary *counter, size_t runs)
{
    return counter && isnan(sample_median(counter->values[COUNTER_PER_FRAME], runs)) &&
           !isnan(sample_median(counter->values[COUNTER_MEAN], runs));
}

struct counter_amounts counter_amounts_of(const struct analysis *analysis, struct counter_pair pair)
{
    size_t base_runs = analysis->base.count, head_runs = analysis->head.count;
    enum counter_measure measure =
        has_only_means(pair.base, base_runs) || has_only_means(pair.head, head_runs)
            ? COUNTER_MEAN
            : COUNTER_PER_FRAME;
    return (struct counter_amounts){
        values_or_zero(analysis->arena, pair.base ? pair.base->values[measure] : NULL, base_runs),
        values_or_zero(analysis->arena, pair.head ? pair.head->values[measure] : NULL, head_runs),
    };
}

bool counter_is_sparse(const struct counter_summary *counter, size_t runs)
{
    for (size_t run = 0; counter && run < runs; run++)
        if (isnan(counter->values[COUNTER_MEAN][run]) ||
            fabs(counter->values[COUNTER_PER_FRAME][run]) <
                SPARSE_SHARE * fabs(counter->values[COUNTER_MEAN][run]))
            return true;
    return false;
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
