/* On Windows the layer for Vulkan lies between the program and the loader. The loader would not
 * take it from a variable in a process that runs as administrator, as CI jobs often do, and to
 * register it would touch every other program. */
#include "probe/hook/vulkan/device.h"
#include "probe/hook/windows/exports.h"

static PFN_vkGetInstanceProcAddr next_find_for_instance;
static PFN_vkGetDeviceProcAddr next_find_for_device;

/* Direct3D may be built on Vulkan, as under Wine. What it looks up inside a call of the program's
 * is the loader's own, so its instances and devices are unknown here. */
static PFN_vkVoidFunction find_for_instance(VkInstance handle, const char *name)
{
    const struct instance *instance = handle ? instance_of(handle) : NULL;
    bool is_programs = handle ? instance && instance->handle == handle : !observer_is_inside();
    PFN_vkVoidFunction ours = is_programs ? vulkan_find_for_instance(handle, name) : NULL;
    return ours ? ours : next_find_for_instance(handle, name);
}

static PFN_vkVoidFunction find_for_device(VkDevice handle, const char *name)
{
    const struct device *device = handle ? device_of(handle) : NULL;
    return device && device->handle == handle ? vulkan_find_for_device(handle, name)
                                              : next_find_for_device(handle, name);
}

/* What we make passes through the loader, which prepares it for the layers below. */
static VkResult adopt(VkDevice device, void *object)
{
    (void)device, (void)object;
    return VK_SUCCESS;
}

struct below vulkan_below_instance(const VkInstanceCreateInfo *wanted)
{
    (void)wanted;
    return (struct below){ .find_for_instance = next_find_for_instance };
}

struct below vulkan_below_device(const VkDeviceCreateInfo *wanted)
{
    (void)wanted;
    return (struct below){ next_find_for_instance, next_find_for_device, adopt };
}

void *vulkan_ours_for_export(const char *name)
{
    return (void *)vulkan_find_export(name);
}

const struct exported vulkan_exports[] = {
    EXPORT("vkGetInstanceProcAddr", find_for_instance),
    EXPORT("vkGetDeviceProcAddr", find_for_device),
    { 0 },
};
