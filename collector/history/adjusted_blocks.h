/* A block's adjusted times. Its cost goes down the tree of ratios as the frame's does, and is
 * brought to the same level. */
#ifndef COLLECTOR_HISTORY_ADJUSTED_BLOCKS_H
#define COLLECTOR_HISTORY_ADJUSTED_BLOCKS_H

#include "collector/history/adjusted.h"

/* What has to be read of a block, and the order in which it is worked out. */
struct block_plan {
    const struct adjusted_line *adjusted;
    struct line all;   /* the line's points, and then the submissions that they rest on */
    struct line roots; /* those among them whose solo times are needed */
    struct planned_node *order;
    size_t order_count;
};

/* The line was loaded `with_blocks`. */
MUST_USE bool block_plan_make(struct store *store, int64_t track,
                              const struct adjusted_line *adjusted, struct block_plan *plan,
                              struct error *err);

/* Both arrays follow `all`. On entry, `times` has the block's solo times at the roots, and `shares`
 * what READING_SELF_SHARE or READING_TOTAL_SHARE gives. */
void block_plan_apply(const struct block_plan *plan, const struct spread *shares,
                      struct spread *times);

#endif
