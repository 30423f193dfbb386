/* Which side's framegate.yml decides what, when two revisions are compared. */
#ifndef RUNNER_CONFIG_GATE_H
#define RUNNER_CONFIG_GATE_H

#include "runner/config/config.h"

/* The config by which a side is built and measured when `gate` judges. For a pull request the gate
 * is the base's file, and the side is the head's.
 *
 * All that could weaken a verdict is the gate's: the benchmarks with their commands and rules, the
 * list of variants, and the job's settings. The side says only how each of those variants is built
 * and where the result lies, and one that it does not know is built the gate's way. One that
 * the gate has renamed keeps the side's name for it, and the gate's place in the list. `fetch` is
 * the side's too, since it is needed before the gate can be read. */
struct config config_under_gate(struct arena *arena, const struct config *gate,
                                const struct config *side);

/* The gate with head's renames after its own. They apply only where the old block is gone, so they
 * keep a rule armed, and cannot take it off a block. */
struct config config_with_renames_of(struct arena *arena, const struct config *gate,
                                     const struct config *head);

/* How head's file differs from base's, a sentence each, and whether that takes effect only after
 * the merge. Empty if they mean the same; past twenty, the rest are counted. */
struct words config_changes(struct arena *arena, const struct config *base,
                            const struct config *head);

#endif
