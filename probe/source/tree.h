/* A thread's tree of blocks. */
#ifndef PROBE_SOURCE_TREE_H
#define PROBE_SOURCE_TREE_H

#include "symbols.h"

/* The edge, or the empty slot where it belongs. Counters have edges from no node. */
HOT struct edge *edge_slot(const struct thread *thread, const struct node *from,
                           const struct symbol *label)
{
    size_t index = (size_t)((((uintptr_t)from + label->hash) * HASH_MULTIPLIER) >> 40);
    for (;; index++) {
        struct edge *edge = &thread->edges[index & thread->edge_mask];
        if ((edge->label == label && edge->from == from) || !edge->to)
            return edge;
    }
}

/* Keeps the table at most a quarter full, so that a lookup seldom takes a second step. */
static bool edges_make_room(struct thread *thread)
{
    struct edge *old = thread->edges;
    size_t old_capacity = old ? thread->edge_mask + 1 : 0;
    if (thread->edge_count < old_capacity / 4)
        return true;
    size_t capacity = old ? 2 * old_capacity : 64;
    struct edge *edges =
        thread->edge_count < MAX_EDGES ? (struct edge *)memory_new(capacity * sizeof *edges) : NULL;
    if (!edges)
        return false;
    thread->edges = edges;
    thread->edge_mask = capacity - 1;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].to)
            *edge_slot(thread, old[i].from, old[i].label) = old[i];
    }
    memory_free(old);
    return true;
}

static struct node *edge_add(struct thread *thread, const struct node *from,
                             const struct symbol *label, struct node *to)
{
    if (edges_make_room(thread)) {
        const struct edge edge = { from, label, to };
        *edge_slot(thread, from, label) = edge;
        thread->edge_count++;
    }
    return to;
}

static struct node *node_add(struct thread *thread, struct node *parent, const struct symbol *label,
                             const struct symbol *symbol)
{
    bool possible = symbol && edges_make_room(thread);
    struct node *node = possible ? (struct node *)memory_new(sizeof *node) : NULL;
    if (!node)
        return NULL;
    node->symbol = symbol;
    node->path_id = parent ? symbol->id : 0;
    node->label = label;
    node->parent = parent;
    node->is_marker = strcmp(label->text, probe.marker) == 0;
    node->next_allocated = thread->allocated;
    thread->allocated = node;
    return edge_add(thread, parent, label, node);
}

/* A label that is already on the path is recursion, and leads back to its node. */
COLD struct node *block_resolve(struct thread *thread, const struct symbol *label)
{
    struct node *parent = thread->current;
    if (parent == &thread->overflow || label == thread->overflow.label)
        return &thread->overflow;
    size_t depth = 1;
    for (struct node *node = parent; node != &thread->root; node = node->parent, depth++) {
        if (node->label == label)
            return edge_add(thread, parent, label, node);
    }

    bool too_deep = depth > MAX_PATH_DEPTH;
    const struct symbol *path = too_deep ? NULL : intern(SYMBOL_PATH, parent->symbol, label, 0, "");
    struct node *node = node_add(thread, parent, label, path);
    if (node)
        return node;
    report(too_deep ? PROBLEM_TOO_DEEP : PROBLEM_TOO_MANY_BLOCKS, label);
    return &thread->overflow;
}

HOT struct node *block_of(struct thread *thread, const struct symbol *label)
{
    struct node *node = edge_slot(thread, thread->current, label)->to;
    return node ? node : block_resolve(thread, label);
}

HOT void node_touch(struct thread *thread, struct node *node)
{
    if (node->touched)
        return;
    node->touched = true;
    node->next_touched = thread->touched;
    thread->touched = node;
}

#endif
