/* Direct3D 11 and 12, each with a swap chain on a small window that does not take the focus. */
#include "runner/os/graphics.h"

#define COBJMACROS
#include "runner/os/windows/win32.h"

#include <initguid.h> /* before the next three, so that they define their interfaces' ids */

#include <d3d11.h>
#include <d3d12.h>
#include <dxgi1_4.h>

#define SIDE 256
#define BUFFERS 2

static const float colour[] = { 0.1F, 0.2F, 0.3F, 1 };

/* Only Windows' own copy will do, and not one that lies in the current folder. */
static void *find_function(const char *library, const char *name, struct error *err)
{
    HMODULE module = LoadLibraryExA(library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    void *function = module ? (void *)GetProcAddress(module, name) : NULL;
    if (!function)
        fail(err, ERR_NOT_FOUND, "%s is not installed", library);
    return function;
}

static bool succeeds(HRESULT result, enum error_kind kind, const char *otherwise, struct error *err)
{
    return SUCCEEDED(result) ||
           fail(err, kind, "%s (error %#lx)", otherwise, (unsigned long)result);
}

/* `source` is a device of Direct3D 11, or a queue of Direct3D 12. */
static bool open_swap_chain(void *source, IDXGISwapChain1 **chain, struct error *err)
{
    HRESULT(WINAPI * create)
    (REFIID, void **) = find_function("dxgi.dll", "CreateDXGIFactory1", err);
    IDXGIFactory2 *factory;
    if (!create || !succeeds(create(&IID_IDXGIFactory2, (void **)&factory), ERR_SYSTEM,
                             "DXGI did not start", err))
        return false;

    HWND window = CreateWindowExA(WS_EX_NOACTIVATE | WS_EX_TOOLWINDOW, "STATIC", "", WS_POPUP, 0, 0,
                                  SIDE, SIDE, NULL, NULL, NULL, NULL);
    if (!window)
        return fail(err, ERR_NOT_FOUND, "there is no desktop for a window");
    ShowWindow(window, SW_SHOWNOACTIVATE);
    const DXGI_SWAP_CHAIN_DESC1 wanted = {
        .Width = SIDE,
        .Height = SIDE,
        .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc.Count = 1,
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = BUFFERS,
        .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD,
    };
    HRESULT result =
        IDXGIFactory2_CreateSwapChainForHwnd(factory, source, window, &wanted, NULL, NULL, chain);
    if (result == DXGI_ERROR_NOT_CURRENTLY_AVAILABLE)
        return fail(err, ERR_NOT_FOUND, "a service has no desktop for a swap chain");
    return succeeds(result, ERR_SYSTEM, "there is no swap chain", err);
}

static bool present(IDXGISwapChain1 *chain, struct error *err)
{
    for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);)
        DispatchMessageA(&message);
    return succeeds(IDXGISwapChain1_Present(chain, 0, 0), ERR_SYSTEM, "Present failed", err);
}

static bool draw_with_d3d11(size_t frames, struct error *err)
{
    PFN_D3D11_CREATE_DEVICE create = find_function("d3d11.dll", "D3D11CreateDevice", err);
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    IDXGISwapChain1 *chain;
    ID3D11Resource *buffer;
    ID3D11RenderTargetView *view;
    if (!create ||
        !succeeds(create(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION,
                         &device, NULL, &context),
                  ERR_NOT_FOUND, "no driver offers a device", err) ||
        !open_swap_chain(device, &chain, err) ||
        !succeeds(IDXGISwapChain1_GetBuffer(chain, 0, &IID_ID3D11Resource, (void **)&buffer),
                  ERR_SYSTEM, "the swap chain has no buffer", err) ||
        !succeeds(ID3D11Device_CreateRenderTargetView(device, buffer, NULL, &view), ERR_SYSTEM,
                  "the buffer cannot be drawn to", err))
        return false;

    for (size_t frame = 0; frame < frames; frame++) {
        ID3D11DeviceContext_ClearRenderTargetView(context, view, colour);
        if (!present(chain, err))
            return false;
    }
    return true;
}

static void change_state(ID3D12GraphicsCommandList *list, ID3D12Resource *buffer,
                         D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after)
{
    const D3D12_RESOURCE_BARRIER barrier = {
        .Transition = { buffer, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before, after },
    };
    ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
}

/* Commands that clear one of the swap chain's buffers, or NULL. */
static ID3D12CommandList *record_clear(ID3D12Device *device, IDXGISwapChain3 *chain, UINT index)
{
    const D3D12_DESCRIPTOR_HEAP_DESC one_view = { .Type = D3D12_DESCRIPTOR_HEAP_TYPE_RTV,
                                                  .NumDescriptors = 1 };
    ID3D12Resource *buffer;
    ID3D12DescriptorHeap *heap;
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    if (FAILED(IDXGISwapChain3_GetBuffer(chain, index, &IID_ID3D12Resource, (void **)&buffer)) ||
        FAILED(ID3D12Device_CreateDescriptorHeap(device, &one_view, &IID_ID3D12DescriptorHeap,
                                                 (void **)&heap)) ||
        FAILED(ID3D12Device_CreateCommandAllocator(device, D3D12_COMMAND_LIST_TYPE_DIRECT,
                                                   &IID_ID3D12CommandAllocator,
                                                   (void **)&allocator)) ||
        FAILED(ID3D12Device_CreateCommandList(device, 0, D3D12_COMMAND_LIST_TYPE_DIRECT, allocator,
                                              NULL, &IID_ID3D12GraphicsCommandList,
                                              (void **)&list)))
        return NULL;

    D3D12_CPU_DESCRIPTOR_HANDLE view;
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &view);
    ID3D12Device_CreateRenderTargetView(device, buffer, NULL, view);
    change_state(list, buffer, D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list, view, colour, 0, NULL);
    change_state(list, buffer, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
    return SUCCEEDED(ID3D12GraphicsCommandList_Close(list)) ? (ID3D12CommandList *)list : NULL;
}

/* Each frame is waited for, so that its list is free to run again. */
static bool play_d3d12(ID3D12Device *device, ID3D12CommandQueue *queue, IDXGISwapChain3 *chain,
                       size_t frames, struct error *err)
{
    ID3D12CommandList *lists[BUFFERS];
    for (UINT i = 0; i < BUFFERS; i++)
        if (!(lists[i] = record_clear(device, chain, i)))
            return fail(err, ERR_SYSTEM, "commands could not be recorded");
    ID3D12Fence *fence;
    HANDLE done = CreateEventA(NULL, FALSE, FALSE, NULL);
    if (!succeeds(ID3D12Device_CreateFence(device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                           (void **)&fence),
                  ERR_SYSTEM, "there is no fence", err))
        return false;

    for (size_t frame = 1; frame <= frames; frame++) {
        ID3D12CommandQueue_ExecuteCommandLists(
            queue, 1, &lists[IDXGISwapChain3_GetCurrentBackBufferIndex(chain)]);
        if (!present((IDXGISwapChain1 *)chain, err))
            return false;
        if (FAILED(ID3D12CommandQueue_Signal(queue, fence, frame)) ||
            FAILED(ID3D12Fence_SetEventOnCompletion(fence, frame, done)) ||
            WaitForSingleObject(done, INFINITE) != WAIT_OBJECT_0)
            return fail(err, ERR_SYSTEM, "the device did not do its work");
    }
    return true;
}

static bool draw_with_d3d12(size_t frames, struct error *err)
{
    PFN_D3D12_CREATE_DEVICE create = find_function("d3d12.dll", "D3D12CreateDevice", err);
    const D3D12_COMMAND_QUEUE_DESC direct = { .Type = D3D12_COMMAND_LIST_TYPE_DIRECT };
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    IDXGISwapChain1 *chain;
    IDXGISwapChain3 *newer;
    return create &&
           succeeds(create(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device),
                    ERR_NOT_FOUND, "no driver offers a device", err) &&
           succeeds(ID3D12Device_CreateCommandQueue(device, &direct, &IID_ID3D12CommandQueue,
                                                    (void **)&queue),
                    ERR_SYSTEM, "there is no queue", err) &&
           open_swap_chain(queue, &chain, err) &&
           succeeds(IDXGISwapChain1_QueryInterface(chain, &IID_IDXGISwapChain3, (void **)&newer),
                    ERR_SYSTEM, "the swap chain is too old", err) &&
           play_d3d12(device, queue, newer, frames, err);
}

const struct graphics_api graphics_apis[GRAPHICS_API_COUNT] = {
    { "d3d11", "Direct3D 11", draw_with_d3d11 },
    { "d3d12", "Direct3D 12", draw_with_d3d12 },
};
