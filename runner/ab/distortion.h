/* Whether a program behaved in lockstep as it does alone. One that reads the wall clock sees the
 * time it spent parked, and then does other work than it would for its users. */
#ifndef RUNNER_AB_DISTORTION_H
#define RUNNER_AB_DISTORTION_H

#include "core/run/run.h"

/* On a shared machine the same program takes twice as long from one moment to the next. So a
 * distortion is believed only when this many pairs show it, with solo runs in between. */
#define DISTORTED_PAIRS 3

/* A sign that sets a run of every lockstep pair apart from all solo runs of its side, as a sentence
 * without its full stop; or NULL. Both arguments have each side's runs. `warmup` is the policy's.
 */
const char *distortion_of_pairs(struct arena *arena, struct run *const lockstep[SIDE_COUNT],
                                size_t pairs, struct run *const solo[SIDE_COUNT], size_t solo_count,
                                size_t warmup);

/* Whether the program waits for something alone that it hardly waits for in lockstep, such as a GPU
 * whose queue takes longer than a turn to fill. */
bool distortion_ends_waiting(const struct run *lockstep, const struct run *solo);

#endif
