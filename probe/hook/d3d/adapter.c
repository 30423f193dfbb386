/* What DXGI says of a GPU. */
#include "probe/hook/d3d/d3d.h"

#include <stdio.h>

/* Wine makes up the name of a GPU, also where Mesa draws on the CPU. */
static bool is_under_wine(void)
{
    return GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version");
}

struct adapter adapter_describe(IDXGIAdapter *adapter)
{
    struct adapter it = { "Direct3D", "unknown driver", is_under_wine() };
    DXGI_ADAPTER_DESC description;
    LARGE_INTEGER version;
    if (adapter && SUCCEEDED(IDXGIAdapter_GetDesc(adapter, &description)))
        WideCharToMultiByte(CP_UTF8, 0, description.Description, -1, it.name, sizeof it.name - 1,
                            NULL, NULL);
    if (adapter &&
        SUCCEEDED(IDXGIAdapter_CheckInterfaceSupport(adapter, &IID_IDXGIDevice, &version)))
        snprintf(it.driver, sizeof it.driver, "%u.%u.%u.%u", HIWORD(version.HighPart),
                 LOWORD(version.HighPart), HIWORD(version.LowPart), LOWORD(version.LowPart));
    return it;
}

typedef HRESULT factory_maker(const IID *interface_id, void **factory);

/* NULL if DXGI is too old, or missing. */
static void *make_factory(const IID *interface_id)
{
    HMODULE dxgi = LoadLibraryA("dxgi.dll");
    factory_maker *make = dxgi ? (void *)GetProcAddress(dxgi, "CreateDXGIFactory1") : NULL;
    void *factory = NULL;
    return make && SUCCEEDED(make(interface_id, &factory)) ? factory : NULL;
}

struct adapter adapter_describe_by_id(LUID id)
{
    IDXGIFactory4 *factory = make_factory(&IID_IDXGIFactory4);
    IDXGIAdapter *adapter = NULL;
    if (factory)
        IDXGIFactory4_EnumAdapterByLuid(factory, id, &IID_IDXGIAdapter, (void **)&adapter);
    struct adapter it = adapter_describe(adapter);
    d3d_release(adapter);
    d3d_release(factory);
    return it;
}

bool adapter_allows_tearing(void)
{
    IDXGIFactory5 *factory = make_factory(&IID_IDXGIFactory5);
    BOOL allows = FALSE;
    if (factory)
        IDXGIFactory5_CheckFeatureSupport(factory, DXGI_FEATURE_PRESENT_ALLOW_TEARING, &allows,
                                          sizeof allows);
    d3d_release(factory);
    return allows;
}
