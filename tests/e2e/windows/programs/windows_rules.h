/* Wine's swap chains take any flags, and have no display to wait for. This puts what Microsoft's
 * documentation says beneath the hook: a flip waits for a display of 10 Hz unless it may tear, and
 * wrong flags are refused. After `presents_until_removal` the device is gone.
 *
 * To get beneath the hook, it takes DXGI's own function before the hook has been loaded. */
#ifndef TESTS_WINDOWS_WINDOWS_RULES_H
#define TESTS_WINDOWS_WINDOWS_RULES_H

#include "window.h"

static HRESULT (*make_plain_factory)(const IID *interface_id, void **factory);
static IDXGISwapChain3Vtbl wines;
static long presents_until_removal;

static void WINAPI before_hook(void *module, DWORD reason, void *unused)
{
    (void)module, (void)unused;
    if (reason == DLL_PROCESS_ATTACH)
        make_plain_factory = (void *)GetProcAddress(GetModuleHandleA("dxgi"), "CreateDXGIFactory1");
}

__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK callback = before_hook;

static bool may_tear(IDXGISwapChain3 *handle)
{
    DXGI_SWAP_CHAIN_DESC1 description;
    OK(IDXGISwapChain3_GetDesc1(handle, &description));
    return description.Flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING;
}

static HRESULT present_by_rules(IDXGISwapChain3 *handle, UINT interval, UINT flags)
{
    bool tears = flags & DXGI_PRESENT_ALLOW_TEARING;
    if (tears && (interval || !may_tear(handle) || flags & DXGI_PRESENT_TEST))
        return DXGI_ERROR_INVALID_CALL;
    if (presents_until_removal-- <= 0)
        return DXGI_ERROR_DEVICE_REMOVED;
    if (!tears && !(flags & DXGI_PRESENT_TEST))
        Sleep(100);
    return wines.Present(handle, interval, flags);
}

static HRESULT present1_by_rules(IDXGISwapChain3 *handle, UINT interval, UINT flags,
                                 const DXGI_PRESENT_PARAMETERS *parameters)
{
    return parameters ? IDXGISwapChain3_Present(handle, interval, flags) : DXGI_ERROR_INVALID_CALL;
}

static HRESULT resize_by_rules(IDXGISwapChain3 *handle, UINT count, UINT width, UINT height,
                               DXGI_FORMAT format, UINT flags)
{
    if (may_tear(handle) != (bool)(flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING))
        return E_INVALIDARG;
    return wines.ResizeBuffers(handle, count, width, height, format, flags);
}

static void apply_windows_rules(void *queue, long presents)
{
    IDXGIFactory2 *factory;
    OK(make_plain_factory(&IID_IDXGIFactory2, (void **)&factory));
    IDXGISwapChain3 *handle = make_swap_chain(factory, queue, 0);
    IDXGISwapChain3Vtbl *table = (IDXGISwapChain3Vtbl *)handle->lpVtbl;
    REQUIRE(VirtualProtect(table, sizeof *table, PAGE_READWRITE, &(DWORD){ 0 }));
    wines = *table;
    table->Present = present_by_rules;
    table->Present1 = present1_by_rules;
    table->ResizeBuffers = resize_by_rules;
    presents_until_removal = presents;
    RELEASE(handle);
    RELEASE(factory);
}

#endif
