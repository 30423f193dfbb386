/* Blocks' times in lockstep, over the frames that nothing disturbed and without the machine's
 * delays where those are discounted. Private to core/comparison. */
#ifndef CORE_COMPARISON_BLOCK_TIMES_H
#define CORE_COMPARISON_BLOCK_TIMES_H

#include "core/comparison/analysis.h"

/* Sets the side's `removals`. */
void block_times_plan_removals(struct arena *arena, struct analysed_side *side);

/* Sets the block's mean time in each run that has its cells. */
void block_times_undisturbed(const struct analysis *analysis, const struct analysed_side *side,
                             const struct block_summary *block, enum block_measure measure,
                             double *times_ms);

#endif
