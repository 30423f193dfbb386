/* Settles in which frames each GPU queue was timed, and leaves it cells in just those.
 *
 * Also makes the block "frame" of each queue that the hook timed. Its total is all that the queue
 * did in a frame, and its own time is the part that lies in no other block. */
#ifndef RUNNER_IMPORT_RAW_GPU_H
#define RUNNER_IMPORT_RAW_GPU_H

#include "core/run/builder.h"
#include "runner/import/raw_reader.h"

/* Zeroed but for its arena, it is empty. */
struct raw_gpu {
    struct arena *arena;
    struct gpu_role *roles;
    size_t role_count;
    struct gpu_block *blocks;
    size_t block_count;
};

/* Every event goes through it. */
void raw_gpu_take(struct raw_gpu *gpu, const struct raw_event *event);

/* It may add notes to the run, in `arena`. */
MUST_USE bool raw_gpu_finish(struct raw_gpu *gpu, struct builder *builder, size_t frame_count,
                             struct arena *arena, struct run *run, struct error *err);

#endif
