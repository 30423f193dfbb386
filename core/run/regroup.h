/* Runs made of another run's frames. Private to core/run. */
#ifndef CORE_RUN_REGROUP_H
#define CORE_RUN_REGROUP_H

#include "core/run/run.h"

/* Adds each frame to the one that `joined` gives for it. That never falls, and has one entry more
 * for the new number of frames; frames that it sends there are dropped. */
void run_join_frames(struct arena *arena, struct run *run, const size_t *joined);

/* Those frames' times, and what describes the run. It borrows from the run. */
struct run run_frames_between(const struct run *run, size_t first, size_t end);

/* Gives such parts their cells and readings, and their blocks all of the run's spans. */
void run_share_series(struct arena *arena, const struct run *run, struct run *parts, size_t count);

#endif
