/* GPU blocks for CUDA, timed with the driver's events. It needs no CUDA header or library to build,
 * and works with the runtime's streams too.
 *
 *     static fg_cuda gpu;
 *     fg_cuda_open(&gpu);                      // once the program has used CUDA
 *
 *     fg_cuda_begin(&gpu, stream, "solver");
 *     solve<<<blocks, threads, 0, stream>>>(bodies);
 *     fg_cuda_end(&gpu, stream);
 *     fg_cuda_frame(&gpu, stream);
 *     FG_FRAME();
 *
 *     fg_cuda_close(&gpu, stream);
 *
 * Use it on one thread, with one context current. A name must last for eight frames. A frame that
 * has a block inside a graph capture goes untimed, and the capture is unharmed. With per-thread
 * default streams, give cudaStreamPerThread in place of 0. Before glibc 2.34, link with -ldl.
 */
#ifndef FRAMEGATE_CUDA_H
#define FRAMEGATE_CUDA_H

#include "framegate_gpu.h"

#include <string.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

enum {
    FG_CUDA_NOT_READY_ = 600,
    FG_CUDA_CAPTURE_MODE_RELAXED_ = 2
};

/* Its members may change. */
typedef struct fg_cuda {
    struct fg_gpu_ gpu;
    bool timing;
    void *events[FG_GPU_QUERIES_]; /* each is made when first needed */
    bool recorded[FG_GPU_QUERIES_];
    int (*create)(void **event, unsigned flags);
    int (*destroy)(void *event);
    int (*record)(void *event, void *stream);
    int (*query)(void *event);
    int (*elapsed)(float *ms, void *start, void *end);
    int (*is_capturing)(void *stream, int *status);
    int (*exchange_capture_mode)(int *mode);
    int (*synchronize)(void *stream);
} fg_cuda;

/* ISO C has no cast from an object's pointer to a function's. */
static inline bool fg_cuda_load_(const char *name, void *function)
{
#ifdef _WIN32
    HMODULE driver = GetModuleHandleA("nvcuda.dll");
    FARPROC address = driver ? GetProcAddress(driver, name) : NULL;
#else
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *address = driver ? dlsym(driver, name) : NULL;
#endif
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* False if the program has not loaded CUDA's driver. The other calls then time nothing. */
static inline bool fg_cuda_open(fg_cuda *cuda)
{
    memset(cuda, 0, sizeof *cuda);
    cuda->timing =
        fg_cuda_load_("cuEventCreate", &cuda->create) &&
        fg_cuda_load_("cuEventDestroy_v2", &cuda->destroy) &&
        fg_cuda_load_("cuEventRecord", &cuda->record) &&
        fg_cuda_load_("cuEventQuery", &cuda->query) &&
        fg_cuda_load_("cuEventElapsedTime", &cuda->elapsed) &&
        fg_cuda_load_("cuStreamIsCapturing", &cuda->is_capturing) &&
        fg_cuda_load_("cuThreadExchangeStreamCaptureMode", &cuda->exchange_capture_mode) &&
        fg_cuda_load_("cuStreamSynchronize", &cuda->synchronize);
    return cuda->timing;
}

static inline bool fg_cuda_may_use_(const fg_cuda *cuda, void *stream)
{
    int status = 0;
    return cuda->is_capturing(stream, &status) == 0 && status == 0;
}

static inline void fg_cuda_stamp_(fg_cuda *cuda, void *stream, int query)
{
    if (query == FG_GPU_UNTIMED_)
        return;
    void **event = &cuda->events[query];
    cuda->recorded[query] = fg_cuda_may_use_(cuda, stream) &&
                            (*event || cuda->create(event, 0) == 0) &&
                            cuda->record(*event, stream) == 0;
}

static inline void fg_cuda_begin(fg_cuda *cuda, void *stream, const char *name)
{
    if (cuda->timing)
        fg_cuda_stamp_(cuda, stream, fg_gpu_begin_(&cuda->gpu, name));
}

static inline void fg_cuda_end(fg_cuda *cuda, void *stream)
{
    fg_cuda_stamp_(cuda, stream, fg_gpu_end_(&cuda->gpu));
}

/* False while the GPU has yet to reach an event of the frame. */
static inline bool fg_cuda_retire_(fg_cuda *cuda, int count)
{
    int first = fg_gpu_first_query_(cuda->gpu.oldest);
    uint64_t ns[FG_GPU_FRAME_QUERIES_] = { 0 };
    bool timed = true;
    for (int i = 0; i < count; i++) {
        float ms = 0;
        if (cuda->recorded[first + i] && cuda->query(cuda->events[first + i]) == FG_CUDA_NOT_READY_)
            return false;
        timed = timed && cuda->recorded[first + i] &&
                cuda->elapsed(&ms, cuda->events[first], cuda->events[first + i]) == 0;
        ns[i] = (uint64_t)(int64_t)((double)ms * 1e6);
    }
    fg_gpu_retire_(&cuda->gpu, timed ? ns : NULL, 1);
    return true;
}

/* Any thread's capture forbids these calls, unless this thread says that they are harmless. */
static inline void fg_cuda_close_frame_(fg_cuda *cuda, void *stream, bool wait)
{
    int mode = FG_CUDA_CAPTURE_MODE_RELAXED_;
    if (!cuda->timing)
        return;
    while (cuda->gpu.depth > 0)
        fg_cuda_end(cuda, stream);
    fg_gpu_close_frame_(&cuda->gpu);

    cuda->exchange_capture_mode(&mode);
    if (wait && fg_cuda_may_use_(cuda, stream)) {
        FG_BEGIN_WAIT("gpu wait");
        cuda->synchronize(stream);
        FG_END();
    }
    for (const struct fg_gpu_frame_ *frame; (frame = fg_gpu_awaited_(&cuda->gpu)) != NULL;)
        if (!fg_cuda_retire_(cuda, 2 * frame->count))
            break;
    cuda->exchange_capture_mode(&mode);
}

/* Once a frame, after the last block. It waits for the stream only if a turn ends. */
static inline void fg_cuda_frame(fg_cuda *cuda, void *stream)
{
    fg_cuda_close_frame_(cuda, stream, fg_in_lockstep());
}

/* Waits for the last frames' times. */
static inline void fg_cuda_close(fg_cuda *cuda, void *stream)
{
    fg_cuda_close_frame_(cuda, stream, true);
    for (int i = 0; i < FG_GPU_QUERIES_; i++)
        if (cuda->events[i])
            cuda->destroy(cuda->events[i]);
    memset(cuda, 0, sizeof *cuda);
}

#endif
