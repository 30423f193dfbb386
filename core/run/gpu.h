/* The roles that stand for a GPU's queues. A frame in which such a role has no block at all could
 * not be timed, which is not a time of zero. */
#ifndef CORE_RUN_GPU_H
#define CORE_RUN_GPU_H

#include "core/run/run.h"

/* The first queue. Others are such as "gpu.compute". */
#define GPU_ROLE "gpu"

/* All that a queue did in a frame, if it was observed. */
#define GPU_FRAME_BLOCK "frame"

bool role_is_gpu(const char *role);

/* For each frame of the run, whether that role was timed in it; NULL unless the role is a GPU's. */
const bool *run_timed_frames(struct arena *arena, const struct run *run, const char *role);

/* How many frames a block's figures are means over: those that count, and were timed. `timed` may
 * be NULL. */
size_t frames_counted_and_timed(const struct run *run, const double *counted_ms, const bool *timed);

#endif
