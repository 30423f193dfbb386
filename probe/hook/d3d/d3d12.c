/* The program's devices and fences in Direct3D 12. */
#include "probe/hook/d3d/d3d12.h"

#include "probe/hook/frames.h"
#include "probe/hook/windows/events.h"

#include <stdlib.h>

/* ---- Learning that an object has gone ------------------------------------------------------- */

/* An object releases its private data when it is destroyed. So we need no reference to it, and a
 * device that was removed can be made anew. */
struct watcher {
    IUnknown face;
    atomic_ulong references;
    struct handles *map;
    const void *object;
    void (*release)(void *entry);
};

static HRESULT watcher_query(IUnknown *face, const IID *interface_id, void **result)
{
    *result = IsEqualIID(interface_id, &IID_IUnknown) ? face : NULL;
    if (*result)
        IUnknown_AddRef(face);
    return *result ? S_OK : E_NOINTERFACE;
}

static ULONG watcher_hold(IUnknown *face)
{
    return ++((struct watcher *)face)->references;
}

static ULONG watcher_release(IUnknown *face)
{
    struct watcher *it = (struct watcher *)face;
    ULONG left = --it->references;
    if (left)
        return left;
    void *entry = handles_remove(it->map, it->object);
    observer_enter();
    if (entry)
        it->release(entry);
    observer_leave();
    free(entry);
    free(it);
    return 0;
}

void *d3d12_keep_with(void *object, struct handles *map, size_t size, void (*release)(void *entry))
{
    static IUnknownVtbl methods = { watcher_query, watcher_hold, watcher_release };
    static const GUID ours = { 0x6f1c0b52, 0x93d4, 0x4a7e, "framegat" };
    struct watcher *it = malloc(sizeof *it);
    if (!it)
        return NULL;
    *it = (struct watcher){ { &methods }, 1, map, object, release };
    bool is_watched =
        SUCCEEDED(ID3D12Object_SetPrivateDataInterface((ID3D12Object *)object, &ours, &it->face));
    watcher_release(&it->face);
    return is_watched ? handles_add(map, object, size) : NULL;
}

/* ---- Fences --------------------------------------------------------------------------------- */

static struct kind fences, devices;

static const ID3D12FenceVtbl *next_of_fence(const ID3D12Fence *fence)
{
    return methods_next(&fences, fence);
}

/* We cannot know which value the program wants, so any new one counts. */
static UINT64 ask_about_fence(ID3D12Fence *fence)
{
    static _Thread_local struct {
        const ID3D12Fence *fence;
        UINT64 value;
    } last;
    if (observer_is_inside() || d3d12_is_adapters(fence))
        return next_of_fence(fence)->GetCompletedValue(fence);
    observer_begin(BLOCK_SYNC);
    UINT64 value = next_of_fence(fence)->GetCompletedValue(fence);
    observer_end();
    bool is_new = value > (last.fence == fence ? last.value : 0);
    last.fence = fence;
    last.value = value;
    observer_note_poll(is_new);
    if (is_new)
        frames_wait_ended(GPU_API_DIRECT3D, "fence");
    return value;
}

/* Without an event, the call itself waits. */
static HRESULT ask_for_event(ID3D12Fence *fence, UINT64 value, HANDLE event)
{
    if (d3d12_is_adapters(fence))
        return next_of_fence(fence)->SetEventOnCompletion(fence, value, event);
    if (event && !observer_is_inside())
        events_note(event, EVENT_OF_FENCE);
    observer_begin(BLOCK_SYNC);
    HRESULT result = next_of_fence(fence)->SetEventOnCompletion(fence, value, event);
    observer_end();
    if (!event)
        frames_wait_ended(GPU_API_DIRECT3D, "fence");
    return result;
}

static const struct method methods_of_fences[] = {
    METHOD(ID3D12Fence, GetCompletedValue, ask_about_fence),
    METHOD(ID3D12Fence, SetEventOnCompletion, ask_for_event),
    { 0 },
};
static struct kind fences = { .methods = methods_of_fences };

/* ---- Devices -------------------------------------------------------------------------------- */

static const ID3D12DeviceVtbl *next(const ID3D12Device *device)
{
    return methods_next(&devices, device);
}

/* A call that makes something is wrapped in observer_enter and this. */
static HRESULT follow_made(HRESULT result, void **made, void (*follow)(void *handle))
{
    observer_leave();
    if (SUCCEEDED(result) && made && *made && !observer_is_inside()) {
        observer_enter();
        follow(*made);
        observer_leave();
    }
    return result;
}

static HRESULT make_queue(ID3D12Device *device, const D3D12_COMMAND_QUEUE_DESC *wanted,
                          const IID *interface_id, void **made)
{
    observer_enter();
    return follow_made(next(device)->CreateCommandQueue(device, wanted, interface_id, made), made,
                       command_queues_follow);
}

static HRESULT make_list(ID3D12Device *device, UINT nodes, D3D12_COMMAND_LIST_TYPE type,
                         ID3D12CommandAllocator *allocator, ID3D12PipelineState *state,
                         const IID *interface_id, void **made)
{
    observer_enter();
    return follow_made(
        next(device)->CreateCommandList(device, nodes, type, allocator, state, interface_id, made),
        made, lists_follow);
}

static void follow_fence(void *fence)
{
    methods_replace(&fences, fence);
}

static HRESULT make_fence(ID3D12Device *device, UINT64 value, D3D12_FENCE_FLAGS flags,
                          const IID *interface_id, void **made)
{
    observer_enter();
    return follow_made(next(device)->CreateFence(device, value, flags, interface_id, made), made,
                       follow_fence);
}

/* mingw's headers end before ID3D12Device4 and ID3D12Device9, which have another way to make each.
 */
/* clang-format off */
static const IID device4_id = { 0xe865df17, 0xa9ee, 0x46f9, { 0xa4, 0x63, 0x30, 0x98, 0x31, 0x5a, 0xa2, 0xe5 } };
static const IID device9_id = { 0x4c80e962, 0xf032, 0x4f60, { 0xbc, 0x9e, 0xeb, 0xc2, 0xcf, 0xa1, 0xd8, 0x3c } };
/* clang-format on */
enum {
    SLOT_OF_CREATE_COMMAND_LIST1 = 51,
    SLOT_OF_CREATE_COMMAND_QUEUE1 = 75,
};

static HRESULT make_list1(ID3D12Device *device, UINT nodes, UINT type, UINT flags,
                          const IID *interface_id, void **made)
{
    __typeof__(make_list1) *theirs =
        methods_next_in(&devices, device, SLOT_OF_CREATE_COMMAND_LIST1);
    observer_enter();
    return follow_made(theirs(device, nodes, type, flags, interface_id, made), made, lists_follow);
}

static HRESULT make_queue1(ID3D12Device *device, const D3D12_COMMAND_QUEUE_DESC *wanted,
                           const IID *maker, const IID *interface_id, void **made)
{
    __typeof__(make_queue1) *theirs =
        methods_next_in(&devices, device, SLOT_OF_CREATE_COMMAND_QUEUE1);
    observer_enter();
    return follow_made(theirs(device, wanted, maker, interface_id, made), made,
                       command_queues_follow);
}

static struct kind devices = {
    .methods =
        (const struct method[]){
            METHOD(ID3D12Device, CreateCommandQueue, make_queue),
            METHOD(ID3D12Device, CreateCommandList, make_list),
            METHOD(ID3D12Device, CreateFence, make_fence),
            { &device4_id, SLOT_OF_CREATE_COMMAND_LIST1, (void *)make_list1 },
            { &device9_id, SLOT_OF_CREATE_COMMAND_QUEUE1, (void *)make_queue1 },
            { 0 },
        }
};

static void follow_device(void *device)
{
    observer_note_graphics();
    methods_replace(&devices, device);
}

static HRESULT (*next_make_device)(IUnknown *, D3D_FEATURE_LEVEL, const IID *, void **);
static HRESULT make_device(IUnknown *adapter, D3D_FEATURE_LEVEL level, const IID *interface_id,
                           void **made)
{
    observer_enter();
    return follow_made(next_make_device(adapter, level, interface_id, made), made, follow_device);
}

/* ---- Factories of devices, by which a program chooses its Agility SDK ----------------------- */

/* clang-format off */
static const IID configuration1_id = { 0x8aaf9303, 0xad25, 0x48b9, { 0x9a, 0x57, 0xd9, 0xc3, 0x7e, 0x00, 0x9d, 0x9f } };
static const IID factory_id = { 0x61f307d3, 0xd34e, 0x4e7c, { 0x83, 0x74, 0x3b, 0xa4, 0xde, 0x23, 0xcc, 0xcb } };
/* clang-format on */
enum {
    SLOT_OF_CREATE_DEVICE_FACTORY = 4,
    SLOT_OF_CREATE_DEVICE = 9,
};

static struct kind configurations, factories;

/* D3D12GetInterface gives either of these, and much else. */
static void follow_interface(void *object)
{
    methods_replace(&configurations, object);
    methods_replace(&factories, object);
}

static HRESULT make_device_in_factory(IUnknown *factory, IUnknown *adapter, D3D_FEATURE_LEVEL level,
                                      const IID *interface_id, void **made)
{
    __typeof__(make_device_in_factory) *theirs =
        methods_next_in(&factories, factory, SLOT_OF_CREATE_DEVICE);
    observer_enter();
    return follow_made(theirs(factory, adapter, level, interface_id, made), made, follow_device);
}

static HRESULT make_factory(IUnknown *configuration, UINT version, const char *path,
                            const IID *interface_id, void **made)
{
    __typeof__(make_factory) *theirs =
        methods_next_in(&configurations, configuration, SLOT_OF_CREATE_DEVICE_FACTORY);
    observer_enter();
    return follow_made(theirs(configuration, version, path, interface_id, made), made,
                       follow_interface);
}

static const struct method methods_of_configurations[] = {
    { &configuration1_id, SLOT_OF_CREATE_DEVICE_FACTORY, (void *)make_factory },
    { 0 },
};
static struct kind configurations = { .methods = methods_of_configurations };

static const struct method methods_of_factories[] = {
    { &factory_id, SLOT_OF_CREATE_DEVICE, (void *)make_device_in_factory },
    { 0 },
};
static struct kind factories = { .methods = methods_of_factories };

static HRESULT (*next_get_interface)(const CLSID *, const IID *, void **);
static HRESULT get_interface(const CLSID *class_id, const IID *interface_id, void **made)
{
    observer_enter();
    return follow_made(next_get_interface(class_id, interface_id, made), made, follow_interface);
}

const struct exported d3d12_exports[] = {
    EXPORT("D3D12GetInterface", get_interface),
    EXPORT("D3D12CreateDevice", make_device),
    { 0 },
};
