/* How the probe works with the runner's hook, which observes the GPU from outside the program's
 * code. The two may come from different releases, so any change here needs a new OBSERVER name. */
#ifndef PROBE_SOURCE_OBSERVER_H
#define PROBE_SOURCE_OBSERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The hook exports one struct observer under this name. */
#define OBSERVER framegate_observer_1
#define OBSERVER_NAME "framegate_observer_1"
#define OBSERVER_LIBRARY "libframegate-hook.dll" /* on Windows, where a name needs its library */

/* The name that the hook gives the frames that it finds. */
#define HOOK_MARKER "(hook)"

/* compat/framegate_calls.h gives these numbers too. */
enum gpu_api {
    GPU_API_NONE,
    GPU_API_GL,
    GPU_API_VULKAN,
    GPU_API_CUDA,
    GPU_API_DIRECT3D,
};

/* A label's text, which lasts for ever. */
struct gpu_name {
    const char *text;
    const void *volatile known; /* what the probe made of it the first time */
};

/* Only the time from GPU_STARTS to GPU_STOPS counts. A label may stay open over any number of
 * stops, and of frames. */
enum gpu_mark_kind {
    GPU_STARTS,
    GPU_STOPS,
    GPU_LABEL_BEGINS,
    GPU_LABEL_ENDS,
};

struct gpu_mark {
    enum gpu_mark_kind kind;
    uint32_t stamp; /* the hook's own: which timestamp gives `ns` */
    struct gpu_name *name;
    int64_t ns; /* on the GPU's clock; one that goes back counts as the one before */
};

/* A point in the recording. */
struct moment {
    uint64_t frame;
    int64_t ticks;
};

/* What the probe keeps for one of the GPU's queues. One thread at a time may use it. */
struct gpu_lane;

/* Where a thread last asked whether the GPU had finished. Zeroed, it has not. */
struct poll {
    const void *block;
    uint64_t frame;
    int64_t outer_ticks;
};

/* The probe that records. */
struct recorder {
    struct moment (*now)(void);
    bool (*program_times_gpu)(void); /* by itself, and has yet to say on which queues */
    void (*name_gpu)(const char *name, const char *driver);
    void (*note_gpu_memory)(uint64_t peak_bytes);

    /* Inside a wait block. If the thread `was_idle` since `last`, the block gets the time that the
     * one around it has had since. */
    void (*note_poll)(struct poll *last, bool was_idle);

    struct gpu_lane *(*lane_new)(const char *role); /* NULL if that failed */
    void (*lane_free)(struct gpu_lane *lane);

    /* Adds finished work to the frame in which it was issued. Work that could not be timed leaves
     * that frame without any time. */
    void (*lane_add)(struct gpu_lane *lane, struct moment issued, const struct gpu_mark *marks,
                     size_t count, bool timed);

    /* The frames before this one will get no more work. */
    void (*lane_advance)(struct gpu_lane *lane, uint64_t frame);
};

/* The last three are NULL until the program has loaded a library for the GPU. `frame_ending` is
 * set last. */
struct observer {
    const struct recorder *volatile recorder; /* set by the probe when it starts */
    bool finds_frames; /* set by the hook before it starts a probe of its own */

    void (*libraries_changed)(void);            /* NULL unless the hook was preloaded */
    void (*volatile frame_ending)(bool drains); /* before each mark, on its thread */
    void (*finish_work)(void); /* off the clock, before a turn or the process ends */
    void (*label)(int api, const void *where, const char *name); /* NULL ends one */
};

#endif
