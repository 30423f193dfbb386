/* Blocks' times over the frames that count, and without the machine's delays where those are
 * discounted. Private to core/comparison. */
#ifndef CORE_COMPARISON_BLOCK_TIMES_H
#define CORE_COMPARISON_BLOCK_TIMES_H

#include "core/comparison/selection.h"

/* Sets the side's `removals`. */
void block_times_plan_removals(struct arena *arena, struct selected_side *side);

/* Sets its `gpus`. */
void block_times_find_timed(struct arena *arena, struct selected_side *side);

/* Sets the block's mean time in each run that has its cells. The block may be NULL. */
void block_times_counted(const struct selected_side *side, const struct block_summary *block,
                         enum block_measure measure, double *times_ms);

#endif
