/* Both sides' stacks as one tree, for a flame graph. */
#include "core/explain/tally.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <math.h>

#define LEAST_SHARE 0.002 /* of all time, in a node that is listed */
#define MAX_NAME_LENGTH 100

struct node {
    struct call_node call;
    double whole_ms;  /* of both sides, with all that it calls */
    size_t listed_as; /* its number in the list, or that of the nearest caller there */
};

struct tree {
    struct arena *arena;
    struct table numbers;
    struct node *nodes;
    size_t count;
};

/* Numbers count from 1. */
static size_t enter(struct tree *tree, size_t parent, const char *name, double ms)
{
    struct buffer key = { 0 };
    buffer_printf(&key, "%zu %s", parent, name);
    size_t index = table_intern(tree->arena, &tree->numbers, key.data, key.size);
    buffer_free(&key);
    if (index == tree->count)
        *arena_push(tree->arena, tree->nodes, tree->count) =
            (struct node){ .call = { parent, .name = name } };
    tree->nodes[index].whole_ms += ms;
    return index + 1;
}

static void add_charge(struct tree *tree, const struct charge *charge,
                       const struct tallied_function *function, double ms)
{
    size_t number = enter(tree, 0, charge->stack->thread, ms), depth = 0;
    while (depth < charge->depth && !charge_place(charge, depth)->is_own)
        depth++; /* past the system's code that starts a thread */
    for (; depth < charge->depth; depth++)
        number = enter(tree, number, place_name(charge_place(charge, depth)), ms);
    number = enter(tree, number, function->name, ms);

    struct call_node *call = &tree->nodes[number - 1].call;
    *(charge->side == SIDE_HEAD ? &call->head_ms : &call->base_ms) += ms;
    call->status = function->status;
}

static size_t count_above(const struct tree *tree, double least_ms)
{
    size_t count = 0;
    for (size_t i = 0; i < tree->count; i++)
        count += tree->nodes[i].whole_ms > least_ms;
    return count;
}

/* A function's change may lie under other callers than these. */
static enum function_status status_here(struct call_node call)
{
    bool agrees = (call.status == FUNCTION_SLOWER) == (call.head_ms > call.base_ms);
    return agrees ? call.status : FUNCTION_UNCLEAR;
}

static void list_nodes(struct tree *tree, double least_ms, struct explanation *explanation)
{
    while (count_above(tree, least_ms) > EXPLANATION_MAX_CALLS)
        least_ms *= 2;
    for (struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        struct call_node call = node->call;
        node->listed_as = call.parent = call.parent ? tree->nodes[call.parent - 1].listed_as : 0;
        if (node->whole_ms > least_ms) {
            call.name = text_head(tree->arena, call.name, MAX_NAME_LENGTH);
            call.status = status_here(call);
            *arena_push(tree->arena, explanation->calls, explanation->call_count) = call;
            node->listed_as = explanation->call_count;
        } else if (call.parent) {
            explanation->calls[call.parent - 1].base_ms += call.base_ms;
            explanation->calls[call.parent - 1].head_ms += call.head_ms;
        }
    }
}

void explain_calls(const struct tally *tally, struct explanation *explanation)
{
    struct tree tree = { .arena = tally->arena };
    double all_ms = 0;
    for (size_t i = 0; i < tally->count; i++) {
        const struct tallied_function *function = &tally->functions[i];
        for (size_t each = 0; each < function->charge_count; each++) {
            const struct charge *charge = &function->charges[each];
            double ms = fabs(charge_change_ms(tally, charge));
            add_charge(&tree, charge, function, ms);
            all_ms += ms;
        }
    }
    if (all_ms > 0)
        list_nodes(&tree, LEAST_SHARE * all_ms, explanation);
}
