/* Matches the blocks and counters of one side with the other's. */
#ifndef CORE_COMPARISON_MATCH_H
#define CORE_COMPARISON_MATCH_H

#include "core/comparison/metric.h"

/* A side that lacks the block or counter is NULL. */
struct block_pair {
    const struct block_summary *base, *head; /* their paths differ if the block was renamed */
    bool ignored;                            /* under its name in base, if it has one */
};

struct counter_pair {
    const struct counter_summary *base, *head;
};

/* A rename applies only between a block that one side lacks and one that the other lacks. */
struct block_pair *match_blocks(const struct selection *selection, size_t *count);
struct counter_pair *match_counters(const struct selection *selection, size_t *count);

/* Head's, if it has one. */
const struct block_summary *block_pair_named(struct block_pair pair);
const char *counter_pair_name(struct counter_pair pair);

/* The values of a block's measure, over the frames that count; zero where a run lacks the block. */
double *block_values(const struct selection *selection, struct block_pair pair,
                     enum block_measure measure);

/* The block's cells in one run; none if the run lacks it, or is an outline. */
const struct cell *block_pair_cells(const struct selection *selection, struct arena *arena,
                                    struct block_pair pair, size_t index, size_t *count);

/* The frame's time over those same frames. */
double *frame_values(const struct selection *selection);

/* A counter's amount per frame; zero where it has no reading. */
double *counter_values(const struct selection *selection, struct counter_pair pair);

/* Whether some of the measured frames have no reading, as with a counter of rare events. */
bool counter_is_sparse(const struct counter_summary *counter, size_t runs);

#endif
