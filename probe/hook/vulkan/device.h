/* What the Vulkan layer keeps for each of the program's instances and devices, and what its files
 * give each other. */
#ifndef PROBE_HOOK_VULKAN_DEVICE_H
#define PROBE_HOOK_VULKAN_DEVICE_H

#include "probe/hook/handles.h"
#include "probe/hook/queue.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#include <stdatomic.h>

/* clang-format off */
#define INSTANCE_FUNCTIONS(X) \
    X(DestroyInstance) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
    X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceMemoryProperties) \
    X(GetPhysicalDeviceSurfaceSupportKHR) \
    X(GetPhysicalDeviceSurfacePresentModesKHR) X(DestroySurfaceKHR)

/* The commands that give work, as X(name, (more parameters), (more arguments)). They are counted
 * for inferred frames. */
#define WORK_COMMANDS(X) \
    X(CmdDraw, (uint32_t a, uint32_t b, uint32_t c, uint32_t d), (a, b, c, d)) \
    X(CmdDrawIndexed, (uint32_t a, uint32_t b, uint32_t c, int32_t d, uint32_t e), (a, b, c, d, e)) \
    X(CmdDrawIndirect, (VkBuffer a, VkDeviceSize b, uint32_t c, uint32_t d), (a, b, c, d)) \
    X(CmdDrawIndexedIndirect, (VkBuffer a, VkDeviceSize b, uint32_t c, uint32_t d), (a, b, c, d)) \
    X(CmdDispatch, (uint32_t a, uint32_t b, uint32_t c), (a, b, c)) \
    X(CmdDispatchIndirect, (VkBuffer a, VkDeviceSize b), (a, b)) \
    X(CmdFillBuffer, (VkBuffer a, VkDeviceSize b, VkDeviceSize c, uint32_t d), (a, b, c, d)) \
    X(CmdCopyBuffer, (VkBuffer a, VkBuffer b, uint32_t c, const VkBufferCopy *d), (a, b, c, d)) \
    X(CmdCopyBufferToImage, (VkBuffer a, VkImage b, VkImageLayout c, uint32_t d, const VkBufferImageCopy *e), (a, b, c, d, e)) \
    X(CmdCopyImageToBuffer, (VkImage a, VkImageLayout b, VkBuffer c, uint32_t d, const VkBufferImageCopy *e), (a, b, c, d, e))

#define DEVICE_FUNCTIONS(X) \
    X(DestroyDevice) X(GetDeviceQueue) X(GetDeviceQueue2) X(CreateSwapchainKHR) X(QueuePresentKHR) \
    X(AcquireNextImageKHR) X(AcquireNextImage2KHR) X(QueueSubmit) X(QueueSubmit2) \
    X(QueueWaitIdle) X(DeviceWaitIdle) X(WaitForFences) X(WaitSemaphores) X(GetFenceStatus) \
    X(GetSemaphoreCounterValue) X(GetEventStatus) X(CreateFence) X(DestroyFence) X(ResetFences) \
    X(CreateQueryPool) X(DestroyQueryPool) X(CreateCommandPool) X(DestroyCommandPool) \
    X(AllocateCommandBuffers) X(FreeCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) \
    X(CreateRenderPass) X(CreateRenderPass2) X(DestroyRenderPass) \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdNextSubpass) X(CmdNextSubpass2) \
    X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdBeginRendering) X(CmdEndRendering) \
    X(CmdExecuteCommands) X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CmdCopyQueryPoolResults) \
    X(CmdPipelineBarrier) X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) \
    X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT) \
    X(CmdDebugMarkerBeginEXT) X(CmdDebugMarkerEndEXT)
/* clang-format on */

#define FUNCTION_MEMBER(name) PFN_vk##name name;
#define COMMAND_MEMBER(name, parameters, arguments) FUNCTION_MEMBER(name)

struct window_surface;
typedef VkResult surface_maker(VkInstance instance, const struct window_surface *wanted,
                               const VkAllocationCallbacks *allocator, VkSurfaceKHR *surface);

/* In both, the functions are those of the next layer, or of the driver, under either of their
 * names. They are looked up at creation, since later the loader answers with our own. */
struct instance {
    struct entry entry;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr find;
    surface_maker *make_xcb_surface, *make_xlib_surface, *make_win32_surface;
    INSTANCE_FUNCTIONS(FUNCTION_MEMBER)
    uint32_t version;
    bool serves_other_api; /* as Zink's does; the program's calls are then observed there */
};

enum {
    MAX_FAMILIES = 16
};

struct device {
    struct entry entry;
    VkDevice handle;
    VkPhysicalDevice physical;
    const struct instance *instance;
    PFN_vkGetDeviceProcAddr find;
    PFN_vkSetDeviceLoaderData adopt; /* lets the layers below use an object that we made */
    DEVICE_FUNCTIONS(FUNCTION_MEMBER)
    WORK_COMMANDS(COMMAND_MEMBER)

    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE], driver[2 * VK_MAX_DRIVER_INFO_SIZE + 2];
    double ns_per_tick;
    bool is_software;
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t main_family;
    atomic_bool cannot_time; /* since its batches take no more command buffers */

    struct handles pools, multiview_passes, memory;
    pthread_mutex_t chunks_lock;
    struct chunk *chunks, *spare_chunks; /* of timestamp queries */
};

/* From layer.c: the owner of a handle, such as a queue. */
struct instance *instance_of(const void *handle);
struct device *device_of(const void *handle);

/* From layer.c: what the program gets for vkGetInstanceProcAddr and vkGetDeviceProcAddr, and for a
 * function that the loader exports. The last is NULL for one that is left alone. */
PFN_vkVoidFunction vulkan_find_for_instance(VkInstance handle, const char *name);
PFN_vkVoidFunction vulkan_find_for_device(VkDevice handle, const char *name);
PFN_vkVoidFunction vulkan_find_export(const char *name);

/* From each system's folder: where calls go on to, for an instance or a device that is being made.
 */
struct below {
    PFN_vkGetInstanceProcAddr find_for_instance;
    PFN_vkGetDeviceProcAddr find_for_device;
    PFN_vkSetDeviceLoaderData adopt;
};
struct below vulkan_below_instance(const VkInstanceCreateInfo *wanted);
struct below vulkan_below_device(const VkDeviceCreateInfo *wanted);

/* The structure of that type in a chain, or NULL. */
const void *chain_find(const void *chain, VkStructureType type);

/* Only a queue that can draw or compute can reset queries. */
static inline bool family_is_timed(const struct device *device, uint32_t family)
{
    return family < MAX_FAMILIES && device->families[family].timestampValidBits &&
           device->families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT) &&
           !device->cannot_time;
}

/* The calls that a file takes over, under their names without "vk" and "KHR". A NULL name ends a
 * list. */
struct layer_function {
    const char *name;
    PFN_vkVoidFunction ours;
};
/* clang-format off */
#define LAYER_FUNCTION(name, ours) { #name, (PFN_vkVoidFunction)(ours) }
/* clang-format on */

extern const struct layer_function surface_calls[], wait_calls[], queue_calls[], command_calls[],
    pass_calls[], memory_calls[], counted_calls[];

/* These exist whether or not anything below the layer has them. */
extern const struct layer_function label_calls[], queue_label_calls[], unused_marker_calls[];

/* From commands.c. A NULL name ends a label. */
void vulkan_label(const void *command_buffer, const char *name);
void vulkan_forget_commands(struct device *device);

/* From queues.c. */
void vulkan_forget_queues(struct device *device);

/* From memory.c. */
void vulkan_forget_memory(struct device *device);

#endif
