/* Where the system and the probe call the hook. */
#include "probe/hook/d3d/d3d.h"
#include "probe/hook/queue_list.h"
#include "probe/hook/vulkan/device.h"
#include "probe/hook/windows/patch.h"

/* kernel32.dll's functions go on to those of kernelbase.dll, through its imports. */
static struct library libraries[] = {
    { "kernelbase.dll", .exports = child_exports },
    { "vulkan-1.dll", .exports = vulkan_exports, .ours_for = vulkan_ours_for_export },
    { "kernelbase.dll", .exports = event_exports, .only_with = "dxgi.dll" },
    { "dxgi.dll", .exports = dxgi_exports },
    { "d3d11.dll", .exports = d3d11_exports },
    { "d3d12.dll", .exports = d3d12_exports },
};
#define LIBRARIES_FOR_VULKAN 2

static void label(int api, const void *where, const char *name)
{
    static atomic_flag has_told;
    if (api == GPU_API_VULKAN)
        vulkan_label(where, name);
    else if (!atomic_flag_test_and_set(&has_told))
        observer_tell_runner("zones dropped");
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *unused);

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *unused)
{
    (void)unused;
    if (reason != DLL_PROCESS_ATTACH)
        return TRUE;
    patch_keep_loaded(module);
    observer_start(queue_list_end_frame, label);
    exports_replace(libraries,
                    observer_wants_only_vulkan() ? LIBRARIES_FOR_VULKAN : COUNT(libraries));
    return TRUE;
}
