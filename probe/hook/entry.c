/* Where the probe and the preloaded library call the hook. */
#include "probe/hook/cuda/context.h"
#include "probe/hook/gl/context.h"
#include "probe/hook/imports.h"
#include "probe/hook/preload.h"
#include "probe/hook/vulkan/device.h"
#include "probe/hook/wrappers.h"

extern EXPORTED struct observer OBSERVER;

static void collect(enum queue_wait wait)
{
    gl_end_frame(wait);
    vulkan_end_frame(wait);
    cuda_end_frame(wait);
    observer_report();
}

static void frame_ending(bool drains)
{
    collect(drains ? WAIT_FOR_FRAMES : WAIT_FOR_ROOM);
}

static void finish_work(void)
{
    collect(WAIT_FOR_ALL);
}

static void label(int api, const void *where, const char *name)
{
    if (api == GPU_API_GL)
        gl_label(name, -1);
    else if (api == GPU_API_VULKAN)
        vulkan_label(where, name);
    else if (api == GPU_API_CUDA)
        cuda_label(where, name);
}

__attribute__((constructor)) static void start(void)
{
    OBSERVER.label = label;
    OBSERVER.finish_work = finish_work;
    __atomic_store_n(&OBSERVER.frame_ending, frame_ending, __ATOMIC_RELEASE);
}

/* What a library looks up for itself, in the middle of a call, must be the real function. */
static bool wraps(const char *name)
{
    return !observer_is_inside() && wrappers_cover(name);
}

EXPORTED const struct interceptor framegate_interceptor = { imports_redirect, wraps,
                                                            wrappers_wrap };
