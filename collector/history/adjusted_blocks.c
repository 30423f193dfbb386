#include "collector/history/adjusted_blocks.h"

#include <math.h>
#include <stdlib.h>

#define NO_COLUMN SIZE_MAX

struct planned_node {
    const struct ratio_node *node;
    size_t column; /* in `all` */
    size_t source; /* the column of its reference; or, for a root, of its first use as one */
};

struct planning {
    struct arena *arena;
    struct block_plan *plan;
    struct table columns; /* by submission */
};

static size_t column_of(struct planning *planning, const struct measurement *at)
{
    struct line *all = &planning->plan->all;
    size_t column =
        table_intern(planning->arena, &planning->columns, &at->submission, sizeof at->submission);
    if (column == all->count)
        *arena_push(planning->arena, all->points, all->count) = at;
    return column;
}

static size_t plan_node(struct planning *planning, const struct ratio_node *node)
{
    struct block_plan *plan = planning->plan;
    if (!node || !node->at)
        return NO_COLUMN;
    size_t column = column_of(planning, node->at);
    if (column != plan->order_count)
        return column;
    *arena_push(planning->arena, plan->order, plan->order_count) =
        (struct planned_node){ node, column, NO_COLUMN };
    if (!node->reference)
        *arena_push(planning->arena, plan->roots.points, plan->roots.count) = node->at;
    return column;
}

static int references_first(const void *left, const void *right)
{
    const struct planned_node *a = left, *b = right;
    return (a->node->hops > b->node->hops) - (a->node->hops < b->node->hops);
}

bool block_plan_make(struct store *store, int64_t track, const struct adjusted_line *adjusted,
                     struct block_plan *plan, struct error *err)
{
    struct planning planning = { store->arena, .plan = plan };
    *plan = (struct block_plan){ .adjusted = adjusted };
    for (size_t i = 0; i < adjusted->count; i++)
        plan_node(&planning, adjusted->points[i].node);
    for (size_t i = 0; i < plan->order_count; i++) {
        size_t source = plan_node(&planning, plan->order[i].node->reference);
        plan->order[i].source = source;
    }

    struct line uses;
    if (!store_references_first_use(store, track, plan->roots, &uses, err))
        return false;
    for (size_t i = 0, root = 0; i < plan->order_count; i++) {
        const struct ratio_node *node = plan->order[i].node;
        const struct measurement *use = node->reference ? NULL : uses.points[root++];
        if (use && use->submission && node->stored.adjusted)
            plan->order[i].source = column_of(&planning, use);
    }
    if (plan->order)
        qsort(plan->order, plan->order_count, sizeof *plan->order, references_first);
    return true;
}

/* Its share in lockstep is the better figure, since a busy machine does not slow all blocks alike.
 */
static double cost_in_root(double solo_ms, double solo_frame_ms, const struct spread *first_use)
{
    return first_use && first_use->low > 0 ? first_use->low : solo_ms / solo_frame_ms;
}

/* What a block lost is taken as a part of its own cost, and what it gained as a part of the
 * frame's. So one that shrinks stays above zero, and one that was tiny in the reference does not
 * multiply the error of its cost there. */
static double cost_from(double in_reference, double reference_cost, struct spread share)
{
    double head = share.value, base = share.low;
    if (isnan(in_reference) || !(base > 0))
        return head * reference_cost;
    return head < base ? in_reference * head / base : in_reference + (head - base) * reference_cost;
}

void block_plan_apply(const struct block_plan *plan, const struct spread *shares,
                      struct spread *times)
{
    for (size_t i = 0; i < plan->order_count; i++) {
        const struct ratio_node *node = plan->order[i].node;
        size_t column = plan->order[i].column, source = plan->order[i].source;
        bool has_source = source != NO_COLUMN;
        double cost = node->reference ? cost_from(has_source ? times[source].value : NAN,
                                                  node->reference->cost, shares[column])
                                      : cost_in_root(times[column].value, node->stored.solo_ms,
                                                     has_source ? &shares[source] : NULL);
        times[column] = (struct spread){ cost, NAN, NAN };
    }
    for (size_t i = 0; i < plan->adjusted->count; i++)
        times[i].value *= plan->adjusted->points[i].level_ms;
}
