/* Bounds and times the work of a CUDA context, on all of its streams.
 *
 * As in GL, a batch starts at a launch, and stops where the program waits or ends a frame. The GPU
 * starts each launch at once, so a batch has a time only if the GPU is still at work when it stops.
 * So one also stops at once after a launch that the program paused after in the frame before.
 * Recording an event for the whole context, or asking about one, would ruin a graph capture, so
 * nothing is done while any stream captures. */
#ifndef PROBE_HOOK_CUDA_CONTEXT_H
#define PROBE_HOOK_CUDA_CONTEXT_H

#include "probe/hook/queue.h"

void cuda_before_launch(void);
void cuda_after_launch(void);
void cuda_stop_batch(void);

/* Before a capture begins, and after it has ended or failed to begin. */
void cuda_count_capture(int change);

/* Before any context is destroyed or reset, which takes our events with it. */
void cuda_before_context_ends(void);

/* A NULL name ends a label. */
void cuda_label(const void *stream, const char *name);

void cuda_end_frame(enum queue_wait wait);

#endif
