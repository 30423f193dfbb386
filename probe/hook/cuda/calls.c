/* What the hook makes of each call to CUDA's driver. The runtime's calls come here too. */
#include "probe/hook/cuda/context.h"
#include "probe/hook/linux/wrappers.h"

static size_t launch(struct call *call)
{
    if (observer_is_inside() || !observer_recorder())
        return call_through(call);
    cuda_before_launch();
    size_t result = call_through(call);
    cuda_after_launch();
    return result;
}

static size_t wait_for_gpu(struct call *call)
{
    if (observer_is_inside() || !observer_recorder())
        return call_through(call);
    observer_begin(BLOCK_SYNC);
    cuda_stop_batch();
    size_t result = call_through(call);
    observer_end();
    return result;
}

static size_t begin_capture(struct call *call)
{
    cuda_count_capture(1);
    size_t result = call_through(call);
    if ((int)result != 0)
        cuda_count_capture(-1);
    return result;
}

/* A capture that has gone wrong ends with an error too. Only these two leave one as it was. */
static size_t end_capture(struct call *call)
{
    enum {
        NOT_CAPTURING = 401,
        WRONG_THREAD = 908,
    };
    size_t result = call_through(call);
    if ((int)result != NOT_CAPTURING && (int)result != WRONG_THREAD)
        cuda_count_capture(-1);
    return result;
}

static size_t end_context(struct call *call)
{
    if (!observer_is_inside())
        cuda_before_context_ends();
    return call_through(call);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): a wrapper takes every argument as a number */
static size_t look_up(struct call *call)
{
    void **function = (void **)call->arguments[1];
    size_t result = call_through(call);
    if ((int)result == 0 && function && !observer_is_inside())
        *function = wrappers_wrap((const char *)call->arguments[0], *function);
    return result;
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Names go on with a version, or with the kind of default stream. */
const struct wrapping cuda_wrappings[] = {
    { "cuLaunchKernel*", launch },
    { "cuLaunchCooperativeKernel*", launch },
    { "cuGraphLaunch*", launch },
    { "cuCtxSynchronize*", wait_for_gpu },
    { "cuStreamSynchronize*", wait_for_gpu },
    { "cuEventSynchronize*", wait_for_gpu },
    { "cuMemcpyDtoHAsync*", NULL },
    { "cuMemcpyDtoH*", wait_for_gpu },
    { "cuStreamBeginCapture*", begin_capture },
    { "cuStreamEndCapture*", end_capture },
    { "cuCtxDestroy*", end_context },
    { "cuDevicePrimaryCtxReset*", end_context },
    { "cuDevicePrimaryCtxRelease*", end_context },
    { "cuGetProcAddress*", look_up },
    { NULL, NULL },
};
