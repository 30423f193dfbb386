/* Which of a run's frames count. In lockstep, the last frame of a turn drains the GPU and the first
 * ones refill pipelines and caches, so their times are not the program's. The ends move from pair
 * to pair, so other pairs measure those frames. */
#ifndef CORE_RUN_TURNS_H
#define CORE_RUN_TURNS_H

#include "core/run/run.h"

/* A run needs this many turns to show what their ends disturb. */
#define FEWEST_TURNS 3

struct frame_range {
    size_t warmup, end; /* `end` may lie beyond a run's */
    size_t refill;      /* the frames at the start of a turn that are left out */
};

/* How many frames at the start of a turn the switch disturbs, in one side's runs. */
size_t turns_refill_frames(const struct run *runs, size_t count);

/* Whether the frame lies clear of the ends of turns. All do in a run that took none. */
bool turns_spare_frame(struct turn_plan turns, size_t refill, size_t frame);

/* The time of each frame in ms, and NaN for those that do not count. If the range holds nothing but
 * ends of turns, they count. */
double *run_counted_ms(struct arena *arena, const struct run *run, struct frame_range range);

#endif
