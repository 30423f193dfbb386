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

struct block_pair *match_blocks(const struct trial *trial, size_t *count);
struct counter_pair *match_counters(const struct trial *trial, size_t *count);

/* Head's, if it has one. */
const struct block_summary *block_pair_named(struct block_pair pair);
const char *counter_pair_name(struct counter_pair pair);

/* One value per run, with zero for the runs that lack it. NULL values give all zeros. */
double *values_or_zero(struct arena *arena, const double *values, size_t count);

#endif
