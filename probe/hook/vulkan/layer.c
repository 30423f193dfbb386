/* Follows instances and devices, and hands the program our functions in place of the driver's. */
#include "probe/hook/frames.h"
#include "probe/hook/vulkan/stamps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct handles instances = HANDLES_EMPTY, devices = HANDLES_EMPTY;
static atomic_uint devices_changed;

/* Every handle starts with a pointer that it shares with its instance or device. */
static const void *key_of(const void *handle)
{
    return *(const void *const *)handle;
}

struct instance *instance_of(const void *handle)
{
    return handles_find(&instances, key_of(handle));
}

struct device *device_of(const void *handle)
{
    static FAST_THREAD_LOCAL struct {
        const void *key;
        struct device *device;
        unsigned devices_changed;
    } last;
    if (last.key != key_of(handle) || last.devices_changed != devices_changed) {
        last.key = key_of(handle);
        last.devices_changed = devices_changed;
        last.device = handles_find(&devices, last.key);
    }
    return last.device;
}

const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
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
    it->make_win32_surface = (surface_maker *)it->find(it->handle, "vkCreateWin32SurfaceKHR");
    INSTANCE_FUNCTIONS(FIND_EXACTLY)
    it->version = program ? program->apiVersion : 0;
    it->serves_other_api = program && program->pEngineName &&
                           strstr(program->pEngineName, "zink") && !observer_wants_only_vulkan();
}

static VkResult create_instance(const VkInstanceCreateInfo *wanted,
                                const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    PFN_vkGetInstanceProcAddr find = vulkan_below_instance(wanted).find_for_instance;
    VkResult result =
        ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(wanted, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct instance *it = handles_add(&instances, key_of(*handle), sizeof *it);
    if (!it)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    it->handle = *handle;
    it->find = find;
    describe_instance(it, wanted->pApplicationInfo);
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct instance *instance = handles_remove(&instances, key_of(handle));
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
    const struct below below = vulkan_below_device(wanted);
    const struct instance *instance = instance_of(physical);
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)below.find_for_instance(instance->handle, "vkCreateDevice");
    VkResult result = create(physical, wanted, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct device *it = handles_add(&devices, key_of(*handle), sizeof *it);
    if (!it)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    it->handle = *handle;
    it->physical = physical;
    it->instance = instance;
    it->find = below.find_for_device;
    it->adopt = below.adopt;
    describe_device(it, wanted);
    devices_changed++;
    if (!instance->serves_other_api)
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
    handles_remove(&devices, key_of(handle));
    devices_changed++;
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

static const struct layer_function chain_calls[] = {
    LAYER_FUNCTION(GetInstanceProcAddr, vulkan_find_for_instance),
    LAYER_FUNCTION(GetDeviceProcAddr, vulkan_find_for_device),
    LAYER_FUNCTION(CreateInstance, create_instance),
    LAYER_FUNCTION(DestroyInstance, destroy_instance),
    LAYER_FUNCTION(CreateDevice, create_device),
    LAYER_FUNCTION(DestroyDevice, destroy_device),
    { NULL, NULL },
};

/* Ours in place of a function that exists, or NULL. The markers exist anyway: the manifest offers
 * them, as a debugger's does, since programs name their passes only if they find them. */
static PFN_vkVoidFunction ours_for(const char *name, bool exists, bool counts_work)
{
    const struct {
        const struct layer_function *list;
        bool applies;
    } lists[] = {
        { surface_calls, exists },
        { wait_calls, exists },
        { queue_calls, exists },
        { command_calls, exists },
        { pass_calls, exists },
        { memory_calls, exists },
        { label_calls, true },
        { queue_label_calls, true },
        { unused_marker_calls, !exists },
        { counted_calls, exists && counts_work },
    };
    PFN_vkVoidFunction ours = NULL;
    for (size_t i = 0; !ours && i < COUNT(lists); i++)
        ours = lists[i].applies ? listed(lists[i].list, name) : NULL;
    return ours;
}

static PFN_vkVoidFunction substitute(const struct instance *instance, const char *name,
                                     PFN_vkVoidFunction next)
{
    PFN_vkVoidFunction ours = ours_for(name, next, frames_are_inferred());
    return ours && !instance->serves_other_api ? ours : next;
}

PFN_vkVoidFunction vulkan_find_for_instance(VkInstance handle, const char *name)
{
    PFN_vkVoidFunction ours = listed(chain_calls, name);
    if (ours || !handle)
        return ours;
    const struct instance *instance = instance_of(handle);
    return substitute(instance, name, instance->find(handle, name));
}

PFN_vkVoidFunction vulkan_find_for_device(VkDevice handle, const char *name)
{
    const struct device *device = device_of(handle);
    PFN_vkVoidFunction next = device->find(handle, name), ours = listed(chain_calls, name);
    return next && ours ? ours : substitute(device->instance, name, next);
}

PFN_vkVoidFunction vulkan_find_export(const char *name)
{
    PFN_vkVoidFunction ours = listed(chain_calls, name);
    return ours ? ours : ours_for(name, true, true);
}
