/* A stand-in for Direct3D 11 and 12, with the methods that the adapters call. Its GPU runs only
 * when told to, and its work takes exactly the time asked for. It ends the program if it is used in
 * a way that Microsoft's documentation forbids. */
#ifndef TESTS_E2E_WINDOWS_PROGRAMS_STAND_IN_H
#define TESTS_E2E_WINDOWS_PROGRAMS_STAND_IN_H

#include <d3d11.h>
#include <d3d12.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : ((void)fprintf(stderr, "not so: %s\n", #condition), exit(1)))

/* Lets one type, struct object, serve for every interface. */
#define METHOD(function) ((void *)(function))

struct command {
    enum {
        WORK,
        STAMP,
        RESOLVE,
        SIGNAL
    } kind;
    struct object *target, *buffer, *allocator;
    uint64_t value, offset;
};

struct object {
    const void *methods;
    int references, type;
    uint64_t value; /* a queue's clock, a fence's value, or an allocator's commands still to run */
    uint64_t hz;
    uint64_t *numbers; /* a heap's or a buffer's; 0 was never written */
    struct object *allocator, *queue;
    struct command *commands;
    size_t count, room, done;
    bool is_open;
};

static struct {
    int objects;
    bool is_removed, is_stuck, lacks_copy_timestamps, is_disjoint;
    int makes_until_failure; /* 0 for never */
} stand_in;

static HRESULT object_make(const void *methods, int type, struct object **out)
{
    *out = NULL;
    if (stand_in.makes_until_failure > 0 && --stand_in.makes_until_failure == 0)
        return E_OUTOFMEMORY;
    *out = calloc(1, sizeof **out);
    REQUIRE(*out);
    **out = (struct object){ .methods = methods, .references = 1, .type = type };
    stand_in.objects++;
    return S_OK;
}

static ULONG object_hold(struct object *it)
{
    return ++it->references;
}

/* The memory stays, so that a later use is caught. */
static ULONG object_release(struct object *it)
{
    REQUIRE(it->references > 0);
    stand_in.objects -= it->references == 1;
    return --it->references;
}

#define UNKNOWN .AddRef = METHOD(object_hold), .Release = METHOD(object_release)

static HRESULT object_lacks_data(void)
{
    return DXGI_ERROR_NOT_FOUND;
}

#define NO_PRIVATE_DATA                                                                            \
    .GetPrivateData = METHOD(object_lacks_data), .SetPrivateData = METHOD(object_lacks_data)

static void command_add(struct object *it, struct command command)
{
    if (it->count == it->room) {
        it->room = 2 * it->room + 16;
        struct command *larger = realloc(it->commands, it->room * sizeof command);
        REQUIRE(larger);
        it->commands = larger;
    }
    it->commands[it->count++] = command;
}

/* Runs the queue's commands up to that count. */
static void gpu_run(struct object *queue, size_t end)
{
    for (; queue->done < end && !stand_in.is_removed && !stand_in.is_stuck; queue->done++) {
        const struct command *it = &queue->commands[queue->done];
        REQUIRE(it->kind == WORK || it->target->references > 0);
        if (it->allocator)
            it->allocator->value--;
        if (it->kind == WORK)
            queue->value += it->value * queue->hz / 1000000;
        if (it->kind == STAMP)
            it->target->numbers[it->value] = queue->value;
        if (it->kind == SIGNAL)
            it->target->value = it->value;
        for (size_t i = 0; it->kind == RESOLVE && i < it->value; i++) {
            REQUIRE(it->target->numbers[i] != 0);
            it->buffer->numbers[it->offset / 8 + i] = it->target->numbers[i];
        }
    }
}

/* ---- Direct3D 12 ---------------------------------------------------------------------------- */

static HRESULT allocator_reset(struct object *it)
{
    REQUIRE(it->value == 0 || stand_in.is_removed);
    return S_OK;
}

static HRESULT list_reset(struct object *it, struct object *allocator)
{
    REQUIRE(!it->is_open && allocator->type == it->type);
    it->is_open = true;
    it->allocator = allocator;
    it->count = 0;
    return S_OK;
}

static HRESULT list_close(struct object *it)
{
    REQUIRE(it->is_open);
    it->is_open = false;
    return S_OK;
}

static void list_stamp(struct object *it, struct object *heap, D3D12_QUERY_TYPE type, UINT query)
{
    REQUIRE(it->is_open && type == D3D12_QUERY_TYPE_TIMESTAMP && query < heap->room);
    REQUIRE(heap->type == (it->type == D3D12_COMMAND_LIST_TYPE_COPY ? 5 : 1));
    command_add(it, (struct command){ STAMP, heap, .value = query });
}

/* The program's lists have no allocator, and might be inside a render pass. */
static void list_resolve(struct object *it, struct object *heap, D3D12_QUERY_TYPE type, UINT first,
                         UINT count, struct object *buffer, UINT64 offset)
{
    REQUIRE(it->is_open && it->allocator && type == D3D12_QUERY_TYPE_TIMESTAMP && first == 0);
    REQUIRE(count <= heap->room && offset % 8 == 0 && offset / 8 + count <= buffer->room);
    command_add(it, (struct command){ RESOLVE, heap, buffer, .value = count, .offset = offset });
}

static HRESULT buffer_map(struct object *it, UINT part, const D3D12_RANGE *read, void **memory)
{
    REQUIRE(part == 0 && read->End <= 8 * it->room);
    it->is_open = true;
    *memory = it->numbers;
    return S_OK;
}

static void buffer_unmap(struct object *it)
{
    REQUIRE(it->is_open);
    it->is_open = false;
}

static UINT64 fence_value(struct object *it)
{
    return stand_in.is_removed ? UINT64_MAX : it->value;
}

static HRESULT fence_await(struct object *it, UINT64 value, HANDLE event)
{
    gpu_run(it->queue, it->queue->count);
    if (fence_value(it) >= value)
        SetEvent(event);
    return S_OK;
}

static HRESULT queue_signal(struct object *it, struct object *fence, UINT64 value)
{
    fence->queue = it;
    command_add(it, (struct command){ SIGNAL, fence, .value = value });
    return S_OK;
}

/* A list takes a little time of its own. */
static void queue_execute(struct object *it, UINT count, struct object *const *lists)
{
    struct object *list = lists[0];
    REQUIRE(count == 1 && !list->is_open && list->type == it->type);
    command_add(it, (struct command){ WORK, .value = 1 });
    for (size_t i = 0; i < list->count; i++) {
        command_add(it, list->commands[i]);
        it->commands[it->count - 1].allocator = list->allocator;
    }
    if (list->allocator)
        list->allocator->value += list->count;
}

static HRESULT queue_frequency(struct object *it, UINT64 *hz)
{
    *hz = it->hz;
    return S_OK;
}

static void *queue_describe(struct object *it, D3D12_COMMAND_QUEUE_DESC *description)
{
    *description = (D3D12_COMMAND_QUEUE_DESC){ .Type = it->type };
    return description;
}

static const ID3D12CommandQueueVtbl queue_methods = {
    UNKNOWN,
    NO_PRIVATE_DATA,
    .Signal = METHOD(queue_signal),
    .ExecuteCommandLists = METHOD(queue_execute),
    .GetTimestampFrequency = METHOD(queue_frequency),
    .GetDesc = METHOD(queue_describe),
};

static const ID3D12GraphicsCommandListVtbl list_methods = {
    UNKNOWN,
    NO_PRIVATE_DATA,
    .Reset = METHOD(list_reset),
    .Close = METHOD(list_close),
    .EndQuery = METHOD(list_stamp),
    .ResolveQueryData = METHOD(list_resolve),
};

static HRESULT numbers_make(int type, size_t count, struct object **out)
{
    static const ID3D12ResourceVtbl methods = { UNKNOWN, .Map = METHOD(buffer_map),
                                                .Unmap = METHOD(buffer_unmap) };
    if (FAILED(object_make(&methods, type, out)))
        return E_OUTOFMEMORY;
    (*out)->numbers = calloc(count, 8);
    (*out)->room = count;
    return S_OK;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): they have Direct3D's parameters */

static HRESULT make_heap(void *device, const D3D12_QUERY_HEAP_DESC *heap, REFIID id, void *out)
{
    REQUIRE(heap->Type != 5 || !stand_in.lacks_copy_timestamps);
    return numbers_make(heap->Type, heap->Count, out);
}

static HRESULT make_buffer(void *device, const D3D12_HEAP_PROPERTIES *memory, int flags,
                           const D3D12_RESOURCE_DESC *buffer, int state, void *clear, REFIID id,
                           void *out)
{
    REQUIRE(memory->Type == D3D12_HEAP_TYPE_READBACK && state == D3D12_RESOURCE_STATE_COPY_DEST);
    return numbers_make(0, buffer->Width / 8, out);
}

static HRESULT make_fence(void *device, UINT64 first, int flags, REFIID id, void *out)
{
    static const ID3D12FenceVtbl methods = { UNKNOWN, NO_PRIVATE_DATA,
                                             .GetCompletedValue = METHOD(fence_value),
                                             .SetEventOnCompletion = METHOD(fence_await) };
    return object_make(&methods, 0, out);
}

static HRESULT make_allocator(void *device, int type, REFIID id, void *out)
{
    static const ID3D12CommandAllocatorVtbl methods = { UNKNOWN, .Reset = METHOD(allocator_reset) };
    return object_make(&methods, type, out);
}

static HRESULT make_list(void *device, UINT node, int type, struct object *allocator, void *state,
                         REFIID id, struct object **out)
{
    return FAILED(object_make(&list_methods, type, out)) ? E_OUTOFMEMORY
                                                         : list_reset(*out, allocator);
}

static HRESULT device_features(void *device, int feature,
                               D3D12_FEATURE_DATA_D3D12_OPTIONS3 *options, UINT size)
{
    REQUIRE(feature == D3D12_FEATURE_D3D12_OPTIONS3 && size == sizeof *options);
    options->CopyQueueTimestampQueriesSupported = !stand_in.lacks_copy_timestamps;
    return S_OK;
}

static ID3D12DeviceVtbl device12_methods = {
    .CreateQueryHeap = METHOD(make_heap),
    .CreateCommittedResource = METHOD(make_buffer),
    .CreateFence = METHOD(make_fence),
    .CreateCommandAllocator = METHOD(make_allocator),
    .CreateCommandList = METHOD(make_list),
    .CheckFeatureSupport = METHOD(device_features),
};

static ID3D12Device device12 = { &device12_methods };

/* ---- Direct3D 11, whose context is a queue that runs at once -------------------------------- */

static HRESULT make_query(void *device, const D3D11_QUERY_DESC *query, void *out)
{
    return numbers_make(query->Query, 1, out);
}

static HRESULT device_removed(void *device)
{
    return stand_in.is_removed ? DXGI_ERROR_DEVICE_REMOVED : S_OK;
}

static void context_begin(struct object *it, struct object *query)
{
    REQUIRE(query->type == D3D11_QUERY_TIMESTAMP_DISJOINT && !it->is_open);
    it->is_open = true;
}

static void context_end(struct object *it, struct object *query)
{
    REQUIRE(it->is_open || query->type == D3D11_QUERY_EVENT);
    query->value = query->type == D3D11_QUERY_TIMESTAMP ? it->value : stand_in.is_disjoint;
    query->hz = it->hz;
    it->is_open &= query->type != D3D11_QUERY_TIMESTAMP_DISJOINT;
}

/* Nothing says that a removed device answers with an error, so this one never answers. */
static HRESULT context_result(void *it, struct object *query, void *result, UINT size, UINT flags)
{
    if (stand_in.is_removed)
        return S_FALSE;
    if (query->type == D3D11_QUERY_TIMESTAMP)
        *(uint64_t *)result = query->value;
    if (query->type == D3D11_QUERY_TIMESTAMP_DISJOINT)
        *(D3D11_QUERY_DATA_TIMESTAMP_DISJOINT *)result =
            (D3D11_QUERY_DATA_TIMESTAMP_DISJOINT){ query->hz, (BOOL)query->value };
    return S_OK;
}

/* NOLINTEND(misc-unused-parameters) */
#pragma GCC diagnostic pop

static const ID3D11DeviceVtbl device11_methods = {
    UNKNOWN,
    .CreateQuery = METHOD(make_query),
    .GetDeviceRemovedReason = METHOD(device_removed),
};

static const ID3D11DeviceContextVtbl context_methods = {
    UNKNOWN,
    .Begin = METHOD(context_begin),
    .End = METHOD(context_end),
    .GetData = METHOD(context_result),
};

#endif
