/* Times one call that executes command lists. Our list before them takes a timestamp. Our list
 * after them takes another, and copies both to the CPU with those of the labels in between. */
#include "probe/hook/d3d/d3d12.h"
#include "probe/hook/frames.h"

#include <stdlib.h>
#include <string.h>

enum {
    START_STAMP,
    STOP_STAMP,
    OWN_STAMPS,
    LEAST_RESULTS = 8192, /* Direct3D makes no smaller buffer */
};

struct execution {
    struct work work;
    uint64_t fence_value;

    /* Made when first needed. */
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *before, *after;
    ID3D12QueryHeap *stamps;
    ID3D12Resource *results;
    size_t result_count, result_capacity;

    /* The program may release its lists as soon as it has executed them, but we copy from these. */
    ID3D12QueryHeap **held;
    size_t held_count, held_capacity;
};

/* ---- Our own objects ------------------------------------------------------------------------ */

static bool has_room_for_results(struct execution *it, ID3D12Device *device)
{
    if (it->results && it->result_count <= it->result_capacity)
        return true;
    d3d_release(it->results);
    it->results = NULL;
    it->result_capacity = it->result_count > LEAST_RESULTS ? 2 * it->result_count : LEAST_RESULTS;
    const D3D12_HEAP_PROPERTIES heap = { .Type = D3D12_HEAP_TYPE_READBACK };
    const D3D12_RESOURCE_DESC buffer = { .Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                         .Width = it->result_capacity * sizeof(uint64_t),
                                         .Height = 1,
                                         .DepthOrArraySize = 1,
                                         .MipLevels = 1,
                                         .SampleDesc.Count = 1,
                                         .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR };
    return SUCCEEDED(ID3D12Device_CreateCommittedResource(
        device, &heap, D3D12_HEAP_FLAG_NONE, &buffer, D3D12_RESOURCE_STATE_COPY_DEST, NULL,
        &IID_ID3D12Resource, (void **)&it->results));
}

static bool has_objects(struct execution *it, const struct command_queue *queue)
{
    const D3D12_QUERY_HEAP_DESC stamps = { D3D12_QUERY_HEAP_TYPE_TIMESTAMP, .Count = OWN_STAMPS };
    if (!it->stamps)
        ID3D12Device_CreateQueryHeap(queue->device, &stamps, &IID_ID3D12QueryHeap,
                                     (void **)&it->stamps);
    if (!it->allocator)
        ID3D12Device_CreateCommandAllocator(queue->device, queue->type, &IID_ID3D12CommandAllocator,
                                            (void **)&it->allocator);
    return it->stamps && it->allocator && SUCCEEDED(ID3D12CommandAllocator_Reset(it->allocator)) &&
           has_room_for_results(it, queue->device);
}

/* Leaves the list open, after its timestamp. */
static bool begin_own(struct execution *it, const struct command_queue *queue,
                      ID3D12GraphicsCommandList **list, UINT stamp)
{
    HRESULT result =
        *list ? ID3D12GraphicsCommandList_Reset(*list, it->allocator, NULL)
              : ID3D12Device_CreateCommandList(queue->device, 0, queue->type, it->allocator, NULL,
                                               &IID_ID3D12GraphicsCommandList, (void **)list);
    if (SUCCEEDED(result))
        ID3D12GraphicsCommandList_EndQuery(*list, it->stamps, D3D12_QUERY_TYPE_TIMESTAMP, stamp);
    return SUCCEEDED(result);
}

static void let_go_of_held(struct execution *it)
{
    while (it->held_count)
        d3d_release(it->held[--it->held_count]);
}

void execution_release(struct queue *queue, struct work *work)
{
    struct execution *it = (struct execution *)work;
    (void)queue;
    let_go_of_held(it);
    free(it->held);
    d3d_release(it->before);
    d3d_release(it->after);
    d3d_release(it->allocator);
    d3d_release(it->stamps);
    d3d_release(it->results);
}

/* ---- Executing ------------------------------------------------------------------------------ */

static void add_own_mark(struct execution *it, enum gpu_mark_kind kind, uint32_t stamp)
{
    struct gpu_mark *mark = marks_add(&it->work.marks, kind);
    if (mark)
        mark->stamp = stamp;
    it->work.timed &= mark != NULL;
}

/* The results of each list follow ours and those of the lists before it. */
static void gather_marks(struct execution *it, struct command_queue *queue, UINT count,
                         ID3D12CommandList *const *lists)
{
    unsigned work_commands = 0;
    marks_append(&it->work.marks, &queue->labels, 0);
    queue->labels.count = 0;
    it->result_count = OWN_STAMPS;
    add_own_mark(it, GPU_STARTS, START_STAMP);
    for (UINT i = 0; i < count; i++) {
        const struct list *list = list_of(lists[i]);
        if (!list)
            continue;
        marks_append(&it->work.marks, &list->marks, (uint32_t)it->result_count);
        it->result_count += list->stamp_count;
        work_commands += list->work_commands;
    }
    add_own_mark(it, GPU_STOPS, STOP_STAMP);
    frames_note_work(1, work_commands);
}

static void copy_results(const struct execution *it, ID3D12QueryHeap *stamps, UINT count,
                         size_t first_result)
{
    ID3D12GraphicsCommandList_ResolveQueryData(it->after, stamps, D3D12_QUERY_TYPE_TIMESTAMP, 0,
                                               count, it->results, first_result * sizeof(uint64_t));
}

static bool record_own_lists(struct execution *it, const struct command_queue *queue, UINT count,
                             ID3D12CommandList *const *lists)
{
    if (!has_objects(it, queue) || !begin_own(it, queue, &it->before, START_STAMP) ||
        FAILED(ID3D12GraphicsCommandList_Close(it->before)) ||
        !begin_own(it, queue, &it->after, STOP_STAMP))
        return false;
    copy_results(it, it->stamps, OWN_STAMPS, 0);
    bool ok = true;
    for (size_t i = 0, first_result = OWN_STAMPS; ok && i < count; i++) {
        const struct list *list = list_of(lists[i]);
        if (!list || !list->stamp_count)
            continue;
        ok = array_make_room(&it->held, &it->held_capacity, it->held_count, sizeof *it->held);
        if (ok) {
            it->held[it->held_count++] = list->stamps;
            ID3D12QueryHeap_AddRef(list->stamps);
            copy_results(it, list->stamps, list->stamp_count, first_result);
        }
        first_result += list->stamp_count;
    }
    return SUCCEEDED(ID3D12GraphicsCommandList_Close(it->after)) && ok;
}

void execution_run(struct command_queue *queue, list_executor *execute, UINT count,
                   ID3D12CommandList *const *lists)
{
    struct execution *it =
        queue->fence ? (struct execution *)queue_take(&queue->queue, sizeof *it) : NULL;
    if (!it) {
        execute(queue->handle, count, lists);
        return;
    }
    it->work.issued = observer_now();
    gather_marks(it, queue, count, lists);

    ID3D12CommandList **all = malloc((count + 2) * sizeof *all);
    it->work.timed &= all && queue->ns_per_tick > 0 && record_own_lists(it, queue, count, lists);
    if (all && it->work.timed) {
        all[0] = (ID3D12CommandList *)it->before;
        memcpy(all + 1, lists, count * sizeof *all);
        all[count + 1] = (ID3D12CommandList *)it->after;
        execute(queue->handle, count + 2, all);
    } else {
        execute(queue->handle, count, lists);
    }
    free(all);

    it->fence_value = ++queue->fence_value;
    ID3D12CommandQueue_Signal(queue->handle, queue->fence, it->fence_value);
    queue_add(&queue->queue, &it->work);
}

/* ---- Finishing ------------------------------------------------------------------------------ */

static bool read_times(struct execution *it, double ns_per_tick)
{
    const uint64_t *ticks;
    const D3D12_RANGE read = { 0, it->result_count * sizeof *ticks }, written = { 0 };
    if (FAILED(ID3D12Resource_Map(it->results, 0, &read, (void **)&ticks)))
        return false;
    const struct marks *marks = &it->work.marks;
    for (struct gpu_mark *mark = marks->items; mark < marks->items + marks->count; mark++)
        if (mark->stamp != NO_STAMP)
            mark->ns =
                (int64_t)((double)(int64_t)(ticks[mark->stamp] - ticks[START_STAMP]) * ns_per_tick);
    ID3D12Resource_Unmap(it->results, 0, &written);
    return true;
}

/* The event may still be set for work that we gave up on, so the fence has the last word. */
static uint64_t await_fence(const struct command_queue *queue, uint64_t value, int64_t patience_ns)
{
    uint64_t reached = ID3D12Fence_GetCompletedValue(queue->fence);
    if (reached >= value || !patience_ns ||
        FAILED(ID3D12Fence_SetEventOnCompletion(queue->fence, value, queue->event)))
        return reached;
    while (reached < value &&
           WaitForSingleObject(queue->event, (DWORD)(patience_ns / 1000000)) == WAIT_OBJECT_0)
        reached = ID3D12Fence_GetCompletedValue(queue->fence);
    return reached;
}

/* When a device is removed, all its fences jump to the highest value. */
bool execution_finish(struct queue *queue, struct work *work, int64_t patience_ns)
{
    const struct command_queue *owner = (struct command_queue *)queue;
    struct execution *it = (struct execution *)work;
    uint64_t reached = await_fence(owner, it->fence_value, patience_ns);
    if (reached < it->fence_value)
        return false;
    if (reached == UINT64_MAX)
        observer_note_device_lost();
    work->timed = work->timed && reached != UINT64_MAX && read_times(it, owner->ns_per_tick);
    let_go_of_held(it);
    return true;
}
