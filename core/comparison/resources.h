/* What each thread and the GPU do in a frame. Every array holds values, as metric.h describes them,
 * in ms a frame. Private to core/comparison. */
#ifndef CORE_COMPARISON_RESOURCES_H
#define CORE_COMPARISON_RESOURCES_H

#include "core/comparison/match.h"

/* A resource that works for this share of the frame is what limits it. */
#define FILLING_SHARE 0.9

/* How long one thread of a role works. */
struct resource {
    const char *thread;
    const double *ms;
};

/* Another resource may be the busiest in each scene. Equal parts of a run stand for its scenes, and
 * these are what the busiest in each adds to the run's mean. */
#define SCENES 16
struct scenes {
    double ms[SCENES];
};

/* All but the frame's thread. */
struct other_resources {
    struct resource *items;
    size_t count;
    double *sum, *on_cpu;      /* the second is without the GPU */
    double *busiest, *running; /* the second is less any time off the CPU */
    struct scenes *scenes;     /* of each run; zero against a stored baseline */
    double running_ms, gpu_ms; /* in base */
};

struct thread_frames {
    double *marked, *in_blocks, *cpu;
};

struct resources {
    const struct selection *selection;
    const struct block_pair *pairs; /* those of the frame's thread come first */
    size_t pair_count, main_count;
    const double **self_ms; /* of each of those first ones */

    /* The frame's thread: its wait blocks, its other blocks, and its CPU time, which is NaN if
     * unknown and may be an upper bound. */
    const double *frame, *marked, *in_blocks, *main_cpu;
    double largest_ms;      /* of the ordinary blocks, in base */
    double new_ms, gone_ms; /* in the ordinary blocks that only head has, and only base */
    bool lacks_wait;        /* head has no wait block in place of one of base's */
    bool renames_wait;      /* head has one */

    struct other_resources others;
    struct thread_frames *frames; /* of each run, once they have been asked for */
};

struct resources resources_of(const struct selection *selection);

/* `main_ms` is the work of the frame's thread. */
const char *resources_busiest_in_head(const struct resources *resources, const double *main_ms);

/* Adds a resource to one run's scenes. It works for `ms` on average, in the proportions of
 * `frames_ms`, and for no longer than a scene lasts. */
void resources_spread(const struct selection *selection, size_t index, const double *frames_ms,
                      double ms, struct scenes *busiest);

/* The same times of the frame's thread in each frame of one run, and one block's. */
struct thread_frames resources_frames(const struct resources *resources, size_t index);
void resources_add_block_frames(const struct resources *resources, const struct block_pair *pair,
                                size_t index, double *sums_ms);

#endif
