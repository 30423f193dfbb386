/* Follows Direct3D 12's command lists, and puts timestamps at their labels. */
#include "probe/hook/d3d/d3d12.h"
#include "probe/hook/frames.h"

#include <stdlib.h>

/* Labels past this many take the time of the one before. */
#define MAX_STAMPS 8192

static struct handles lists = HANDLES_EMPTY;
static struct kind command_lists;

/* Goes up whenever a list is reset or destroyed. */
static _Atomic uint64_t generation;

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
    generation++;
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
    if (list) {
        generation++;
        list->marks.count = list->marks.skipped = list->stamp_count = list->work_commands = 0;
        list->has_commands = list->is_waiting = list->will_suspend = list->is_suspended = false;
    }
    HRESULT result = next(handle)->Reset(handle, allocator, state);
    lists_follow(handle);
    return result;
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

/* Gives its number, or NO_STAMP. */
static uint32_t write_stamp(struct list *list, ID3D12GraphicsCommandList *handle)
{
    if (list->stamp_count == MAX_STAMPS || !has_stamps(list, handle))
        return NO_STAMP;
    ID3D12GraphicsCommandList_EndQuery(handle, list->stamps, D3D12_QUERY_TYPE_TIMESTAMP,
                                       list->stamp_count);
    lists_follow(handle);
    return list->stamp_count++;
}

/* Only a direct list has render passes. */
static void stamp(struct list *list, ID3D12GraphicsCommandList *handle, struct gpu_mark *mark)
{
    if (!mark || list->is_waiting)
        return;
    if (list->is_suspended)
        mark->stamp = list->suspending_stamp;
    else if (!list->has_commands &&
             ID3D12GraphicsCommandList_GetType(handle) == D3D12_COMMAND_LIST_TYPE_DIRECT)
        list->is_waiting = true;
    else
        mark->stamp = write_stamp(list, handle);
}

static void begin_event(ID3D12GraphicsCommandList *handle, UINT format, const void *data, UINT size)
{
    struct list *list = observer_enter() ? list_for(handle) : NULL;
    if (list)
        stamp(list, handle, names_add_event(&list->marks, format, data, size));
    next(handle)->BeginEvent(handle, format, data, size);
    lists_follow(handle);
    observer_leave();
}

static void end_event(ID3D12GraphicsCommandList *handle)
{
    struct list *list = observer_enter() ? list_for(handle) : NULL;
    if (list)
        stamp(list, handle, marks_add_label(&list->marks, NULL, 0));
    next(handle)->EndEvent(handle);
    lists_follow(handle);
    observer_leave();
}

/* ---- Commands, which show that no render pass is suspended ---------------------------------- */

/* mingw's headers end before ID3D12GraphicsCommandList4 and 6. */
/* clang-format off */
static const IID list4_id = { 0x8754318e, 0xd3a9, 0x4541, { 0x98, 0xcf, 0x64, 0x5b, 0x50, 0xdc, 0x48, 0x74 } };
static const IID list6_id = { 0xc3827890, 0xe548, 0x4cfa, { 0x96, 0xcf, 0x56, 0x89, 0xa9, 0x37, 0x0f, 0x80 } };
/* clang-format on */
enum {
    SLOT_OF_BEGIN_RENDER_PASS = 68,
    SLOT_OF_END_RENDER_PASS = 69,
    PASS_SUSPENDS = 2,
    PASS_RESUMES = 4,
};

static atomic_bool program_suspends;

static void admit_stamps(struct list *list, ID3D12GraphicsCommandList *handle)
{
    if (list->is_waiting) {
        observer_enter();
        list->marks.items[0].stamp = write_stamp(list, handle);
        observer_leave();
    }
    list->has_commands = true;
    list->is_waiting = list->is_suspended = false;
}

/* A list of nothing but labels could also lie between two parts of a render pass. */
static HRESULT close_list(ID3D12GraphicsCommandList *handle)
{
    struct list *list = program_suspends ? NULL : handles_find(&lists, handle);
    if (list)
        admit_stamps(list, handle);
    HRESULT result = next(handle)->Close(handle);
    lists_follow(handle);
    return result;
}

/* A list may have thousands of commands, and mostly only the first matters. */
static void note_command(ID3D12GraphicsCommandList *handle, bool is_counted)
{
    static _Thread_local struct {
        const void *handle;
        uint64_t generation;
    } last;
    uint64_t now = generation;
    is_counted = is_counted && frames_are_inferred();
    if ((last.handle == handle && last.generation == now && !is_counted) || observer_is_inside())
        return;
    struct list *list = list_for(handle);
    if (list) {
        admit_stamps(list, handle);
        list->work_commands += is_counted;
    }
    last.handle = list ? handle : NULL;
    last.generation = now;
}

static void begin_pass(ID3D12GraphicsCommandList *handle, UINT count, const void *targets,
                       const void *depth, UINT flags)
{
    struct list *list = observer_enter() ? list_for(handle) : NULL;
    if (flags & (PASS_SUSPENDS | PASS_RESUMES))
        program_suspends = true;
    if (list && !(flags & PASS_RESUMES))
        admit_stamps(list, handle);
    __typeof__(begin_pass) *theirs =
        methods_next_in(&command_lists, handle, SLOT_OF_BEGIN_RENDER_PASS);
    theirs(handle, count, targets, depth, flags);
    lists_follow(handle);
    if (list) {
        admit_stamps(list, handle);
        list->will_suspend = flags & PASS_SUSPENDS;
    }
    observer_leave();
}

static void end_pass(ID3D12GraphicsCommandList *handle)
{
    struct list *list = observer_enter() ? list_for(handle) : NULL;
    if (list && list->will_suspend) {
        list->suspending_stamp = write_stamp(list, handle);
        list->is_suspended = true;
    }
    __typeof__(end_pass) *theirs = methods_next_in(&command_lists, handle, SLOT_OF_END_RENDER_PASS);
    theirs(handle);
    lists_follow(handle);
    observer_leave();
}

/* Each has its interface and slot, and says whether it is counted for inferred frames. */
/* clang-format off */
#define COMMAND(X, name, ...) X(name, &IID_ID3D12GraphicsCommandList, SLOT_OF(ID3D12GraphicsCommandList, name), __VA_ARGS__)
#define COMMANDS(X) \
    COMMAND(X, DrawInstanced, true, (UINT a, UINT b, UINT c, UINT d), (a, b, c, d)) \
    COMMAND(X, DrawIndexedInstanced, true, (UINT a, UINT b, UINT c, INT d, UINT e), (a, b, c, d, e)) \
    COMMAND(X, Dispatch, true, (UINT a, UINT b, UINT c), (a, b, c)) \
    COMMAND(X, ExecuteIndirect, true, (void *a, UINT b, void *c, UINT64 d, void *e, UINT64 f), (a, b, c, d, e, f)) \
    COMMAND(X, CopyBufferRegion, true, (void *a, UINT64 b, void *c, UINT64 d, UINT64 e), (a, b, c, d, e)) \
    COMMAND(X, CopyTextureRegion, true, (void *a, UINT b, UINT c, UINT d, void *e, void *f), (a, b, c, d, e, f)) \
    COMMAND(X, CopyResource, true, (void *a, void *b), (a, b)) \
    COMMAND(X, CopyTiles, false, (void *a, void *b, void *c, void *d, UINT64 e, UINT f), (a, b, c, d, e, f)) \
    COMMAND(X, ResolveSubresource, false, (void *a, UINT b, void *c, UINT d, UINT e), (a, b, c, d, e)) \
    COMMAND(X, ExecuteBundle, false, (void *a), (a)) \
    COMMAND(X, ClearDepthStencilView, false, (SIZE_T a, UINT b, FLOAT c, UINT8 d, UINT e, void *f), (a, b, c, d, e, f)) \
    COMMAND(X, ClearRenderTargetView, false, (SIZE_T a, void *b, UINT c, void *d), (a, b, c, d)) \
    COMMAND(X, ClearUnorderedAccessViewUint, false, (UINT64 a, SIZE_T b, void *c, void *d, UINT e, void *f), (a, b, c, d, e, f)) \
    COMMAND(X, ClearUnorderedAccessViewFloat, false, (UINT64 a, SIZE_T b, void *c, void *d, UINT e, void *f), (a, b, c, d, e, f)) \
    COMMAND(X, DiscardResource, false, (void *a, void *b), (a, b)) \
    X(ResolveSubresourceRegion, &IID_ID3D12GraphicsCommandList1, 64, false, (void *a, UINT b, UINT c, UINT d, void *e, UINT f, void *g, UINT h, UINT i), (a, b, c, d, e, f, g, h, i)) \
    X(ExecuteMetaCommand, &list4_id, 71, false, (void *a, void *b, SIZE_T c), (a, b, c)) \
    X(BuildRaytracingAccelerationStructure, &list4_id, 72, false, (void *a, UINT b, void *c), (a, b, c)) \
    X(CopyRaytracingAccelerationStructure, &list4_id, 74, false, (UINT64 a, UINT64 b, UINT c), (a, b, c)) \
    X(DispatchRays, &list4_id, 76, false, (void *a), (a)) \
    X(DispatchMesh, &list6_id, 79, false, (UINT a, UINT b, UINT c), (a, b, c))
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists of parameters */
#define DEFINE_NOTED(name, interface_id, slot, is_counted, parameters, arguments)                  \
    static void noted_##name(ID3D12GraphicsCommandList *handle, WITH parameters)                   \
    {                                                                                              \
        note_command(handle, is_counted);                                                          \
        __typeof__(noted_##name) *theirs = methods_next_in(&command_lists, handle, slot);          \
        theirs(handle, WITH arguments);                                                            \
        lists_follow(handle);                                                                      \
    }
#define LIST_NOTED(name, interface_id, slot, ...) { interface_id, slot, (void *)noted_##name },
/* NOLINTEND(bugprone-macro-parentheses) */

COMMANDS(DEFINE_NOTED)

/* clang-format off */
static const struct method methods_of_command_lists[] = {
    METHOD(ID3D12GraphicsCommandList, Reset, reset),
    METHOD(ID3D12GraphicsCommandList, Close, close_list),
    METHOD(ID3D12GraphicsCommandList, BeginEvent, begin_event),
    METHOD(ID3D12GraphicsCommandList, EndEvent, end_event),
    { &list4_id, SLOT_OF_BEGIN_RENDER_PASS, (void *)begin_pass },
    { &list4_id, SLOT_OF_END_RENDER_PASS, (void *)end_pass },
    COMMANDS(LIST_NOTED)
    { 0 },
};
static struct kind command_lists = { .methods = methods_of_command_lists };
/* clang-format on */

void lists_follow(void *handle)
{
    methods_replace(&command_lists, handle);
}
