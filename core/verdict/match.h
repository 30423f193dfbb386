/* Matches the blocks and counters of one side with the other's. */
#ifndef CORE_VERDICT_MATCH_H
#define CORE_VERDICT_MATCH_H

#include "core/verdict/trial.h"

/* A side that lacks the block or counter is NULL. */
struct block_pair {
    const struct block_summary *base, *head;
};

struct counter_pair {
    const struct counter_summary *base, *head;
};

/* Ignored blocks are left out. */
struct block_pair *match_blocks(const struct trial *trial, size_t *count);
struct counter_pair *match_counters(const struct trial *trial, size_t *count);

/* Head's, if it has one. */
const struct block_summary *block_pair_named(struct block_pair pair);
const char *counter_pair_name(struct counter_pair pair);

enum block_time {
    TIME_SELF,
    TIME_TOTAL,
};

/* A block's ms per frame in each run, over the same frames as the frame's own mean. NULL for NULL.
 */
const double *match_times(const struct trial *trial, struct arena *arena, const struct party *party,
                          const struct block_summary *block, enum block_time time);

/* One value per run, with zero for the runs that lack it. NULL values give all zeros. */
double *values_or_zero(struct arena *arena, const double *values, size_t count);

#endif
