/* Matches the blocks and counters of one side with the other's. */
#ifndef CORE_COMPARISON_MATCH_H
#define CORE_COMPARISON_MATCH_H

#include "core/comparison/analysis.h"

/* A side that lacks the block or counter is NULL. */
struct block_pair {
    const struct block_summary *base, *head; /* their paths differ if the block was renamed */
    bool ignored;                            /* under its name in base, if it has one */
};

struct counter_pair {
    const struct counter_summary *base, *head;
};

/* A rename applies only between a block that one side lacks and one that the other lacks. */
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

/* The frame's time in each run, over those same frames; and what the main thread's blocks leave of
 * it. */
double *frame_values(const struct analysis *analysis, const struct analysed_side *side);
double *outside_values(const struct analysis *analysis, const struct analysed_side *side);

/* A counter's amount per frame in each run of both sides; zero where it has no reading. */
struct counter_amounts {
    const double *base, *head;
};
struct counter_amounts counter_amounts_of(const struct analysis *analysis,
                                          struct counter_pair pair);

/* Whether some of the measured frames have no reading, as with a counter of rare events. */
bool counter_is_sparse(const struct counter_summary *counter, size_t runs);

/* One value per run, with zero for the runs that lack it. NULL values give all zeros. */
double *values_or_zero(struct arena *arena, const double *values, size_t count);

#endif
