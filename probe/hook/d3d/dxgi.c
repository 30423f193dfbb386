/* The program's swap chains: their presents and their vsync. */
#include "probe/hook/d3d/d3d.h"
#include "probe/hook/frames.h"
#include "probe/hook/system.h"
#include "probe/hook/windows/events.h"

static struct kind swap_chains, factories;

static const IDXGISwapChain3Vtbl *next(const IDXGISwapChain3 *chain)
{
    return methods_next(&swap_chains, chain);
}

/* Zeroed if that fails. */
static DXGI_SWAP_CHAIN_DESC1 description_of(IDXGISwapChain3 *chain)
{
    DXGI_SWAP_CHAIN_DESC1 description = { 0 };
    IDXGISwapChain3_GetDesc1(chain, &description);
    return description;
}

/* ---- Presents ------------------------------------------------------------------------------- */

/* With an interval of 0, a window that flips is still held to the display's rate unless it may
 * tear. To ask for that is an error in exclusive full screen, where it tears anyway. */
static UINT flags_without_vsync(IDXGISwapChain3 *chain, UINT flags)
{
    BOOL is_full_screen = FALSE;
    if (flags & DXGI_PRESENT_DO_NOT_SEQUENCE ||
        !(description_of(chain).Flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING))
        return flags;
    IDXGISwapChain3_GetFullscreenState(chain, &is_full_screen, NULL);
    return is_full_screen ? flags : flags | DXGI_PRESENT_ALLOW_TEARING;
}

static HRESULT pass_on(IDXGISwapChain3 *chain, UINT interval, UINT flags,
                       const DXGI_PRESENT_PARAMETERS *const *parameters)
{
    return parameters ? next(chain)->Present1(chain, interval, flags, *parameters)
                      : next(chain)->Present(chain, interval, flags);
}

/* A test shows nothing, and a present that would have had to wait is tried again. One to a covered
 * window is a frame, since the program has drawn it. */
static HRESULT any_present(IDXGISwapChain3 *chain, UINT interval, UINT flags,
                           const DXGI_PRESENT_PARAMETERS *const *parameters)
{
    if (observer_is_inside() || flags & DXGI_PRESENT_TEST || !observer_has_graphics())
        return pass_on(chain, interval, flags, parameters);

    observer_begin(BLOCK_SWAP);
    d3d11_before_present(chain);
    HRESULT result = observer_leads()
                         ? pass_on(chain, 0, flags_without_vsync(chain, flags), parameters)
                         : pass_on(chain, interval, flags, parameters);
    d3d11_after_present(chain);
    observer_end();

    HWND window = NULL;
    if (result == DXGI_ERROR_DEVICE_REMOVED || result == DXGI_ERROR_DEVICE_RESET)
        observer_note_device_lost();
    if (result != DXGI_ERROR_WAS_STILL_DRAWING &&
        frames_present(GPU_API_DIRECT3D, (uintptr_t)chain) &&
        SUCCEEDED(IDXGISwapChain3_GetHwnd(chain, &window)))
        window_raise((struct window){ WINDOW_WIN32, NULL, (uintptr_t)window });
    return result;
}

static HRESULT present(IDXGISwapChain3 *chain, UINT interval, UINT flags)
{
    return any_present(chain, interval, flags, NULL);
}

static HRESULT present1(IDXGISwapChain3 *chain, UINT interval, UINT flags,
                        const DXGI_PRESENT_PARAMETERS *parameters)
{
    return any_present(chain, interval, flags, &parameters);
}

/* ---- Other methods of a swap chain ---------------------------------------------------------- */

/* The flag for tearing must stay as it was made, and the program does not know that we set it. */
static UINT begin_resizing(IDXGISwapChain3 *chain, UINT flags)
{
    observer_enter();
    return flags | (description_of(chain).Flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING);
}

static HRESULT resize(IDXGISwapChain3 *chain, UINT count, UINT width, UINT height,
                      DXGI_FORMAT format, UINT flags)
{
    flags = begin_resizing(chain, flags);
    HRESULT result = next(chain)->ResizeBuffers(chain, count, width, height, format, flags);
    observer_leave();
    return result;
}

static HRESULT resize1(IDXGISwapChain3 *chain, UINT count, UINT width, UINT height,
                       DXGI_FORMAT format, UINT flags, const UINT *nodes, IUnknown *const *queues)
{
    flags = begin_resizing(chain, flags);
    HRESULT result =
        next(chain)->ResizeBuffers1(chain, count, width, height, format, flags, nodes, queues);
    observer_leave();
    return result;
}

static HANDLE get_waitable(IDXGISwapChain3 *chain)
{
    HANDLE handle = next(chain)->GetFrameLatencyWaitableObject(chain);
    if (handle)
        events_note(handle, EVENT_OF_SWAP_CHAIN);
    return handle;
}

static const struct method methods_of_swap_chains[] = {
    METHOD(IDXGISwapChain, Present, present),
    METHOD(IDXGISwapChain, ResizeBuffers, resize),
    METHOD(IDXGISwapChain1, Present1, present1),
    METHOD(IDXGISwapChain2, GetFrameLatencyWaitableObject, get_waitable),
    METHOD(IDXGISwapChain3, ResizeBuffers1, resize1),
    { 0 },
};
static struct kind swap_chains = { .methods = methods_of_swap_chains };

/* ---- Making swap chains --------------------------------------------------------------------- */

UINT dxgi_before_swap_chain(DXGI_SWAP_EFFECT effect, UINT flags)
{
    if (!observer_enter())
        return flags;
    frames_note_window();
    frames_forget_surface();
    d3d11_forget_abandoned();
    bool flips =
        effect == DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL || effect == DXGI_SWAP_EFFECT_FLIP_DISCARD;
    return observer_leads() && flips && adapter_allows_tearing()
               ? flags | DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING
               : flags;
}

void dxgi_after_swap_chain(void *swap_chain)
{
    observer_leave();
    if (!observer_is_inside())
        methods_replace(&swap_chains, swap_chain);
}

static const IDXGIFactory2Vtbl *next_of_factory(const IDXGIFactory2 *factory)
{
    return methods_next(&factories, factory);
}

static HRESULT make(IDXGIFactory2 *factory, IUnknown *device, DXGI_SWAP_CHAIN_DESC *wanted,
                    IDXGISwapChain **chain)
{
    if (!wanted)
        return next_of_factory(factory)->CreateSwapChain(factory, device, wanted, chain);
    command_queues_note_swap_chain(device);
    DXGI_SWAP_CHAIN_DESC changed = *wanted;
    changed.Flags = dxgi_before_swap_chain(wanted->SwapEffect, wanted->Flags);
    HRESULT result = next_of_factory(factory)->CreateSwapChain(factory, device, &changed, chain);
    dxgi_after_swap_chain(SUCCEEDED(result) ? *chain : NULL);
    return result;
}

/* Gives `changed`, or NULL for NULL. */
static const DXGI_SWAP_CHAIN_DESC1 *
begin_making(IUnknown *device, const DXGI_SWAP_CHAIN_DESC1 *wanted, DXGI_SWAP_CHAIN_DESC1 *changed)
{
    command_queues_note_swap_chain(device);
    *changed = wanted ? *wanted : (DXGI_SWAP_CHAIN_DESC1){ 0 };
    changed->Flags = dxgi_before_swap_chain(changed->SwapEffect, changed->Flags);
    return wanted ? changed : NULL;
}

static HRESULT end_making(HRESULT result, IDXGISwapChain1 **chain)
{
    dxgi_after_swap_chain(SUCCEEDED(result) ? *chain : NULL);
    return result;
}

static HRESULT make_for_window(IDXGIFactory2 *factory, IUnknown *device, HWND window,
                               const DXGI_SWAP_CHAIN_DESC1 *wanted,
                               const DXGI_SWAP_CHAIN_FULLSCREEN_DESC *full_screen,
                               IDXGIOutput *output, IDXGISwapChain1 **chain)
{
    DXGI_SWAP_CHAIN_DESC1 changed;
    wanted = begin_making(device, wanted, &changed);
    return end_making(next_of_factory(factory)->CreateSwapChainForHwnd(
                          factory, device, window, wanted, full_screen, output, chain),
                      chain);
}

static HRESULT make_for_composition(IDXGIFactory2 *factory, IUnknown *device,
                                    const DXGI_SWAP_CHAIN_DESC1 *wanted, IDXGIOutput *output,
                                    IDXGISwapChain1 **chain)
{
    DXGI_SWAP_CHAIN_DESC1 changed;
    wanted = begin_making(device, wanted, &changed);
    return end_making(next_of_factory(factory)->CreateSwapChainForComposition(
                          factory, device, wanted, output, chain),
                      chain);
}

static const struct method methods_of_factories[] = {
    METHOD(IDXGIFactory, CreateSwapChain, make),
    METHOD(IDXGIFactory2, CreateSwapChainForHwnd, make_for_window),
    METHOD(IDXGIFactory2, CreateSwapChainForComposition, make_for_composition),
    { 0 },
};
static struct kind factories = { .methods = methods_of_factories };

void dxgi_follow_factory(void *factory)
{
    methods_replace(&factories, factory);
}

/* ---- Making factories ----------------------------------------------------------------------- */

static HRESULT end_making_factory(HRESULT result, void **factory)
{
    observer_leave();
    if (SUCCEEDED(result) && factory && !observer_is_inside())
        dxgi_follow_factory(*factory);
    return result;
}

static HRESULT (*next_make_factory)(const IID *, void **);
static HRESULT make_factory(const IID *interface_id, void **factory)
{
    observer_enter();
    return end_making_factory(next_make_factory(interface_id, factory), factory);
}

static HRESULT (*next_make_factory1)(const IID *, void **);
static HRESULT make_factory1(const IID *interface_id, void **factory)
{
    observer_enter();
    return end_making_factory(next_make_factory1(interface_id, factory), factory);
}

static HRESULT (*next_make_factory2)(UINT, const IID *, void **);
static HRESULT make_factory2(UINT flags, const IID *interface_id, void **factory)
{
    observer_enter();
    return end_making_factory(next_make_factory2(flags, interface_id, factory), factory);
}

const struct exported dxgi_exports[] = {
    EXPORT("CreateDXGIFactory", make_factory),
    EXPORT("CreateDXGIFactory1", make_factory1),
    EXPORT("CreateDXGIFactory2", make_factory2),
    { 0 },
};
