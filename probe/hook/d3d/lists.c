/* Follows Direct3D 12's command lists, and puts timestamps at their labels. */
#include "probe/hook/d3d/d3d12.h"
#include "probe/hook/frames.h"

#include <stdlib.h>

/* Labels past this many take the time of the one before. */
#define MAX_STAMPS 8192

static struct handles lists = HANDLES_EMPTY;
static struct kind command_lists;

static const ID3D12GraphicsCommandListVtbl *next(const ID3D12GraphicsCommandList *handle)
{
    return methods_next(&command_lists, handle);
}

const struct list *list_of(const void *handle)
{
    return handles_find(&lists, handle);
}

static void release(void *entry)
{
    struct list *list = entry;
    d3d_release(list->stamps);
    free(list->marks.items);
}

/* NULL without memory. */
static struct list *list_for(ID3D12GraphicsCommandList *handle)
{
    struct list *list = handles_find(&lists, handle);
    return list ? list : d3d12_keep_with(handle, &lists, sizeof *list, release);
}

static HRESULT reset(ID3D12GraphicsCommandList *handle, ID3D12CommandAllocator *allocator,
                     ID3D12PipelineState *state)
{
    struct list *list = handles_find(&lists, handle);
    if (list)
        list->marks.count = list->marks.skipped = list->stamp_count = list->work_commands = 0;
    return next(handle)->Reset(handle, allocator, state);
}

/* ---- Labels --------------------------------------------------------------------------------- */

static bool has_stamps(struct list *list, ID3D12GraphicsCommandList *handle)
{
    const D3D12_QUERY_HEAP_DESC wanted = { D3D12_QUERY_HEAP_TYPE_TIMESTAMP, .Count = MAX_STAMPS };
    ID3D12Device *device = NULL;
    if (!list->stamps &&
        SUCCEEDED(
            ID3D12GraphicsCommandList_GetDevice(handle, &IID_ID3D12Device, (void **)&device)) &&
        d3d12_can_time(device, ID3D12GraphicsCommandList_GetType(handle)))
        ID3D12Device_CreateQueryHeap(device, &wanted, &IID_ID3D12QueryHeap, (void **)&list->stamps);
    d3d_release(device);
    return list->stamps;
}

static void stamp(struct list *list, ID3D12GraphicsCommandList *handle, struct gpu_mark *mark)
{
    if (!mark || list->stamp_count == MAX_STAMPS || !has_stamps(list, handle))
        return;
    mark->stamp = list->stamp_count++;
    ID3D12GraphicsCommandList_EndQuery(handle, list->stamps, D3D12_QUERY_TYPE_TIMESTAMP,
                                       mark->stamp);
}

static void begin_event(ID3D12GraphicsCommandList *handle, UINT format, const void *data, UINT size)
{
    struct list *list = observer_enter() ? list_for(handle) : NULL;
    if (list)
        stamp(list, handle, names_add_event(&list->marks, format, data, size));
    next(handle)->BeginEvent(handle, format, data, size);
    observer_leave();
}

static void end_event(ID3D12GraphicsCommandList *handle)
{
    struct list *list = observer_enter() ? list_for(handle) : NULL;
    if (list)
        stamp(list, handle, marks_add_label(&list->marks, NULL, 0));
    next(handle)->EndEvent(handle);
    observer_leave();
}

/* ---- Commands that are counted for inferred frames ------------------------------------------ */

/* clang-format off */
#define WORK_COMMANDS(X) \
    X(DrawInstanced, (UINT a, UINT b, UINT c, UINT d), (a, b, c, d)) \
    X(DrawIndexedInstanced, (UINT a, UINT b, UINT c, INT d, UINT e), (a, b, c, d, e)) \
    X(Dispatch, (UINT a, UINT b, UINT c), (a, b, c)) \
    X(ExecuteIndirect, (void *a, UINT b, void *c, UINT64 d, void *e, UINT64 f), (a, b, c, d, e, f)) \
    X(CopyBufferRegion, (void *a, UINT64 b, void *c, UINT64 d, UINT64 e), (a, b, c, d, e)) \
    X(CopyTextureRegion, (void *a, UINT b, UINT c, UINT d, void *e, void *f), (a, b, c, d, e, f)) \
    X(CopyResource, (void *a, void *b), (a, b))
/* clang-format on */

static void count_command(ID3D12GraphicsCommandList *handle)
{
    struct list *list = frames_are_inferred() ? list_for(handle) : NULL;
    if (list)
        list->work_commands++;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists of parameters */
#define DEFINE_COUNTED(name, parameters, arguments)                                                \
    static void counted_##name(ID3D12GraphicsCommandList *handle, WITH parameters)                 \
    {                                                                                              \
        count_command(handle);                                                                     \
        next(handle)->name(handle, WITH arguments);                                                \
    }
#define LIST_COUNTED(name, parameters, arguments)                                                  \
    METHOD(ID3D12GraphicsCommandList, name, counted_##name),
/* NOLINTEND(bugprone-macro-parentheses) */

WORK_COMMANDS(DEFINE_COUNTED)

/* clang-format off */
static const struct method methods_of_command_lists[] = {
    METHOD(ID3D12GraphicsCommandList, Reset, reset),
    METHOD(ID3D12GraphicsCommandList, BeginEvent, begin_event),
    METHOD(ID3D12GraphicsCommandList, EndEvent, end_event),
    WORK_COMMANDS(LIST_COUNTED)
    { 0 },
};
static struct kind command_lists = { .methods = methods_of_command_lists };
/* clang-format on */

void lists_follow(void *handle)
{
    methods_replace(&command_lists, handle);
}
