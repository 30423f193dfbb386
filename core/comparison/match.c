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

static struct bytes renamed_identity(const struct selection *selection,
                                     const struct block_summary *block)
{
    const struct policy *policy = selection->policy;
    return block_identity(
        selection->arena, block->thread,
        renames_apply(selection->arena, policy->renames, policy->rename_count, block->path));
}

/* Moves each block that only base has into the pair of the block that it became. */
static void join_renamed(const struct selection *selection, struct block_pair *pairs, size_t count)
{
    struct table numbers = { 0 };
    struct block_pair **removed = arena_array(selection->arena, struct block_pair *, count);
    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->head || !pair->base)
            continue;
        struct bytes key = renamed_identity(selection, pair->base);
        removed[table_intern(selection->arena, &numbers, key.data, key.size)] = pair;
    }
    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->base || !pair->head)
            continue;
        size_t number;
        struct bytes key = renamed_identity(selection, pair->head);
        if (table_find(&numbers, key.data, key.size, &number)) {
            pair->base = removed[number]->base;
            removed[number]->base = NULL;
        }
    }
}

struct block_pair *match_blocks(const struct selection *selection, size_t *count)
{
    const struct summary *base = &selection->base.summary;
    const struct summary *head = &selection->head.summary;
    struct block_pair *pairs =
        arena_array(selection->arena, struct block_pair, base->block_count + head->block_count);
    size_t all = 0;
    for (size_t b = 0, h = 0; b < base->block_count || h < head->block_count; all++) {
        int order = (b == base->block_count) - (h == head->block_count);
        if (order == 0)
            order = block_summary_compare(&base->blocks[b], &head->blocks[h]);
        pairs[all].base = order <= 0 ? &base->blocks[b++] : NULL;
        pairs[all].head = order >= 0 ? &head->blocks[h++] : NULL;
    }
    if (selection->policy->rename_count)
        join_renamed(selection, pairs, all);

    *count = 0;
    for (size_t i = 0; i < all; i++) {
        const struct block_summary *first = pairs[i].base ? pairs[i].base : pairs[i].head;
        if (first)
            pairs[(*count)++] = (struct block_pair){ pairs[i].base, pairs[i].head,
                                                     policy_ignores(selection->policy,
                                                                    first->thread, first->path) };
    }
    return pairs;
}

struct counter_pair *match_counters(const struct selection *selection, size_t *count)
{
    const struct summary *base = &selection->base.summary;
    const struct summary *head = &selection->head.summary;
    struct counter_pair *pairs = arena_array(selection->arena, struct counter_pair,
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

/* A job that lacks a block spent no time of its own there. It has no total, though, which would
 * read as a block that varies without bound. */
static const double *history_of(const struct selection *selection, struct block_pair pair,
                                enum block_measure measure)
{
    const struct block_summary *first = pair.base ? pair.base : pair.head;
    assert(first);
    const struct block_history *block =
        selection_block_history(selection, (struct block_name){ first->thread, first->path });
    if (measure != BLOCK_SELF_MS || selection->input->block_history_count == 0)
        return block && measure == BLOCK_TOTAL_MS ? block->total_ms : NULL;
    double *ms = values_new(selection);
    for (size_t job = 0; block && job < selection->input->history_count; job++)
        ms[job] = fmax(block->self_ms[job], 0);
    return ms;
}

double *block_values(const struct selection *selection, struct block_pair pair,
                     enum block_measure measure)
{
    double *values = values_of(selection, pair.base ? pair.base->values[measure] : NULL,
                               pair.head ? pair.head->values[measure] : NULL,
                               history_of(selection, pair, measure));
    if ((selection->is_filtered || selection->discounts_delays) && measure <= BLOCK_SELF_MS) {
        block_times_counted(&selection->base, pair.base, measure, values);
        block_times_counted(&selection->head, pair.head, measure, values + selection->base.count);
    }
    return values;
}

const struct cell *block_pair_cells(const struct selection *selection, struct arena *arena,
                                    struct block_pair pair, size_t index, size_t *count)
{
    const struct block_summary *own = index < selection->base.count ? pair.base : pair.head;
    const struct block *raw =
        own ? run_find_block(values_run(selection, index), own->thread, own->path) : NULL;
    *count = 0;
    return raw ? block_cells(arena, raw, count) : NULL;
}

double *frame_values(const struct selection *selection)
{
    double *values = values_of_figure(selection, FIGURE(mean_ms));
    for (size_t i = 0, at = 0; i < selection->base.count + selection->head.count; at = ++i) {
        const struct selected_side *side = values_side(selection, &at);
        const struct run *run = &side->runs[at];
        if (selection->discounts_delays)
            values[i] = sample_mean_present(side->counted_ms[at], run->frame_count);
        else if (run->block_count)
            values[i] = run_counted_mean_ms(run, run->frame_ns, side->counted_ms[at]);
        else
            values[i] = side->block_frames[at].mean_ms;
    }
    return values;
}

static bool has_only_means(const struct counter_summary *counter, size_t runs)
{
    return counter && isnan(sample_median(counter->values[COUNTER_PER_FRAME], runs)) &&
           !isnan(sample_median(counter->values[COUNTER_MEAN], runs));
}

double *counter_values(const struct selection *selection, struct counter_pair pair)
{
    size_t base_runs = selection->base.count, head_runs = selection->head.count;
    enum counter_measure measure =
        has_only_means(pair.base, base_runs) || has_only_means(pair.head, head_runs)
            ? COUNTER_MEAN
            : COUNTER_PER_FRAME;
    return values_of(selection, pair.base ? pair.base->values[measure] : NULL,
                     pair.head ? pair.head->values[measure] : NULL, NULL);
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

const struct block_summary *block_pair_named(struct block_pair pair)
{
    return pair.head ? pair.head : pair.base;
}

const char *counter_pair_name(struct counter_pair pair)
{
    assert(pair.head || pair.base);
    return pair.head ? pair.head->name : pair.base->name;
}
