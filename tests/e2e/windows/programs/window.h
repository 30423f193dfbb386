/* What the programs that play a script with Direct3D share. These words are the same in both:
 *
 *     wN      makes a window and its swap chain: 1 flips, 2 also has an object to wait for,
 *             3 is made from a constant description
 *     f       sleeps for 30 ms unless the window has the focus
 *     uN      uses the Nth swap chain
 *     P p t   presents with vsync; the same with Present1; only tests
 *     R a     resizes the buffers; waits for the swap chain's object
 *     dN      copies a texture N times
 *     (NAME ) a label
 *     I O     waits until the GPU has finished; polls until then
 *     X       releases the device, which must then be gone, and makes another
 */
#ifndef TESTS_WINDOWS_WINDOW_H
#define TESTS_WINDOWS_WINDOW_H

#define COBJMACROS
#include "../../gpu/programs/script.h"

#include <initguid.h>

#include <dxgi1_4.h>

#define OK(call) REQUIRE(SUCCEEDED(call))
#define RELEASE(object) IUnknown_Release((IUnknown *)(object))

enum {
    SIDE = 512,
    WINDOW_SIDE = 64,
};

static struct chain {
    IDXGISwapChain3 *handle;
    HANDLE waitable;
    UINT flags;
} chains[4], *chain;
static size_t chain_count;

static HWND make_window(void)
{
    return CreateWindowA("static", "game", WS_POPUP | WS_VISIBLE, 0, 0, WINDOW_SIDE, WINDOW_SIDE,
                         NULL, NULL, NULL, NULL);
}

static IDXGISwapChain3 *make_swap_chain(IDXGIFactory2 *factory, void *device, UINT flags)
{
    const DXGI_SWAP_CHAIN_DESC1 wanted = { WINDOW_SIDE,
                                           WINDOW_SIDE,
                                           DXGI_FORMAT_R8G8B8A8_UNORM,
                                           .SampleDesc.Count = 1,
                                           .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                           .BufferCount = 2,
                                           .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD,
                                           .Flags = flags };
    IDXGISwapChain1 *made;
    OK(IDXGIFactory2_CreateSwapChainForHwnd(factory, device, make_window(), &wanted, NULL, NULL,
                                            &made));
    return (IDXGISwapChain3 *)made;
}

static IDXGISwapChain3 *make_from_constant(IDXGIFactory2 *factory, void *device)
{
    DXGI_SWAP_CHAIN_DESC *wanted = VirtualAlloc(NULL, sizeof *wanted, MEM_COMMIT, PAGE_READWRITE);
    *wanted = (DXGI_SWAP_CHAIN_DESC){ .BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                      .SampleDesc.Count = 1,
                                      .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                      .BufferCount = 2,
                                      .OutputWindow = make_window(),
                                      .Windowed = TRUE,
                                      .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD };
    REQUIRE(VirtualProtect(wanted, sizeof *wanted, PAGE_READONLY, &(DWORD){ 0 }));
    IDXGISwapChain *made;
    OK(IDXGIFactory2_CreateSwapChain(factory, device, wanted, &made));
    return (IDXGISwapChain3 *)made;
}

static void sleep_without_focus(void)
{
    HWND window = NULL;
    IDXGISwapChain3_GetHwnd(chain->handle, &window);
    if (GetForegroundWindow() != window)
        Sleep(30);
}

static void add_swap_chain(IDXGIFactory2 *factory, void *device, long kind)
{
    chain = &chains[chain_count++];
    chain->flags = kind == 2 ? DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT : 0;
    chain->handle = kind == 3 ? make_from_constant(factory, device)
                              : make_swap_chain(factory, device, chain->flags);
    if (kind == 2)
        chain->waitable = IDXGISwapChain3_GetFrameLatencyWaitableObject(chain->handle);
}

static void release_swap_chains(void)
{
    for (; chain_count; chain_count--)
        RELEASE(chains[chain_count - 1].handle);
}

static const wchar_t *widen(const char *text)
{
    static wchar_t wide[1000];
    MultiByteToWideChar(CP_UTF8, 0, strcmp(text, "*") == 0 ? "тени" : text, -1, wide, 1000);
    return wide;
}

/* A lost device is ignored, as by a careless program. */
static void check_present(HRESULT result)
{
    REQUIRE(SUCCEEDED(result) || result == DXGI_ERROR_DEVICE_REMOVED);
    for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);)
        DispatchMessageA(&message);
}

static void play_swap_chain_word(char letter, long number)
{
    const DXGI_PRESENT_PARAMETERS whole = { 0 };
    if (letter == 'u')
        chain = &chains[number];
    else if (letter == 'P' || letter == 't')
        check_present(IDXGISwapChain3_Present(chain->handle, letter == 'P',
                                              letter == 't' ? DXGI_PRESENT_TEST : 0));
    else if (letter == 'p')
        check_present(IDXGISwapChain3_Present1(chain->handle, 1, 0, &whole));
    else if (letter == 'f')
        sleep_without_focus();
    else if (letter == 'R')
        OK(IDXGISwapChain3_ResizeBuffers(chain->handle, 0, WINDOW_SIDE, WINDOW_SIDE,
                                         DXGI_FORMAT_UNKNOWN, chain->flags));
    else
        REQUIRE(letter == 'a' && WaitForSingleObjectEx(chain->waitable, 5000, FALSE) == 0);
}

#endif
