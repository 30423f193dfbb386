/* What the GPU adapters share: the blocks of the frames whose timestamps are still on their way.
 * Include the adapter for your API, not this. Everything here may change.
 *
 * Each block has two queries, numbered from 0 to FG_GPU_QUERIES_. When the GPU is so far behind
 * that no frame is free, or a frame has too many blocks, it goes untimed; nothing ever waits for a
 * result. The counter gpu_blocks_dropped has the blocks that got no time.
 */
#ifndef FRAMEGATE_GPU_H
#define FRAMEGATE_GPU_H

#ifndef FRAMEGATE_H /* compat/direct3d.c has included it, with no search path */
#include "framegate.h"
#endif

#ifdef FRAMEGATE_DISABLE
#define FG_GPU_ENABLED_ false
#else
#define FG_GPU_ENABLED_ true
#endif

enum {
    FG_GPU_FRAMES_ = 8,
    FG_GPU_BLOCKS_ = 1024, /* a frame */
    FG_GPU_FRAME_QUERIES_ = 2 * FG_GPU_BLOCKS_,
    FG_GPU_QUERIES_ = FG_GPU_FRAMES_ * FG_GPU_FRAME_QUERIES_,
    FG_GPU_UNTIMED_ = -1
};

struct fg_gpu_frame_ {
    fg_moment issued;
    fg_gpu_block blocks[FG_GPU_BLOCKS_];
    int count;
};

struct fg_gpu_ {
    struct fg_gpu_frame_ frames[FG_GPU_FRAMES_];
    unsigned filling, oldest; /* they count on, and are taken modulo FG_GPU_FRAMES_ */
    int open[FG_GPU_BLOCKS_];
    unsigned depth, untimed_depth;
};

static inline void fg_gpu_count_dropped_(size_t blocks)
{
    if (blocks > 0)
        fg_counter("gpu_blocks_dropped", (double)blocks);
}

/* The frame is untimed until a submission answers this one. `role` may be NULL. */
static inline void fg_gpu_await_(fg_moment issued, const char *role)
{
    const fg_gpu_block entry = { role, 0, 0, FG_GPU_AWAITED };
    fg_gpu_submit(issued, &entry, 1);
}

/* The time since `origin`, also if the counter has wrapped between the two. */
static inline int64_t fg_gpu_ns_(uint64_t ticks, uint64_t origin, double ns_per_tick)
{
    return (int64_t)((double)(int64_t)(ticks - origin) * ns_per_tick);
}

static inline int fg_gpu_first_query_(unsigned frame)
{
    return (int)(frame % FG_GPU_FRAMES_) * FG_GPU_FRAME_QUERIES_;
}

/* These two return the query to write a timestamp to, or FG_GPU_UNTIMED_. */
static inline int fg_gpu_begin_(struct fg_gpu_ *gpu, const char *name)
{
    struct fg_gpu_frame_ *frame = &gpu->frames[gpu->filling % FG_GPU_FRAMES_];
    bool is_full = gpu->filling - gpu->oldest == FG_GPU_FRAMES_ || frame->count == FG_GPU_BLOCKS_;
    if (!FG_GPU_ENABLED_ || is_full || gpu->untimed_depth > 0) {
        fg_gpu_count_dropped_(1);
        if (gpu->untimed_depth++ == 0)
            fg_gpu_await_(fg_now(), NULL);
        return FG_GPU_UNTIMED_;
    }
    if (frame->count == 0) {
        frame->issued = fg_now();
        fg_gpu_await_(frame->issued, NULL);
    }
    frame->blocks[frame->count].name = name;
    frame->blocks[frame->count].depth = gpu->depth;
    gpu->open[gpu->depth++] = frame->count;
    return fg_gpu_first_query_(gpu->filling) + 2 * frame->count++;
}

static inline int fg_gpu_end_(struct fg_gpu_ *gpu)
{
    if (gpu->untimed_depth > 0)
        gpu->untimed_depth--;
    else if (gpu->depth > 0)
        return fg_gpu_first_query_(gpu->filling) + 2 * gpu->open[--gpu->depth] + 1;
    return FG_GPU_UNTIMED_;
}

static inline bool fg_gpu_in_block_(const struct fg_gpu_ *gpu)
{
    return gpu->depth + gpu->untimed_depth > 0;
}

/* Ends the frame being filled. Its blocks must have ended. */
static inline void fg_gpu_close_frame_(struct fg_gpu_ *gpu)
{
    gpu->untimed_depth = 0;
    if (gpu->filling - gpu->oldest < FG_GPU_FRAMES_ &&
        gpu->frames[gpu->filling % FG_GPU_FRAMES_].count > 0)
        gpu->filling++;
}

/* The oldest frame that awaits its times, or NULL. */
static inline struct fg_gpu_frame_ *fg_gpu_awaited_(struct fg_gpu_ *gpu)
{
    return gpu->oldest == gpu->filling ? NULL : &gpu->frames[gpu->oldest % FG_GPU_FRAMES_];
}

/* Frees that frame. `ticks` holds its queries' results, or is NULL if they are of no use. */
static inline void fg_gpu_retire_(struct fg_gpu_ *gpu, const uint64_t *ticks, double ns_per_tick)
{
    struct fg_gpu_frame_ *frame = &gpu->frames[gpu->oldest++ % FG_GPU_FRAMES_];
    for (size_t i = 0; ticks && i < (size_t)frame->count; i++) {
        frame->blocks[i].begin_ns = fg_gpu_ns_(ticks[2 * i], ticks[0], ns_per_tick);
        frame->blocks[i].end_ns = fg_gpu_ns_(ticks[2 * i + 1], ticks[0], ns_per_tick);
    }
    if (ticks)
        fg_gpu_submit(frame->issued, frame->blocks, (size_t)frame->count);
    else
        fg_gpu_count_dropped_((size_t)frame->count);
    frame->count = 0;
}

#endif
