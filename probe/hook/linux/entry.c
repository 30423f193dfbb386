/* Where the probe and the preloaded library call the hook. */
#include "probe/hook/cuda/context.h"
#include "probe/hook/gl/context.h"
#include "probe/hook/linux/imports.h"
#include "probe/hook/linux/wrappers.h"
#include "probe/hook/preload.h"
#include "probe/hook/queue_list.h"
#include "probe/hook/vulkan/device.h"

static void collect(enum queue_wait wait)
{
    gl_end_frame(wait);
    queue_list_end_frame(wait);
    cuda_end_frame(wait);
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
    observer_start(collect, label);
}

/* What a library looks up for itself, in the middle of a call, must be the real function. */
static bool wraps(const char *name)
{
    return !observer_is_inside() && wrappers_cover(name);
}

EXPORTED const struct interceptor framegate_interceptor = { imports_redirect, wraps,
                                                            wrappers_wrap };
