/* How `--hook vulkan` joins the loader's chain of layers, and follows instances and devices. */
#include "probe/hook/vulkan_layer.h"

#include "probe/hook/timing.h"
#include "probe/hook/vulkan_timer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Every handle starts with a pointer that it shares with its instance or device. */
struct owner {
    const void *key;
    struct owner *next;
    union {
        struct instance instance;
        struct device device;
    };
};

static struct owner *owners;
static pthread_mutex_t owners_lock = PTHREAD_MUTEX_INITIALIZER;

static void owner_add(struct owner *owner, const void *handle)
{
    owner->key = *(const void *const *)handle;
    pthread_mutex_lock(&owners_lock);
    owner->next = owners;
    owners = owner;
    pthread_mutex_unlock(&owners_lock);
}

static struct owner *owner_find(const void *handle, bool remove)
{
    pthread_mutex_lock(&owners_lock);
    struct owner **link = &owners;
    while ((*link)->key != *(const void *const *)handle)
        link = &(*link)->next;
    struct owner *owner = *link;
    if (remove)
        *link = owner->next;
    pthread_mutex_unlock(&owners_lock);
    return owner;
}

struct instance *instance_of(const void *handle)
{
    return &owner_find(handle, false)->instance;
}

struct device *device_of(const void *handle)
{
    return &owner_find(handle, false)->device;
}

/* The loader adds its own structures to the program's. Those for instances and for devices begin
 * alike. */
static void *from_loader(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *link = chain;
    while (link && (link->sType != type || link->function != function))
        link = link->pNext;
    return (void *)link;
}

#define FIND(name) it->name = (PFN_vk##name)it->find(it->handle, "vk" #name);

static VkResult create_instance(const VkInstanceCreateInfo *wanted,
                                const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = from_loader(
        wanted->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    PFN_vkGetInstanceProcAddr find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    struct owner *owner = calloc(1, sizeof *owner);
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)find(NULL, "vkCreateInstance");
    VkResult result = owner ? create(wanted, allocator, handle) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS) {
        free(owner);
        return result;
    }
    struct instance *it = &owner->instance;
    it->handle = *handle;
    it->find = find;
    it->make_xcb_surface = (surface_maker *)find(*handle, "vkCreateXcbSurfaceKHR");
    it->make_xlib_surface = (surface_maker *)find(*handle, "vkCreateXlibSurfaceKHR");
    INSTANCE_FUNCTIONS(FIND)
    owner_add(owner, *handle);
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct owner *owner = owner_find(handle, true);
    owner->instance.DestroyInstance(handle, allocator);
    free(owner);
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *wanted,
                              const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *link = from_loader(wanted->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *data = from_loader(wanted->pNext, type, VK_LOADER_DATA_CALLBACK);
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;

    const struct instance *instance = instance_of(physical);
    struct owner *owner = calloc(1, sizeof *owner);
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    VkResult result =
        owner ? create(physical, wanted, allocator, handle) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS) {
        free(owner);
        return result;
    }
    struct device *it = &owner->device;
    it->handle = *handle;
    it->physical = physical;
    it->instance = instance;
    it->find = next->pfnNextGetDeviceProcAddr;
    it->adopt = data ? data->u.pfnSetDeviceLoaderData : NULL;
    DEVICE_FUNCTIONS(FIND)
    for (uint32_t i = 0; i < wanted->enabledExtensionCount; i++)
        it->presents |=
            strcmp(wanted->ppEnabledExtensionNames[i], VK_KHR_SWAPCHAIN_EXTENSION_NAME) == 0;
    it->timer = gpu_timer_open(it, wanted);
    owner_add(owner, *handle);
    return VK_SUCCESS;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct owner *owner = owner_find(handle, true);
    gpu_timer_close(owner->device.timer);
    owner->device.DestroyDevice(handle, allocator);
    free(owner);
}

static PFN_vkVoidFunction listed(const struct layer_function *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->ours;
}

static PFN_vkVoidFunction find_for_instance(VkInstance instance, const char *name);
static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name);

static const struct layer_function chain_calls[] = {
    { "vkGetInstanceProcAddr", (PFN_vkVoidFunction)find_for_instance },
    { "vkGetDeviceProcAddr", (PFN_vkVoidFunction)find_for_device },
    { "vkCreateInstance", (PFN_vkVoidFunction)create_instance },
    { "vkDestroyInstance", (PFN_vkVoidFunction)destroy_instance },
    { "vkCreateDevice", (PFN_vkVoidFunction)create_device },
    { "vkDestroyDevice", (PFN_vkVoidFunction)destroy_device },
    { NULL, NULL },
};

/* Ours in place of a function that exists. */
static PFN_vkVoidFunction substitute(const char *name, PFN_vkVoidFunction next)
{
    PFN_vkVoidFunction ours = listed(chain_calls, name);
    if (!ours && next)
        ours = listed(layer_calls, name);
    return ours ? ours : next;
}

static PFN_vkVoidFunction find_for_instance(VkInstance instance, const char *name)
{
    return substitute(name, instance && !listed(chain_calls, name)
                                ? instance_of(instance)->find(instance, name)
                                : NULL);
}

static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name)
{
    PFN_vkVoidFunction next = device_of(device)->find(device, name);
    return next ? substitute(name, next) : NULL;
}

/* The layer's manifest, which the runner writes, names this function. */
EXPORTED VkResult framegate_negotiate(VkNegotiateLayerInterface *interface);

VkResult framegate_negotiate(VkNegotiateLayerInterface *interface)
{
    if (interface->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = find_for_instance;
    interface->pfnGetDeviceProcAddr = find_for_device;
    return VK_SUCCESS;
}
