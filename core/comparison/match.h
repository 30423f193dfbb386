/* Matches the blocks and counters of one side with the other's. */
#ifndef CORE_COMPARISON_MATCH_H
#define CORE_COMPARISON_MATCH_H

#include "core/comparison/analysis.h"

/* A side that lacks the block or counter is NULL. */
struct block_pair {
    const struct block_summary *base, *head;
};

struct counter_pair {
    const struct counter_summary *base, *head;
};

/* Ignored blocks are left out. */
struct block_pair *match_blocks(const struct analysis *analysis, size_t *count);
struct counter_pair *match_counters(const struct analysis *analysis, size_t *count);

/* Head's, if it has one. */
const struct block_summary *block_pair_named(struct block_pair pair);
const char *counter_pair_name(struct counter_pair pair);

/* A block's measure in each run; NULL for no block. Times are over the same frames as the frame's
 * own mean.
 */
const double *block_values(const struct analysis *analysis, struct arena *arena,
                           const struct analysed_side *side, const struct block_summary *block,
                           enum block_measure measure);

/* One value per run, with zero for the runs that lack it. NULL values give all zeros. */
double *values_or_zero(struct arena *arena, const double *values, size_t count);

#endif
