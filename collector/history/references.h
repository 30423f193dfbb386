/* The tree that ratios make: each commit hangs from the reference that it was measured against. */
#ifndef COLLECTOR_HISTORY_REFERENCES_H
#define COLLECTOR_HISTORY_REFERENCES_H

#include "collector/store/adjustments.h"

struct ratio_node {
    const struct measurement *at; /* NULL for a reference that was withdrawn, or not read */
    struct stored_adjustment stored;
    struct ratio_node *reference; /* NULL for a root */
    const struct ratio_node *root;
    size_t number; /* below the tree's `count` */
    size_t hops;   /* to the root */
    double cost;   /* of its frame, where the root's is 1 */
};

struct ratio_tree {
    struct ratio_node **nodes; /* the line's points, and then references from elsewhere */
    size_t count;
};

/* Unless `to_roots`, references are followed only until it is known which points they connect. */
MUST_USE bool ratio_tree_load(struct store *store, int64_t track, struct line line, bool to_roots,
                              struct ratio_tree *tree, struct error *err);

/* Head against base, which have the same root, with the errors of all the ratios between them. */
struct interval ratio_between(const struct ratio_node *base, const struct ratio_node *head);

static inline double ratio_of(double percent)
{
    return 1 + percent / 100;
}

#endif
