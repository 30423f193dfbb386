/* The program's queues in Direct3D 12, and its calls to them. */
#include "probe/hook/d3d/d3d12.h"
#include "probe/hook/queue_list.h"

#include <stdlib.h>

struct known_queue {
    struct entry entry;
    struct command_queue queue;
    unsigned index; /* among those of its type */
    struct adapter adapter;
};

enum {
    KIND_COUNT = 4,
    MAX_INDEX = 63,
};

static struct handles queues = HANDLES_EMPTY;
static _Atomic uint64_t indices_taken[KIND_COUNT]; /* a bit each */
static struct kind command_queues;

static const ID3D12CommandQueueVtbl *next(const ID3D12CommandQueue *handle)
{
    return methods_next(&command_queues, handle);
}

static unsigned kind_of(D3D12_COMMAND_LIST_TYPE type)
{
    return type == D3D12_COMMAND_LIST_TYPE_DIRECT    ? 0
           : type == D3D12_COMMAND_LIST_TYPE_COMPUTE ? 1
           : type == D3D12_COMMAND_LIST_TYPE_COPY    ? 2
                                                     : 3;
}

/* The program has waited for a queue before it releases it, so its work has finished. */
static void release(void *entry)
{
    struct known_queue *known = entry;
    struct command_queue *it = &known->queue;
    queue_list_remove(&it->queue);
    queue_collect(&it->queue, WAIT_FOR_NONE);
    queue_close(&it->queue, execution_release);
    d3d_release(it->fence);
    if (it->event)
        CloseHandle(it->event);
    free(it->labels.items);
    indices_taken[kind_of(it->type)] &= ~(UINT64_C(1) << known->index);
}

/* A queue that is made for one upload leaves its role to the next. */
static unsigned take_index(D3D12_COMMAND_LIST_TYPE type)
{
    unsigned index = 0;
    while (index < MAX_INDEX &&
           atomic_fetch_or(&indices_taken[kind_of(type)], UINT64_C(1) << index) >> index & 1)
        index++;
    return index;
}

void command_queues_follow(void *made)
{
    ID3D12CommandQueue *handle = d3d_as(made, &IID_ID3D12CommandQueue);
    ID3D12Device *device = NULL;
    struct known_queue *known =
        handle &&
                SUCCEEDED(ID3D12CommandQueue_GetDevice(handle, &IID_ID3D12Device, (void **)&device))
            ? d3d12_keep_with(handle, &queues, sizeof *known, release)
            : NULL;
    if (known) {
        D3D12_COMMAND_QUEUE_DESC description;
        LUID id;
        handle->lpVtbl->GetDesc(handle, &description);
        device->lpVtbl->GetAdapterLuid(device, &id);
        known->queue = (struct command_queue){ .handle = handle,
                                               .device = device,
                                               .type = description.Type,
                                               .executing = PTHREAD_MUTEX_INITIALIZER };
        known->index = take_index(description.Type);
        known->adapter = adapter_describe_by_id(id);
        queue_open(&known->queue.queue, "gpu", execution_finish);
        queue_list_add(&known->queue.queue);
        methods_replace(&command_queues, handle);
    }
    d3d_release(device);
    d3d_release(handle);
}

/* The main queue is the first direct one, or else the first for compute. */
static void prepare(struct known_queue *known)
{
    static const char *const kinds[KIND_COUNT] = { "graphics", "compute", "copy", "video" };
    struct command_queue *it = &known->queue;
    unsigned kind = kind_of(it->type);
    queue_name(&it->queue, kinds[kind], known->index, kind == (indices_taken[0] ? 0 : 1));
    observer_name_gpu(known->adapter.name, known->adapter.driver);

    UINT64 per_second = 0;
    if (d3d12_can_time(it->device, it->type) &&
        SUCCEEDED(ID3D12CommandQueue_GetTimestampFrequency(it->handle, &per_second)) && per_second)
        it->ns_per_tick = 1e9 / (double)per_second;
    it->event = it->event ? it->event : CreateEventA(NULL, FALSE, FALSE, NULL);
    if (it->event)
        ID3D12Device_CreateFence(it->device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                 (void **)&it->fence);
}

static void execute(ID3D12CommandQueue *handle, UINT count, ID3D12CommandList *const *lists)
{
    struct known_queue *known =
        count && lists && !observer_is_inside() ? handles_find(&queues, handle) : NULL;
    observer_begin(BLOCK_SUBMIT);
    if (known) {
        pthread_mutex_lock(&known->queue.executing);
        if (!known->queue.fence)
            prepare(known);
        execution_run(&known->queue, next(handle)->ExecuteCommandLists, count, lists);
        pthread_mutex_unlock(&known->queue.executing);
    } else {
        next(handle)->ExecuteCommandLists(handle, count, lists);
    }
    observer_end();
}

/* ---- A queue's own labels ------------------------------------------------------------------- */

static void begin_event(ID3D12CommandQueue *handle, UINT format, const void *data, UINT size)
{
    struct known_queue *known = handles_find(&queues, handle);
    if (known) {
        pthread_mutex_lock(&known->queue.executing);
        names_add_event(&known->queue.labels, format, data, size);
        pthread_mutex_unlock(&known->queue.executing);
    }
    next(handle)->BeginEvent(handle, format, data, size);
}

static void end_event(ID3D12CommandQueue *handle)
{
    struct known_queue *known = handles_find(&queues, handle);
    if (known) {
        pthread_mutex_lock(&known->queue.executing);
        marks_add_label(&known->queue.labels, NULL, 0);
        pthread_mutex_unlock(&known->queue.executing);
    }
    next(handle)->EndEvent(handle);
}

static const struct method methods_of_command_queues[] = {
    METHOD(ID3D12CommandQueue, ExecuteCommandLists, execute),
    METHOD(ID3D12CommandQueue, BeginEvent, begin_event),
    METHOD(ID3D12CommandQueue, EndEvent, end_event),
    { 0 },
};
static struct kind command_queues = { .methods = methods_of_command_queues };
