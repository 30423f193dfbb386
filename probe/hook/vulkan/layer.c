/* How the hook joins the loader's chain of layers, and follows instances and devices. */
#include "probe/hook/frames.h"
#include "probe/hook/preload.h"
#include "probe/hook/vulkan/stamps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct handles owners = HANDLES_EMPTY;
static atomic_uint owners_gone;

/* Every handle starts with a pointer that it shares with its instance or device. */
static const void *key_of(const void *handle)
{
    return *(const void *const *)handle;
}

static void *owner_of(const void *handle)
{
    static FAST_THREAD_LOCAL struct {
        const void *key;
        void *owner;
        unsigned owners_gone;
    } last;
    if (last.key != key_of(handle) || last.owners_gone != owners_gone) {
        last.key = key_of(handle);
        last.owners_gone = owners_gone;
        last.owner = handles_find(&owners, last.key);
    }
    return last.owner;
}

static void *owner_remove(const void *handle)
{
    void *owner = handles_remove(&owners, key_of(handle));
    owners_gone++;
    return owner;
}

struct instance *instance_of(const void *handle)
{
    return owner_of(handle);
}

struct device *device_of(const void *handle)
{
    return owner_of(handle);
}

const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

/* The loader adds its own structures to the program's. Those for instances and for devices begin
 * alike. */
static void *from_loader(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *link = chain_find(chain, type);
    while (link && link->function != function)
        link = chain_find(link->pNext, type);
    return (void *)link;
}

/* Some drivers give a newer version's name to a device that may not use it. */
#define FIND(name)                                                                                 \
    it->name = (PFN_vk##name)it->find(it->handle, "vk" #name "KHR");                               \
    it->name = it->name ? it->name : (PFN_vk##name)it->find(it->handle, "vk" #name);
#define FIND_EXACTLY(name) it->name = (PFN_vk##name)it->find(it->handle, "vk" #name);
#define FIND_COMMAND(name, parameters, arguments) FIND_EXACTLY(name)

static void describe_instance(struct instance *it, const VkApplicationInfo *program)
{
    it->make_xcb_surface = (surface_maker *)it->find(it->handle, "vkCreateXcbSurfaceKHR");
    it->make_xlib_surface = (surface_maker *)it->find(it->handle, "vkCreateXlibSurfaceKHR");
    INSTANCE_FUNCTIONS(FIND_EXACTLY)
    it->version = program ? program->apiVersion : 0;
    it->serves_gl = program && program->pEngineName && strstr(program->pEngineName, "zink") &&
                    observer_hooks_gl();
}

static VkResult create_instance(const VkInstanceCreateInfo *wanted,
                                const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = from_loader(
        wanted->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    PFN_vkGetInstanceProcAddr find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkResult result =
        ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(wanted, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct instance *it = handles_add(&owners, key_of(*handle), sizeof *it);
    if (!it)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    it->handle = *handle;
    it->find = find;
    describe_instance(it, wanted->pApplicationInfo);
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct instance *instance = owner_remove(handle);
    instance->DestroyInstance(handle, allocator);
    free(instance);
}

/* A driver gives its version in words only to a program that asks for Vulkan 1.1. */
static void name_device(struct device *it, const VkPhysicalDeviceProperties *properties)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES
    };
    VkPhysicalDeviceProperties2 more = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &driver };
    if (it->instance->version >= VK_API_VERSION_1_1 && properties->apiVersion >= VK_API_VERSION_1_2)
        it->instance->GetPhysicalDeviceProperties2(it->physical, &more);
    snprintf(it->name, sizeof it->name, "%s", properties->deviceName);
    if (driver.driverName[0])
        snprintf(it->driver, sizeof it->driver, "%s %s", driver.driverName, driver.driverInfo);
    else
        snprintf(it->driver, sizeof it->driver, "Vulkan driver %#x", properties->driverVersion);
}

/* The first that the program asked for and that can draw, or else compute, or else anything. */
static uint32_t main_family(const struct device *it, const VkDeviceCreateInfo *wanted)
{
    const VkQueueFlags abilities[] = { VK_QUEUE_GRAPHICS_BIT, VK_QUEUE_COMPUTE_BIT };
    for (size_t i = 0; i < COUNT(abilities); i++) {
        for (uint32_t asked = 0; asked < wanted->queueCreateInfoCount; asked++) {
            uint32_t family = wanted->pQueueCreateInfos[asked].queueFamilyIndex;
            if (family < MAX_FAMILIES && it->families[family].queueFlags & abilities[i])
                return family;
        }
    }
    return wanted->queueCreateInfoCount ? wanted->pQueueCreateInfos->queueFamilyIndex : 0;
}

static void describe_device(struct device *it, const VkDeviceCreateInfo *wanted)
{
    DEVICE_FUNCTIONS(FIND)
    WORK_COMMANDS(FIND_COMMAND)
    VkPhysicalDeviceProperties properties;
    it->instance->GetPhysicalDeviceProperties(it->physical, &properties);
    it->instance->GetPhysicalDeviceQueueFamilyProperties(it->physical, &(uint32_t){ MAX_FAMILIES },
                                                         it->families);
    name_device(it, &properties);
    it->ns_per_tick = properties.limits.timestampPeriod;
    it->is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    it->main_family = main_family(it, wanted);

    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(wanted->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    it->cannot_time = !it->adopt || (group && group->physicalDeviceCount > 1);
    it->pools = it->multiview_passes = it->memory = (struct handles)HANDLES_EMPTY;
    pthread_mutex_init(&it->chunks_lock, NULL);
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
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    VkResult result = create(physical, wanted, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct device *it = handles_add(&owners, key_of(*handle), sizeof *it);
    if (!it)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    it->handle = *handle;
    it->physical = physical;
    it->instance = instance;
    it->find = next->pfnNextGetDeviceProcAddr;
    it->adopt = data ? data->u.pfnSetDeviceLoaderData : NULL;
    describe_device(it, wanted);
    if (!instance->serves_gl)
        observer_note_graphics();
    return VK_SUCCESS;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    vulkan_forget_queues(device);
    vulkan_forget_commands(device);
    vulkan_forget_memory(device);
    stamps_destroy_chunks(device);
    owner_remove(handle);
    device->DestroyDevice(handle, allocator);
    free(device);
}

static PFN_vkVoidFunction listed(const struct layer_function *list, const char *name)
{
    for (; list->name && strncmp(name, "vk", 2) == 0; list++) {
        size_t size = strlen(list->name);
        if (strncmp(list->name, name + 2, size) == 0 &&
            (!name[2 + size] || strcmp(name + 2 + size, "KHR") == 0))
            return list->ours;
    }
    return NULL;
}

static PFN_vkVoidFunction find_for_instance(VkInstance handle, const char *name);
static PFN_vkVoidFunction find_for_device(VkDevice handle, const char *name);

static const struct layer_function chain_calls[] = {
    LAYER_FUNCTION(GetInstanceProcAddr, find_for_instance),
    LAYER_FUNCTION(GetDeviceProcAddr, find_for_device),
    LAYER_FUNCTION(CreateInstance, create_instance),
    LAYER_FUNCTION(DestroyInstance, destroy_instance),
    LAYER_FUNCTION(CreateDevice, create_device),
    LAYER_FUNCTION(DestroyDevice, destroy_device),
    { NULL, NULL },
};

/* Ours in place of a function that exists. The markers exist anyway: the manifest offers them, as a
 * debugger's does, since programs name their passes only if they find them. */
static PFN_vkVoidFunction substitute(const struct instance *instance, const char *name,
                                     PFN_vkVoidFunction next)
{
    const struct {
        const struct layer_function *list;
        bool applies;
    } lists[] = {
        { surface_calls, next },        { wait_calls, next },
        { queue_calls, next },          { command_calls, next },
        { pass_calls, next },           { memory_calls, next },
        { label_calls, true },          { queue_label_calls, true },
        { unused_marker_calls, !next }, { counted_calls, next && frames_are_inferred() },
    };
    PFN_vkVoidFunction ours = NULL;
    for (size_t i = 0; !ours && i < COUNT(lists); i++)
        ours = lists[i].applies ? listed(lists[i].list, name) : NULL;
    return ours && !instance->serves_gl ? ours : next;
}

static PFN_vkVoidFunction find_for_instance(VkInstance handle, const char *name)
{
    PFN_vkVoidFunction ours = listed(chain_calls, name);
    if (ours || !handle)
        return ours;
    const struct instance *instance = instance_of(handle);
    return substitute(instance, name, instance->find(handle, name));
}

static PFN_vkVoidFunction find_for_device(VkDevice handle, const char *name)
{
    const struct device *device = device_of(handle);
    PFN_vkVoidFunction next = device->find(handle, name), ours = listed(chain_calls, name);
    return next && ours ? ours : substitute(device->instance, name, next);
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
