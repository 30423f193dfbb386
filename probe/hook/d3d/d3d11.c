/* The program's calls to Direct3D 11. */
#include "probe/hook/d3d/context.h"
#include "probe/hook/frames.h"

static struct kind devices, contexts, annotations;

static const ID3D11DeviceContext2Vtbl *next(const ID3D11DeviceContext2 *handle)
{
    return methods_next(&contexts, handle);
}

/* A call of the program's has a block, and holds the context. */
static struct context *begin_call(const void *handle, enum hook_block block)
{
    bool is_programs = !observer_is_inside();
    observer_begin(block);
    return is_programs ? context_enter(handle) : NULL;
}

static void end_call(struct context *context)
{
    context_leave(context);
    observer_end();
}

/* ---- Work ----------------------------------------------------------------------------------- */

/* X(block, name, (more parameters), (more arguments)) */
/* clang-format off */
#define WORK_CALLS(X) \
    X(DRAW, Draw, (UINT a, UINT b), (a, b)) \
    X(DRAW, DrawIndexed, (UINT a, UINT b, INT c), (a, b, c)) \
    X(DRAW, DrawInstanced, (UINT a, UINT b, UINT c, UINT d), (a, b, c, d)) \
    X(DRAW, DrawIndexedInstanced, (UINT a, UINT b, UINT c, INT d, UINT e), (a, b, c, d, e)) \
    X(DRAW, DrawInstancedIndirect, (void *a, UINT b), (a, b)) \
    X(DRAW, DrawIndexedInstancedIndirect, (void *a, UINT b), (a, b)) \
    X(DRAW, Dispatch, (UINT a, UINT b, UINT c), (a, b, c)) \
    X(DRAW, DispatchIndirect, (void *a, UINT b), (a, b)) \
    X(DRAW, ClearRenderTargetView, (void *a, void *b), (a, b)) \
    X(DRAW, ClearDepthStencilView, (void *a, UINT b, FLOAT c, UINT8 d), (a, b, c, d)) \
    X(DRAW, ClearUnorderedAccessViewUint, (void *a, void *b), (a, b)) \
    X(DRAW, ClearUnorderedAccessViewFloat, (void *a, void *b), (a, b)) \
    X(DRAW, CopyResource, (void *a, void *b), (a, b)) \
    X(DRAW, CopySubresourceRegion, (void *a, UINT b, UINT c, UINT d, UINT e, void *f, UINT g, void *h), (a, b, c, d, e, f, g, h)) \
    X(DRAW, ResolveSubresource, (void *a, UINT b, void *c, UINT d, DXGI_FORMAT e), (a, b, c, d, e)) \
    X(DRAW, GenerateMips, (void *a), (a)) \
    X(DRAW, ExecuteCommandList, (void *a, BOOL b), (a, b)) \
    X(UPLOAD, UpdateSubresource, (void *a, UINT b, void *c, void *d, UINT e, UINT f), (a, b, c, d, e, f))

#define WORK_CALLS_OF_11_1(X) \
    X(DRAW, ClearView, (void *a, void *b, void *c, UINT d), (a, b, c, d)) \
    X(DRAW, CopySubresourceRegion1, (void *a, UINT b, UINT c, UINT d, UINT e, void *f, UINT g, void *h, UINT i), (a, b, c, d, e, f, g, h, i)) \
    X(UPLOAD, UpdateSubresource1, (void *a, UINT b, void *c, void *d, UINT e, UINT f, UINT g), (a, b, c, d, e, f, g))
/* clang-format on */

static struct context *begin_work(const void *handle, enum hook_block block)
{
    struct context *context = begin_call(handle, block);
    if (context)
        frames_note_work(0, 1);
    context_before_work(context);
    return context;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists of parameters */
#define DEFINE_WORK(block, name, parameters, arguments)                                            \
    static void work_##name(ID3D11DeviceContext2 *handle, WITH parameters)                         \
    {                                                                                              \
        struct context *context = begin_work(handle, BLOCK_##block);                               \
        next(handle)->name(handle, WITH arguments);                                                \
        context_after_work(context);                                                               \
        end_call(context);                                                                         \
    }
#define LIST_WORK(block, name, parameters, arguments)                                              \
    METHOD(ID3D11DeviceContext, name, work_##name),
#define LIST_WORK_OF_11_1(block, name, parameters, arguments)                                      \
    METHOD(ID3D11DeviceContext1, name, work_##name),
/* NOLINTEND(bugprone-macro-parentheses) */

WORK_CALLS(DEFINE_WORK)
WORK_CALLS_OF_11_1(DEFINE_WORK)

/* ---- Waits ---------------------------------------------------------------------------------- */

/* Each of these may send the work to the GPU. A wait is made without the context's lock, unless
 * Direct3D takes that itself. */
static bool begin_wait(const void *handle, bool sends)
{
    struct context *context = begin_call(handle, BLOCK_SYNC);
    if (sends)
        context_stop_batch(context);
    context_leave(context);
    return context;
}

static void end_wait(bool is_programs, const char *call, bool is_ready)
{
    observer_end();
    if (is_programs)
        observer_note_poll(is_ready);
    if (is_programs && is_ready && call)
        frames_wait_ended(GPU_API_DIRECT3D, call);
}

static void flush(ID3D11DeviceContext2 *handle)
{
    bool is_programs = begin_wait(handle, true);
    next(handle)->Flush(handle);
    end_wait(is_programs, "Flush", true);
}

/* To map a buffer for writing anew sends nothing, and is done for each object that is drawn. */
static HRESULT map(ID3D11DeviceContext2 *handle, ID3D11Resource *resource, UINT part, D3D11_MAP how,
                   UINT flags, D3D11_MAPPED_SUBRESOURCE *mapped)
{
    if (how == D3D11_MAP_WRITE_DISCARD || how == D3D11_MAP_WRITE_NO_OVERWRITE) {
        observer_begin(BLOCK_UPLOAD);
        HRESULT result = next(handle)->Map(handle, resource, part, how, flags, mapped);
        observer_end();
        return result;
    }
    bool is_programs = begin_wait(handle, true);
    HRESULT result = next(handle)->Map(handle, resource, part, how, flags, mapped);
    end_wait(is_programs, how == D3D11_MAP_WRITE ? NULL : "read-back",
             result != DXGI_ERROR_WAS_STILL_DRAWING);
    return result;
}

/* Programs ask for the results of earlier frames' queries between their draws, which sends nothing.
 * So the batch stops only for a query that is not ready. */
static HRESULT ask_about_query(ID3D11DeviceContext2 *handle, ID3D11Asynchronous *query, void *data,
                               UINT size, UINT flags)
{
    bool is_programs = begin_wait(handle, false);
    HRESULT result = next(handle)->GetData(handle, query, data, size, flags);
    if (is_programs && result == S_FALSE && !(flags & D3D11_ASYNC_GETDATA_DONOTFLUSH)) {
        struct context *context = context_enter(handle);
        context_stop_batch(context);
        context_leave(context);
    }
    end_wait(is_programs, "query", result != S_FALSE);
    return result;
}

/* ---- Labels --------------------------------------------------------------------------------- */

/* The caller leaves the observer, once it has passed the call on. */
static void add_label(void *object, bool begins, const wchar_t *name)
{
    if (!observer_enter())
        return;
    ID3D11DeviceContext *handle = d3d_as(object, &IID_ID3D11DeviceContext);
    struct context *context = handle ? context_enter(handle) : NULL;
    if (begins)
        context_begin_label(context, name);
    else
        context_end_label(context);
    context_leave(context);
    d3d_release(handle);
}

static void begin_numbered_event(ID3D11DeviceContext2 *handle, const wchar_t *name, INT number)
{
    add_label(handle, true, name);
    next(handle)->BeginEventInt(handle, name, number);
    observer_leave();
}

static void end_numbered_event(ID3D11DeviceContext2 *handle)
{
    add_label(handle, false, NULL);
    next(handle)->EndEvent(handle);
    observer_leave();
}

static const ID3DUserDefinedAnnotationVtbl *next_of_annotation(const void *annotation)
{
    return methods_next(&annotations, annotation);
}

static INT begin_event(ID3DUserDefinedAnnotation *annotation, const wchar_t *name)
{
    add_label(annotation, true, name);
    INT depth = next_of_annotation(annotation)->BeginEvent(annotation, name);
    observer_leave();
    return depth;
}

static INT end_event(ID3DUserDefinedAnnotation *annotation)
{
    add_label(annotation, false, NULL);
    INT depth = next_of_annotation(annotation)->EndEvent(annotation);
    observer_leave();
    return depth;
}

/* Engines name their passes only if they hear that a tool is listening. */
static BOOL is_listening(void *object)
{
    (void)object;
    return TRUE;
}

/* clang-format off */
static const struct method methods_of_contexts[] = {
    WORK_CALLS(LIST_WORK)
    WORK_CALLS_OF_11_1(LIST_WORK_OF_11_1)
    METHOD(ID3D11DeviceContext, Flush, flush),
    METHOD(ID3D11DeviceContext, Map, map),
    METHOD(ID3D11DeviceContext, GetData, ask_about_query),
    METHOD(ID3D11DeviceContext2, BeginEventInt, begin_numbered_event),
    METHOD(ID3D11DeviceContext2, EndEvent, end_numbered_event),
    METHOD(ID3D11DeviceContext2, IsAnnotationEnabled, is_listening),
    { 0 },
};
static struct kind contexts = { .methods = methods_of_contexts };

static const struct method methods_of_annotations[] = {
    METHOD(ID3DUserDefinedAnnotation, BeginEvent, begin_event),
    METHOD(ID3DUserDefinedAnnotation, EndEvent, end_event),
    METHOD(ID3DUserDefinedAnnotation, GetStatus, is_listening),
    { 0 },
};
static struct kind annotations = { .methods = methods_of_annotations };
/* clang-format on */

/* ---- Devices -------------------------------------------------------------------------------- */

static ULONG release_device(ID3D11Device *device)
{
    const ID3D11DeviceVtbl *theirs = methods_next(&devices, device);
    bool is_programs = observer_enter();
    ULONG references = theirs->Release(device);
    if (is_programs)
        references = context_note_release(device, references);
    observer_leave();
    return references;
}

static const struct method methods_of_devices[] = {
    METHOD(ID3D11Device, Release, release_device),
    { 0 },
};
static struct kind devices = { .methods = methods_of_devices };

/* A program can reach the factory through the device, without ever making one. */
static void follow(ID3D11Device *device)
{
    IDXGIDevice *of_dxgi = d3d_as(device, &IID_IDXGIDevice);
    IDXGIAdapter *adapter = NULL;
    IDXGIFactory *factory = NULL;
    if (of_dxgi && SUCCEEDED(IDXGIDevice_GetAdapter(of_dxgi, &adapter)))
        IDXGIAdapter_GetParent(adapter, &IID_IDXGIFactory, (void **)&factory);
    const struct adapter described = adapter_describe(adapter);
    dxgi_follow_factory(factory);
    d3d_release(factory);
    d3d_release(adapter);
    d3d_release(of_dxgi);

    ID3D11DeviceContext *handle;
    ID3D11Device_GetImmediateContext(device, &handle);
    ID3DUserDefinedAnnotation *annotation = d3d_as(handle, &IID_ID3DUserDefinedAnnotation);
    context_open(device, handle, &described);
    methods_replace(&devices, device);
    methods_replace(&contexts, handle);
    methods_replace(&annotations, annotation);
    d3d_release(annotation);
    d3d_release(handle);
}

/* The program may ask for the context or the swap chain alone. One that asks for nothing only wants
 * to know what the GPU can do. */
static void follow_any(ID3D11Device **device, ID3D11DeviceContext **handle, IDXGISwapChain **chain)
{
    ID3D11Device *found = device ? d3d_as(*device, &IID_ID3D11Device) : NULL;
    if (!found && handle && *handle)
        ID3D11DeviceContext_GetDevice(*handle, &found);
    if (!found && chain && *chain)
        IDXGISwapChain_GetDevice(*chain, &IID_ID3D11Device, (void **)&found);
    if (found) {
        observer_note_graphics();
        follow(found);
    }
    d3d_release(found);
}

/* Another thread may have to call the device for us, at a frame mark. */
static UINT for_threads(UINT flags)
{
    return flags & ~(UINT)D3D11_CREATE_DEVICE_SINGLETHREADED;
}

static PFN_D3D11_CREATE_DEVICE next_make;
static HRESULT make(IDXGIAdapter *adapter, D3D_DRIVER_TYPE type, HMODULE software, UINT flags,
                    const D3D_FEATURE_LEVEL *levels, UINT level_count, UINT version,
                    ID3D11Device **device, D3D_FEATURE_LEVEL *level, ID3D11DeviceContext **handle)
{
    bool is_programs = observer_enter();
    HRESULT result = next_make(adapter, type, software, for_threads(flags), levels, level_count,
                               version, device, level, handle);
    if (is_programs && SUCCEEDED(result))
        follow_any(device, handle, NULL);
    observer_leave();
    return result;
}

static PFN_D3D11_CREATE_DEVICE_AND_SWAP_CHAIN next_make_with_swap_chain;
static HRESULT make_with_swap_chain(IDXGIAdapter *adapter, D3D_DRIVER_TYPE type, HMODULE software,
                                    UINT flags, const D3D_FEATURE_LEVEL *levels, UINT level_count,
                                    UINT version, const DXGI_SWAP_CHAIN_DESC *wanted,
                                    IDXGISwapChain **chain, ID3D11Device **device,
                                    D3D_FEATURE_LEVEL *level, ID3D11DeviceContext **handle)
{
    bool is_programs = !observer_is_inside();
    DXGI_SWAP_CHAIN_DESC changed;
    if (is_programs && wanted && chain) {
        observer_note_graphics();
        changed = *wanted;
        changed.Flags = dxgi_before_swap_chain(wanted->SwapEffect, wanted->Flags);
        wanted = &changed;
    } else {
        observer_enter();
    }
    HRESULT result =
        next_make_with_swap_chain(adapter, type, software, for_threads(flags), levels, level_count,
                                  version, wanted, chain, device, level, handle);
    if (is_programs && SUCCEEDED(result))
        follow_any(device, handle, chain);
    dxgi_after_swap_chain(SUCCEEDED(result) && chain ? *chain : NULL);
    return result;
}

const struct exported d3d11_exports[] = {
    EXPORT("D3D11CreateDevice", make),
    EXPORT("D3D11CreateDeviceAndSwapChain", make_with_swap_chain),
    { 0 },
};
