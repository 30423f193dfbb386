/* GPU blocks for Direct3D 12, from C or C++. Use one for each queue.
 *
 *     static fg_d3d12 gpu;
 *     fg_d3d12_open(&gpu, device, queue);
 *
 *     fg_d3d12_begin(&gpu, list, "shadows");   // on any thread
 *     record_shadows(list);
 *     fg_d3d12_end(&gpu, list);
 *     execute_lists(queue);
 *     fg_d3d12_frame(&gpu);                    // needed only if another thread marks the frames
 *     present();
 *     FG_FRAME();
 *
 *     fg_d3d12_close(&gpu);
 *
 * A block begins and ends in one list, which is no bundle and runs on that queue. It counts in each
 * frame in which the list is executed, but only once in a frame. Its name must last for eight
 * frames after that, and the list must not run after fg_d3d12_close.
 *
 * A queue has the role that the hook gives it. Without the hook, the first direct queue has "gpu",
 * and others have "gpu.compute", "gpu.copy", "gpu.graphics2" and so on, in the order that this
 * program or DLL opens them.
 *
 * Every frame mark uses the adapter, so close it before freeing it or unloading its DLL.
 *
 * Once the device is removed, nothing is timed. Close this before making the device again.
 */
#ifndef FRAMEGATE_D3D12_H
#define FRAMEGATE_D3D12_H

#include "framegate_com.h"
#include "framegate_d3d12_hook.h"
#include "framegate_lists.h"

#include <d3d12.h>
#include <stdio.h>
#include <string.h>

enum {
    FG_D3D12_COPY_QUEUE_HEAP_ = 5, /* which older headers lack */
    FG_D3D12_GET_DESC_ = 18,
    FG_D3D12_COPIES_ = 2 * FG_GPU_FRAMES_,
    FG_D3D12_COPY_BYTES_ = FG_LISTS_QUERIES_ * sizeof(uint64_t),
    FG_D3D12_PATIENCE_MS_ = 5000
};

/* A copy of the timestamps that is on its way. */
struct fg_d3d12_copy_ {
    ID3D12CommandAllocator *allocator;
    uint64_t fence_value;
    fg_moment issued, first_missed;
    unsigned query_count;
    bool ends_frame, is_awaited, follows_missed;
};

/* Its members may change. It takes five megabytes, so keep it off the stack. */
typedef struct fg_d3d12 {
    struct fg_lists_ pool;
    SRWLOCK lock;

    ID3D12CommandQueue *queue;
    ID3D12Fence *fence;
    HANDLE event;
    uint64_t signalled;
    DWORD patience_ms;

    D3D12_COMMAND_LIST_TYPE type;
    LONG number;                     /* among the queues of its type, from 1; 0 if it has no role */
    char role[FG_D3D12_ROLE_BYTES_]; /* empty until the hook has given one */
    bool is_hooked;
    double ns_per_tick;
    bool timing;

    ID3D12QueryHeap *heap;
    ID3D12Resource *readback;
    ID3D12GraphicsCommandList *list;
    struct fg_d3d12_copy_ copies[FG_D3D12_COPIES_];
    unsigned filling, oldest; /* they count on, and are taken modulo FG_D3D12_COPIES_ */

    /* Since the latest copy. */
    bool has_begun, has_missed;
    fg_moment first_begin, first_missed;
    uint64_t last_missed_frame;

    struct fg_gpu_watcher_ watcher;
} fg_d3d12;

/* For each type of queue, a bit for each number in use. All source files of a module share it. */
#ifdef __cplusplus
extern "C" {
#endif
__declspec(selectany) LONG fg_d3d12_numbers_[D3D12_COMMAND_LIST_TYPE_COPY + 1] = { 0 };
#ifdef __cplusplus
}
#endif

/* We have our own, so that the program need not link a library of them. */
static const struct {
    GUID fence, heap, resource, allocator, list;
} fg_d3d12_ids_ = {
    { 0x0a753dcf, 0xc4d8, 0x4b91, { 0xad, 0xf6, 0xbe, 0x5a, 0x60, 0xd9, 0x5a, 0x76 } },
    { 0x0d9658ae, 0xed45, 0x469e, { 0xa6, 0x1d, 0x97, 0x0e, 0xc5, 0x83, 0xca, 0xb4 } },
    { 0x696442be, 0xa72e, 0x4059, { 0xbc, 0x79, 0x5b, 0x5c, 0x98, 0x04, 0x0f, 0xad } },
    { 0x6102dee4, 0xaf59, 0x4b09, { 0xb9, 0x99, 0xb4, 0x4d, 0x73, 0xf0, 0x9b, 0x24 } },
    { 0x5b160d0f, 0xac1b, 0x4185, { 0x8b, 0xa8, 0xb3, 0xae, 0x42, 0xa5, 0xa4, 0x55 } },
};

static inline void fg_d3d12_mark_own_(void *object)
{
    FG_COM_((ID3D12Object *)object, SetPrivateData, FG_COM_ID_(fg_d3d12_notes_.own), 1, "");
}

/* False if the hook does not follow the queue. */
static inline bool fg_d3d12_ask_hook_(fg_d3d12 *d3d)
{
    UINT size = sizeof d3d->role;
    return SUCCEEDED(
        FG_COM_(d3d->queue, GetPrivateData, FG_COM_ID_(fg_d3d12_notes_.role), &size, d3d->role));
}

/* ---- Copies of the timestamps. All of these need the lock. ---------------------------------- */

static inline bool fg_d3d12_signal_(fg_d3d12 *d3d)
{
    return SUCCEEDED(FG_COM_(d3d->queue, Signal, d3d->fence, ++d3d->signalled));
}

/* The program's own lists never resolve a query, since that is forbidden inside a render pass. */
static inline bool fg_d3d12_send_copy_(fg_d3d12 *d3d)
{
    const unsigned place = d3d->filling % FG_D3D12_COPIES_;
    struct fg_d3d12_copy_ *copy = &d3d->copies[place];
    if (FAILED(FG_COM_BARE_(copy->allocator, Reset)) ||
        FAILED(FG_COM_(d3d->list, Reset, copy->allocator, NULL)))
        return false;
    unsigned first_new;
    copy->query_count = fg_lists_plan_copy_(&d3d->pool, &first_new);
    for (unsigned i = first_new; i < copy->query_count; i++)
        FG_COM_(d3d->list, EndQuery, d3d->heap, D3D12_QUERY_TYPE_TIMESTAMP, i);
    FG_COM_(d3d->list, ResolveQueryData, d3d->heap, D3D12_QUERY_TYPE_TIMESTAMP, 0,
            copy->query_count, d3d->readback, (UINT64)place * FG_D3D12_COPY_BYTES_);
    if (FAILED(FG_COM_BARE_(d3d->list, Close)))
        return false;

    ID3D12CommandList *list = (ID3D12CommandList *)d3d->list;
    FG_COM_(d3d->queue, ExecuteCommandLists, 1, &list);
    if (!fg_d3d12_signal_(d3d))
        return false;
    copy->fence_value = d3d->signalled;
    d3d->filling++;
    return true;
}

/* It is mapped each time, because that is what makes the GPU's writes visible on some systems. */
static inline bool fg_d3d12_read_copy_(fg_d3d12 *d3d, unsigned place)
{
    const struct fg_d3d12_copy_ *copy = &d3d->copies[place];
    const SIZE_T offset = (SIZE_T)place * FG_D3D12_COPY_BYTES_;
    const D3D12_RANGE read = { offset, offset + copy->query_count * sizeof(uint64_t) };
    const D3D12_RANGE written = { 0, 0 };
    void *memory = NULL;
    if (FAILED(FG_COM_(d3d->readback, Map, 0, &read, &memory)))
        return false;
    const uint64_t *ticks = (const uint64_t *)memory + offset / sizeof *ticks;
    d3d->pool.frame += copy->ends_frame;
    fg_lists_retire_(&d3d->pool, ticks, copy->query_count, copy->is_awaited ? d3d->role : NULL,
                     copy->issued, copy->follows_missed ? &copy->first_missed : NULL,
                     d3d->ns_per_tick);
    FG_COM_(d3d->readback, Unmap, 0, &written);
    return true;
}

/* When a device is removed its fences all read UINT64_MAX, though the work never ran. */
static inline void fg_d3d12_collect_(fg_d3d12 *d3d)
{
    while (d3d->timing && d3d->oldest != d3d->filling) {
        const uint64_t reached = FG_COM_BARE_(d3d->fence, GetCompletedValue);
        if (reached < d3d->copies[d3d->oldest % FG_D3D12_COPIES_].fence_value)
            return;
        d3d->timing =
            reached != UINT64_MAX && fg_d3d12_read_copy_(d3d, d3d->oldest++ % FG_D3D12_COPIES_);
    }
}

/* The hook settles a queue's role once it has had work, and at the latest when it sees a copy. */
static inline bool fg_d3d12_has_role_(fg_d3d12 *d3d)
{
    return d3d->role[0] || (fg_d3d12_ask_hook_(d3d) && d3d->role[0]);
}

/* Each copy is awaited, and so is each frame in which the GPU was too far behind for one. */
static inline void fg_d3d12_copy_now_(fg_d3d12 *d3d, bool ends_frame)
{
    fg_d3d12_collect_(d3d);
    if (d3d->pool.made == 0)
        return;
    fg_moment now = fg_now();
    if (d3d->has_begun && d3d->first_begin.frame_ == now.frame_)
        now = d3d->first_begin;
    d3d->has_begun = false;
    if (now.frame_ == UINT64_MAX)
        return;

    const bool had_missed = d3d->has_missed;
    const bool was_awaited = had_missed && d3d->last_missed_frame == now.frame_;
    if (!had_missed)
        d3d->first_missed = now;
    d3d->last_missed_frame = now.frame_;
    d3d->has_missed = !d3d->timing || d3d->filling - d3d->oldest == FG_D3D12_COPIES_;
    struct fg_d3d12_copy_ *copy = &d3d->copies[d3d->filling % FG_D3D12_COPIES_];
    if (!d3d->has_missed) {
        copy->issued = now;
        copy->follows_missed = had_missed;
        copy->first_missed = d3d->first_missed;
        copy->ends_frame = ends_frame;
        d3d->timing = fg_d3d12_send_copy_(d3d);
        copy->is_awaited = fg_d3d12_has_role_(d3d);
    }
    if (!was_awaited && fg_d3d12_has_role_(d3d))
        fg_gpu_await_(now, d3d->role);
}

/* ---- Frame marks ---------------------------------------------------------------------------- */

/* The queue may be waiting for something that the program does later, so we give up after a while,
 * and sooner each time. False if we did. */
static inline bool fg_d3d12_wait_(fg_d3d12 *d3d, uint64_t value)
{
    bool woken = true;
    FG_BEGIN_WAIT("gpu wait");
    if (SUCCEEDED(FG_COM_(d3d->fence, SetEventOnCompletion, value, d3d->event)))
        while (woken && FG_COM_BARE_(d3d->fence, GetCompletedValue) < value)
            woken = WaitForSingleObject(d3d->event, d3d->patience_ms) == WAIT_OBJECT_0;
    FG_END();
    d3d->patience_ms /= woken ? 1 : 2;
    return FG_COM_BARE_(d3d->fence, GetCompletedValue) >= value;
}

/* False if it was to wait, and the queue is still at work. */
static inline bool fg_d3d12_end_frame_(fg_d3d12 *d3d, bool wait)
{
    AcquireSRWLockExclusive(&d3d->lock);
    fg_d3d12_copy_now_(d3d, true);
    wait = wait && fg_d3d12_signal_(d3d);
    const uint64_t value = d3d->signalled;
    ReleaseSRWLockExclusive(&d3d->lock);
    if (!wait)
        return true;

    bool idle = fg_d3d12_wait_(d3d, value);
    AcquireSRWLockExclusive(&d3d->lock);
    fg_d3d12_collect_(d3d);
    ReleaseSRWLockExclusive(&d3d->lock);
    return idle;
}

/* When a turn ends, the hook waits for a queue if it can, since it knows a long job from a frame's
 * work. */
static inline void fg_d3d12_before_mark_(void *adapter)
{
    fg_d3d12 *d3d = (fg_d3d12 *)adapter;
    fg_d3d12_end_frame_(d3d, !d3d->is_hooked && fg_in_lockstep());
}

static inline void fg_d3d12_watch_(fg_d3d12 *d3d, unsigned how)
{
    const fg_moment none = { UINT64_MAX, 0 };
    d3d->watcher.entry.depth = how;
    d3d->watcher.call = fg_d3d12_before_mark_;
    d3d->watcher.adapter = d3d;
    fg_gpu_submit(none, &d3d->watcher.entry, 1);
}

/* ---- Opening -------------------------------------------------------------------------------- */

/* Headers disagree on how GetDesc returns its structure, so we call it by its place in the table.
 */
static inline D3D12_COMMAND_QUEUE_DESC fg_d3d12_describe_(ID3D12CommandQueue *queue)
{
    typedef void *(STDMETHODCALLTYPE * method)(ID3D12CommandQueue *, D3D12_COMMAND_QUEUE_DESC *);
    const method *methods;
    D3D12_COMMAND_QUEUE_DESC description;
    memcpy(&methods, (const void *)queue, sizeof methods);
    methods[FG_D3D12_GET_DESC_](queue, &description);
    return description;
}

static inline bool fg_d3d12_has_timestamps_(ID3D12Device *device, D3D12_COMMAND_LIST_TYPE type)
{
    D3D12_FEATURE_DATA_D3D12_OPTIONS3 options;
    if (type != D3D12_COMMAND_LIST_TYPE_COPY)
        return type == D3D12_COMMAND_LIST_TYPE_DIRECT || type == D3D12_COMMAND_LIST_TYPE_COMPUTE;
    memset(&options, 0, sizeof options);
    return SUCCEEDED(FG_COM_(device, CheckFeatureSupport, D3D12_FEATURE_D3D12_OPTIONS3, &options,
                             sizeof options)) &&
           options.CopyQueueTimestampQueriesSupported;
}

static inline bool fg_d3d12_take_role_(fg_d3d12 *d3d)
{
    const char *kind = d3d->type == D3D12_COMMAND_LIST_TYPE_DIRECT    ? "graphics"
                       : d3d->type == D3D12_COMMAND_LIST_TYPE_COMPUTE ? "compute"
                                                                      : "copy";
    for (LONG bit = 0; bit < 32 && !d3d->number; bit++)
        if (!InterlockedBitTestAndSet(&fg_d3d12_numbers_[d3d->type], bit))
            d3d->number = bit + 1;
    if (d3d->number > 1)
        snprintf(d3d->role, sizeof d3d->role, "gpu.%s%ld", kind, d3d->number);
    else if (d3d->type != D3D12_COMMAND_LIST_TYPE_DIRECT)
        snprintf(d3d->role, sizeof d3d->role, "gpu.%s", kind);
    else
        snprintf(d3d->role, sizeof d3d->role, "gpu");
    return d3d->number > 0;
}

static inline bool fg_d3d12_make_queries_(fg_d3d12 *d3d, ID3D12Device *device, UINT node)
{
    const D3D12_QUERY_HEAP_DESC heap = { d3d->type == D3D12_COMMAND_LIST_TYPE_COPY
                                             ? (D3D12_QUERY_HEAP_TYPE)FG_D3D12_COPY_QUEUE_HEAP_
                                             : D3D12_QUERY_HEAP_TYPE_TIMESTAMP,
                                         FG_LISTS_QUERIES_, node };
    const D3D12_HEAP_PROPERTIES memory = { D3D12_HEAP_TYPE_READBACK,
                                           D3D12_CPU_PAGE_PROPERTY_UNKNOWN,
                                           D3D12_MEMORY_POOL_UNKNOWN, node, node };
    D3D12_RESOURCE_DESC buffer;
    memset(&buffer, 0, sizeof buffer);
    buffer.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
    buffer.Width = (UINT64)FG_D3D12_COPIES_ * FG_D3D12_COPY_BYTES_;
    buffer.Height = buffer.SampleDesc.Count = buffer.DepthOrArraySize = buffer.MipLevels = 1;
    buffer.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
    return SUCCEEDED(FG_COM_(device, CreateQueryHeap, &heap,
                             FG_COM_OUT_(fg_d3d12_ids_.heap, d3d->heap))) &&
           SUCCEEDED(FG_COM_(device, CreateCommittedResource, &memory, D3D12_HEAP_FLAG_NONE,
                             &buffer, D3D12_RESOURCE_STATE_COPY_DEST, NULL,
                             FG_COM_OUT_(fg_d3d12_ids_.resource, d3d->readback)));
}

static inline bool fg_d3d12_make_list_(fg_d3d12 *d3d, ID3D12Device *device, UINT node)
{
    for (int i = 0; i < FG_D3D12_COPIES_; i++)
        if (FAILED(FG_COM_(device, CreateCommandAllocator, d3d->type,
                           FG_COM_OUT_(fg_d3d12_ids_.allocator, d3d->copies[i].allocator))))
            return false;
    if (FAILED(FG_COM_(device, CreateCommandList, node, d3d->type, d3d->copies[0].allocator, NULL,
                       FG_COM_OUT_(fg_d3d12_ids_.list, d3d->list))))
        return false;
    fg_d3d12_mark_own_(d3d->list);
    return SUCCEEDED(FG_COM_BARE_(d3d->list, Close));
}

/* False if the queue has no timestamps, as a copy queue may not. The other calls then time nothing,
 * but lockstep still waits for the queue, so close it all the same. */
static inline bool fg_d3d12_open(fg_d3d12 *d3d, ID3D12Device *device, ID3D12CommandQueue *queue)
{
    if (!FG_GPU_ENABLED_)
        return false;
    memset(d3d, 0, sizeof *d3d);
    if (FAILED(FG_COM_(device, CreateFence, 0, D3D12_FENCE_FLAG_NONE,
                       FG_COM_OUT_(fg_d3d12_ids_.fence, d3d->fence))))
        return false;
    FG_COM_BARE_(queue, AddRef);
    fg_d3d12_mark_own_(d3d->fence);
    d3d->queue = queue;
    d3d->is_hooked = fg_d3d12_ask_hook_(d3d);
    d3d->event = CreateEventW(NULL, FALSE, FALSE, NULL);
    d3d->patience_ms = FG_D3D12_PATIENCE_MS_;

    const D3D12_COMMAND_QUEUE_DESC description = fg_d3d12_describe_(queue);
    UINT64 frequency = 0;
    d3d->type = description.Type;
    d3d->timing = fg_d3d12_has_timestamps_(device, d3d->type) &&
                  SUCCEEDED(FG_COM_(queue, GetTimestampFrequency, &frequency)) && frequency > 0 &&
                  (d3d->is_hooked || fg_d3d12_take_role_(d3d)) &&
                  fg_d3d12_make_queries_(d3d, device, description.NodeMask) &&
                  fg_d3d12_make_list_(d3d, device, description.NodeMask) &&
                  fg_d3d12_send_copy_(d3d);
    d3d->ns_per_tick = d3d->timing ? 1e9 / (double)frequency : 0;
    fg_d3d12_watch_(d3d, FG_GPU_WATCH_);
    return d3d->timing;
}

/* ---- Blocks and frames ---------------------------------------------------------------------- */

static inline void fg_d3d12_stamp_(fg_d3d12 *d3d, ID3D12GraphicsCommandList *list, int query)
{
    if (query != FG_GPU_UNTIMED_)
        FG_COM_(list, EndQuery, d3d->heap, D3D12_QUERY_TYPE_TIMESTAMP, (UINT)query);
}

static inline void fg_d3d12_begin(fg_d3d12 *d3d, ID3D12GraphicsCommandList *list, const char *name)
{
    if (!FG_GPU_ENABLED_ || d3d->ns_per_tick == 0)
        return;
    const fg_moment now = fg_now();
    if (now.frame_ == UINT64_MAX) /* the probe is not recording */
        return;
    int query = FG_GPU_UNTIMED_;
    AcquireSRWLockExclusive(&d3d->lock);
    if (!d3d->has_begun)
        d3d->first_begin = now;
    d3d->has_begun = true;
    if (d3d->timing)
        query = fg_lists_begin_(&d3d->pool, list, name);
    else
        fg_gpu_count_dropped_(1);
    ReleaseSRWLockExclusive(&d3d->lock);
    fg_d3d12_stamp_(d3d, list, query);
}

static inline void fg_d3d12_end(fg_d3d12 *d3d, ID3D12GraphicsCommandList *list)
{
    if (!FG_GPU_ENABLED_)
        return;
    AcquireSRWLockExclusive(&d3d->lock);
    int query = fg_lists_end_(&d3d->pool, list);
    ReleaseSRWLockExclusive(&d3d->lock);
    fg_d3d12_stamp_(d3d, list, query);
}

/* A list counts once between two copies, and every frame mark makes one. If lists are executed on
 * another thread than the marks, two frames' may fall between them. So that thread calls this after
 * each frame's. It never waits. */
static inline void fg_d3d12_frame(fg_d3d12 *d3d)
{
    if (!FG_GPU_ENABLED_ || !d3d->queue)
        return;
    AcquireSRWLockExclusive(&d3d->lock);
    fg_d3d12_copy_now_(d3d, false);
    ReleaseSRWLockExclusive(&d3d->lock);
}

/* Waits for the last frames' times. No other thread may be using it. */
static inline void fg_d3d12_close(fg_d3d12 *d3d)
{
    if (!FG_GPU_ENABLED_ || !d3d->queue)
        return;
    fg_d3d12_watch_(d3d, FG_GPU_UNWATCH_);
    d3d->patience_ms = FG_D3D12_PATIENCE_MS_;
    if (fg_d3d12_end_frame_(d3d, true)) { /* or else the GPU may yet use these, and they leak */
        fg_com_release_(d3d->list);
        for (int i = 0; i < FG_D3D12_COPIES_; i++)
            fg_com_release_(d3d->copies[i].allocator);
        fg_com_release_(d3d->readback);
        fg_com_release_(d3d->heap);
        fg_com_release_(d3d->fence);
        CloseHandle(d3d->event);
    }
    fg_com_release_(d3d->queue);
    if (d3d->number)
        InterlockedBitTestAndReset(&fg_d3d12_numbers_[d3d->type], d3d->number - 1);
    memset(d3d, 0, sizeof *d3d);
}

#endif
