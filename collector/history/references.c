#include "collector/history/references.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

#define HOPS_GROWTH 8

struct loading {
    struct store *store;
    struct ratio_tree *tree;
    struct table revisions;
    struct ratio_node **by_revision;
};

static struct ratio_node *node_of(const struct loading *loading, const char *revision)
{
    size_t number;
    return loading->by_revision &&
                   table_find(&loading->revisions, revision, strlen(revision), &number)
               ? loading->by_revision[number]
               : NULL;
}

static void name_node(struct loading *loading, const char *revision, struct ratio_node *node)
{
    size_t count = loading->revisions.count;
    if (table_intern(loading->store->arena, &loading->revisions, revision, strlen(revision)) ==
        count)
        *arena_push(loading->store->arena, loading->by_revision, count) = node;
}

static struct ratio_node *add_node(struct loading *loading, struct ratio_node node)
{
    struct arena *arena = loading->store->arena;
    struct ratio_tree *tree = loading->tree;
    node.number = tree->count;
    return *arena_push(arena, tree->nodes, tree->count) = arena_copy(arena, &node, sizeof node);
}

/* The references that have no node yet. */
static struct words open_references(const struct loading *loading)
{
    struct arena *arena = loading->store->arena;
    struct words open = { 0 };
    struct table seen = { 0 };
    for (size_t i = 0; i < loading->tree->count; i++) {
        const char *revision = loading->tree->nodes[i]->stored.reference;
        if (revision && !node_of(loading, revision) &&
            table_intern(arena, &seen, revision, strlen(revision)) == open.count)
            words_add(arena, &open, revision);
    }
    return open;
}

static void close_references(struct loading *loading, struct words open)
{
    for (size_t i = 0; i < open.count; i++)
        if (!node_of(loading, open.items[i]))
            name_node(loading, open.items[i], add_node(loading, (struct ratio_node){ 0 }));
}

/* A reference may be a point of `line` that has only solo times. */
static bool add_references(struct loading *loading, struct line line, struct line found,
                           struct error *err)
{
    struct stored_adjustment *stored = NULL;
    if (!store_line_adjustments(loading->store, found, &stored, err))
        return false;
    struct table own = line_numbers(loading->store->arena, line);
    for (size_t i = 0, number; i < found.count; i++) {
        const struct measurement *at = found.points[i];
        if (table_find(&own, &at->submission, sizeof at->submission, &number))
            name_node(loading, at->revision, loading->tree->nodes[number]);
        else if (!node_of(loading, at->revision))
            name_node(loading, at->revision,
                      add_node(loading, (struct ratio_node){ at, .stored = stored[i] }));
    }
    return true;
}

/* Its reference has its cost, unless references go round in a circle. */
static void set_cost(struct ratio_node *node)
{
    if (node->reference && !node->reference->root)
        node->reference = NULL;
    const struct ratio_node *reference = node->reference;
    node->root = reference ? reference->root : node;
    node->hops = reference ? reference->hops + 1 : 0;
    node->cost = reference ? reference->cost * ratio_of(node->stored.percent.change) : 1;
}

static void link_nodes(const struct loading *loading)
{
    const struct ratio_tree *tree = loading->tree;
    struct ratio_node **chain =
        arena_array(loading->store->arena, struct ratio_node *, tree->count);
    bool *seen = arena_array(loading->store->arena, bool, tree->count);
    for (size_t i = 0; i < tree->count; i++) {
        size_t length = 0;
        for (struct ratio_node *node = tree->nodes[i]; node && !seen[node->number];
             node = node->reference) {
            seen[node->number] = true;
            chain[length++] = node;
            if (node->stored.reference)
                node->reference = node_of(loading, node->stored.reference);
        }
        while (length > 0)
            set_cost(chain[--length]);
    }
}

/* References lead back in history. So once the only one left is that of a commit before the line,
 * nothing behind it can connect any more points. */
static bool is_past_line(const struct ratio_tree *tree, struct line line, struct words open)
{
    for (size_t i = line.count; open.count == 1 && i < tree->count; i++) {
        const struct ratio_node *node = tree->nodes[i];
        if (text_equal(node->stored.reference, open.items[0]) && node->at->place > 0 &&
            node->at->place < line.points[0]->place)
            return true;
    }
    return false;
}

bool ratio_tree_load(struct store *store, int64_t track, struct line line, bool to_roots,
                     struct ratio_tree *tree, struct error *err)
{
    struct loading loading = { store, .tree = tree };
    struct stored_adjustment *stored = NULL;
    *tree = (struct ratio_tree){ 0 };
    if (!store_line_adjustments(store, line, &stored, err))
        return false;
    for (size_t i = 0; i < line.count; i++) {
        struct ratio_node *node =
            add_node(&loading, (struct ratio_node){ line.points[i], .stored = stored[i] });
        if (stored[i].adjusted)
            name_node(&loading, line.points[i]->revision, node);
    }

    struct words open = open_references(&loading);
    for (size_t hops = 1; open.count > 0 && (to_roots || !is_past_line(tree, line, open));
         hops *= HOPS_GROWTH) {
        struct line found;
        if (!store_references_find(store, track, open, hops, &found, err) ||
            !add_references(&loading, line, found, err))
            return false;
        close_references(&loading, open);
        open = open_references(&loading);
    }
    close_references(&loading, open);
    link_nodes(&loading);
    return true;
}

struct interval ratio_between(const struct ratio_node *base, const struct ratio_node *head)
{
    double ratio = head->cost / base->cost, squares = 0;
    while (base != head) {
        const struct ratio_node **further = base->hops > head->hops ? &base : &head;
        struct interval percent = (*further)->stored.percent;
        squares += pow(log(ratio_of(percent.high) / ratio_of(percent.low)) / 2, 2);
        *further = (*further)->reference;
    }
    double margin = exp(sqrt(squares));
    return (struct interval){ 100 * (ratio - 1), 100 * (ratio / margin - 1),
                              100 * (ratio * margin - 1) };
}
