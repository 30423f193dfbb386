/* Plays a script with Direct3D 11. Besides the words of window.h:
 *
 *     w0      makes the device together with a swap chain that copies
 *     DN      executes a deferred context's list, which copies N times
 *     TWORDS  plays the words, with commas for spaces, on a new thread, and waits for it
 *     rWORDS  plays them again and again on a new thread, until the program ends
 */
#include "window.h"

#include <d3d11_1.h>
#include <stdatomic.h>

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static ID3DUserDefinedAnnotation *annotation;
static ID3D11Resource *textures[3]; /* the last can be read */
static ID3D11Asynchronous *query;

static void make_device(bool with_swap_chain)
{
    const UINT flags = D3D11_CREATE_DEVICE_SINGLETHREADED * with_swap_chain;
    if (with_swap_chain) {
        const DXGI_SWAP_CHAIN_DESC wanted = { .BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                              .SampleDesc.Count = 1,
                                              .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                              .BufferCount = 1,
                                              .OutputWindow = make_window(),
                                              .Windowed = TRUE };
        chain = &chains[chain_count++];
        OK(D3D11CreateDeviceAndSwapChain(
            NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, flags, NULL, 0, D3D11_SDK_VERSION, &wanted,
            (IDXGISwapChain **)&chain->handle, &device, NULL, &context));
    } else {
        OK(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, flags, NULL, 0,
                             D3D11_SDK_VERSION, &device, NULL, &context));
    }
    for (int i = 0; i < 3; i++) {
        const D3D11_TEXTURE2D_DESC wanted = { SIDE,
                                              SIDE,
                                              1,
                                              1,
                                              DXGI_FORMAT_R8G8B8A8_UNORM,
                                              .SampleDesc.Count = 1,
                                              .Usage = i < 2 ? 0 : D3D11_USAGE_STAGING,
                                              .BindFlags = i < 2 ? D3D11_BIND_RENDER_TARGET : 0,
                                              .CPUAccessFlags = i < 2 ? 0 : D3D11_CPU_ACCESS_READ };
        OK(ID3D11Device_CreateTexture2D(device, &wanted, NULL, (ID3D11Texture2D **)&textures[i]));
    }
    const D3D11_QUERY_DESC event = { .Query = D3D11_QUERY_EVENT };
    OK(ID3D11Device_CreateQuery(device, &event, (ID3D11Query **)&query));
    OK(ID3D11DeviceContext_QueryInterface(context, &IID_ID3DUserDefinedAnnotation,
                                          (void **)&annotation));
}

static void release_device(void)
{
    release_swap_chains();
    for (int i = 0; i < 3; i++)
        RELEASE(textures[i]);
    RELEASE(query);
    RELEASE(annotation);
    RELEASE(context);
    REQUIRE(RELEASE(device) == 0);
    device = NULL;
}

/* The factory is reached through the device, as many engines do it. */
static void add_window(long kind)
{
    IDXGIDevice *of_dxgi;
    IDXGIAdapter *adapter;
    IDXGIFactory2 *factory;
    OK(ID3D11Device_QueryInterface(device, &IID_IDXGIDevice, (void **)&of_dxgi));
    OK(IDXGIDevice_GetAdapter(of_dxgi, &adapter));
    OK(IDXGIAdapter_GetParent(adapter, &IID_IDXGIFactory2, (void **)&factory));
    add_swap_chain(factory, device, kind);
    RELEASE(factory);
    RELEASE(adapter);
    RELEASE(of_dxgi);
}

static void copy(ID3D11DeviceContext *with, long times)
{
    for (long i = 0; i < times; i++)
        ID3D11DeviceContext_CopyResource(with, textures[i % 2], textures[1 - i % 2]);
}

static void copy_deferred(long times)
{
    ID3D11DeviceContext *deferred;
    ID3D11CommandList *list;
    OK(ID3D11Device_CreateDeferredContext(device, 0, &deferred));
    copy(deferred, times);
    OK(ID3D11DeviceContext_FinishCommandList(deferred, FALSE, &list));
    ID3D11DeviceContext_ExecuteCommandList(context, list, FALSE);
    RELEASE(list);
    RELEASE(deferred);
}

static void read_back(void)
{
    D3D11_MAPPED_SUBRESOURCE mapped;
    ID3D11DeviceContext_CopyResource(context, textures[2], textures[0]);
    OK(ID3D11DeviceContext_Map(context, textures[2], 0, D3D11_MAP_READ, 0, &mapped));
    ID3D11DeviceContext_Unmap(context, textures[2], 0);
}

static DWORD WINAPI play_with_commas(void *words)
{
    for (char *comma = words; (comma = strchr(comma, ','));)
        *comma = ' ';
    play(words);
    return 0;
}

static HANDLE render_thread;
static atomic_bool is_ending;

static DWORD WINAPI play_until_end(void *words)
{
    while (!is_ending)
        play_with_commas(words);
    return 0;
}

static void play_word(char letter, const char *text, long number)
{
    if (!device)
        make_device(letter == 'w' && number == 0);
    if (letter == 'w' && number > 0) {
        add_window(number);
    } else if (letter == 'd') {
        copy(context, number);
    } else if (letter == 'D') {
        copy_deferred(number);
    } else if (letter == '(' && ID3DUserDefinedAnnotation_GetStatus(annotation)) {
        ID3DUserDefinedAnnotation_BeginEvent(annotation, widen(text));
    } else if (letter == ')' && ID3DUserDefinedAnnotation_GetStatus(annotation)) {
        ID3DUserDefinedAnnotation_EndEvent(annotation);
    } else if (letter == 'I') {
        read_back();
    } else if (letter == 'O') {
        ID3D11DeviceContext_End(context, query);
        while (ID3D11DeviceContext_GetData(context, query, NULL, 0, 0) == S_FALSE)
            SwitchToThread();
    } else if (letter == 'T') {
        HANDLE thread = CreateThread(NULL, 0, play_with_commas, (void *)text, 0, NULL);
        WaitForSingleObject(thread, INFINITE);
        CloseHandle(thread);
    } else if (letter == 'r') {
        render_thread = CreateThread(NULL, 0, play_until_end, strdup(text), 0, NULL);
    } else if (letter == 'X') {
        release_device();
    } else if (!strchr("w()", letter)) {
        play_swap_chain_word(letter, number);
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    play_all(argv);
    is_ending = true;
    if (render_thread)
        WaitForSingleObject(render_thread, INFINITE);
    if (device)
        release_device(); /* Wine can crash if a process ends while it draws */
    return 0;
}
