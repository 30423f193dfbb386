/* How the hook joins the chain of layers in Vulkan's loader. */
#include "probe/hook/preload.h"
#include "probe/hook/vulkan/device.h"

/* The loader adds its own structures to the program's. Those for instances and for devices begin
 * alike. */
static void *from_loader(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *link = chain_find(chain, type);
    while (link && link->function != function)
        link = chain_find(link->pNext, type);
    return (void *)link;
}

struct below vulkan_below_instance(const VkInstanceCreateInfo *wanted)
{
    VkLayerInstanceCreateInfo *link = from_loader(
        wanted->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    const VkLayerInstanceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    return (struct below){ .find_for_instance = next->pfnNextGetInstanceProcAddr };
}

struct below vulkan_below_device(const VkDeviceCreateInfo *wanted)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *link = from_loader(wanted->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *data = from_loader(wanted->pNext, type, VK_LOADER_DATA_CALLBACK);
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    return (struct below){ next->pfnNextGetInstanceProcAddr, next->pfnNextGetDeviceProcAddr,
                           data ? data->u.pfnSetDeviceLoaderData : NULL };
}

/* The layer's manifest, which the runner writes, names this function. */
EXPORTED VkResult framegate_negotiate(VkNegotiateLayerInterface *interface);

VkResult framegate_negotiate(VkNegotiateLayerInterface *interface)
{
    if (interface->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = vulkan_find_for_instance;
    interface->pfnGetDeviceProcAddr = vulkan_find_for_device;
    return VK_SUCCESS;
}
