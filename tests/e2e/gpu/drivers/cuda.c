/* libcuda.so.1 without a GPU. A kernel takes as many microseconds as its grid is wide. Events and
 * graph captures give the results that a real driver, version 580, was seen to give. */
#include "clock.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(misc-unused-parameters) */

enum {
    STREAMS = 4, /* their handles are their numbers */
    INVALID_HANDLE = 400,
    ILLEGAL_STATE = 401,
    NOT_READY = 600,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    CAPTURED_EVENT = 907,
};

struct event {
    int64_t at_ns; /* 0 until it is recorded */
    bool is_captured;
};

static int64_t busy_until_ns[STREAMS];
static bool captures[STREAMS], capture_is_ruined;
static _Thread_local void *current;

static int ruin_capture(int result)
{
    capture_is_ruined = true;
    return result;
}

static int64_t all_done_ns(void)
{
    int64_t ns = now_ns();
    for (int stream = 0; stream < STREAMS; stream++)
        ns = later(ns, busy_until_ns[stream]);
    return ns;
}

static bool any_captures(void)
{
    return captures[0] || captures[1] || captures[2] || captures[3];
}

int cuCtxSetCurrent(void *context)
{
    current = context;
    return 0;
}

int cuCtxGetCurrent(void **context)
{
    *context = current;
    return 0;
}

int cuCtxGetDevice(int *device)
{
    *device = 0;
    return 0;
}

int cuDeviceGetName(char *name, int room, int device)
{
    snprintf(name, (size_t)room, "Stand-in");
    return 0;
}

int cuDriverGetVersion(int *version)
{
    *version = 13000;
    return 0;
}

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    return 0;
}

int cuLaunchKernel(void *kernel, unsigned width, unsigned y, unsigned z, unsigned a, unsigned b,
                   unsigned c, unsigned bytes, size_t stream, void **parameters, void **more)
{
    if (!captures[stream])
        busy_until_ns[stream] = later(busy_until_ns[stream], now_ns()) + (int64_t)width * 1000;
    return 0;
}

int cuCtxSynchronize(void)
{
    if (any_captures())
        return ruin_capture(CAPTURE_UNSUPPORTED);
    for (int64_t end_ns = all_done_ns(); now_ns() < end_ns;)
        continue;
    return 0;
}

int cuStreamSynchronize(size_t stream)
{
    if (captures[stream])
        return ruin_capture(CAPTURE_UNSUPPORTED);
    while (now_ns() < busy_until_ns[stream])
        continue;
    return 0;
}

int cuStreamBeginCapture_v2(size_t stream, int mode)
{
    captures[stream] = true;
    capture_is_ruined = false;
    return 0;
}

int cuStreamIsCapturing(size_t stream, int *status)
{
    *status = captures[stream];
    return 0;
}

int cuStreamEndCapture(size_t stream, void **graph)
{
    int result = !captures[stream] ? ILLEGAL_STATE : capture_is_ruined ? CAPTURE_INVALIDATED : 0;
    captures[stream] = false;
    return result;
}

int cuEventCreate(struct event **event, unsigned flags)
{
    *event = calloc(1, sizeof **event);
    return 0;
}

int cuEventDestroy_v2(struct event *event)
{
    free(event);
    return 0;
}

int cuEventRecord(struct event *event, size_t stream)
{
    *event = (struct event){ later(busy_until_ns[stream], now_ns()), captures[stream] };
    return 0;
}

#ifndef OLD_DRIVER
int cuCtxRecordEvent(void *context, struct event *event)
{
    if (any_captures())
        return ruin_capture(CAPTURE_UNSUPPORTED);
    *event = (struct event){ all_done_ns(), false };
    return 0;
}
#endif

int cuEventQuery(const struct event *event)
{
    return event->is_captured        ? ruin_capture(CAPTURED_EVENT)
           : now_ns() < event->at_ns ? NOT_READY
                                     : 0;
}

int cuEventElapsedTime(float *ms, const struct event *start, const struct event *end)
{
    int pending = cuEventQuery(start) | cuEventQuery(end);
    *ms = (float)(end->at_ns - start->at_ns) / 1e6f;
    return !start->at_ns || !end->at_ns ? INVALID_HANDLE : pending;
}

/* As the runtime finds everything: by a name without its version. */
int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *status)
{
    char newer[64];
    snprintf(newer, sizeof newer, "%s_v2", name);
    void *(*find)(void *, const char *) = dlsym(RTLD_NEXT, "dlsym");
    void *itself = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    *function = find(itself, newer) ? find(itself, newer) : find(itself, name);
    return 0;
}

/* NOLINTEND(misc-unused-parameters) */
