/* In lockstep, the last frame of a turn drains the GPU and the first
 * ones refill pipelines and caches, so their times are not the program's. The ends move from pair
 * to pair, so other pairs measure those frames. */
#ifndef CORE_RUN_TURNS_H
#define CORE_RUN_TURNS_H

#include "core/run/run.h"

/* A run needs this many turns to show what their ends disturb. */
#define FEWEST_TURNS 3

/* The first frame that begins a turn after a switch. */
size_t turns_first_switch(const struct run *run);

/* How many frames at the start of a turn the switch disturbs, in one side's runs. */
size_t turns_refill_frames(const struct run *runs, size_t count);

/* Whether the frame lies clear of the ends of turns. All do in a run that took none. */
bool turns_spare_frame(const struct run *run, size_t refill, size_t frame);

#endif
