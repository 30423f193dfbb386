/* Whether a program behaved in lockstep as it does alone. One that reads the wall clock sees the
 * time it spent parked, and then does other work than it would for its users. */
#ifndef RUNNER_AB_DISTORTION_H
#define RUNNER_AB_DISTORTION_H

#include "core/run/run.h"

/* What sets the lockstep run apart from every one of the same side's solo runs, as a clause about
 * that side; or NULL. Noise can do that once, so ask again with fresh runs before believing it. */
const char *distortion_find(struct arena *arena, const struct run *lockstep, const struct run *solo,
                            size_t solo_count);

/* Whether the program waits for something alone that it does not wait for in lockstep, such as a
 * GPU whose queue takes longer than a turn to fill. */
bool distortion_hides_waiting(const struct run *lockstep, const struct run *solo);

#endif
