/* What the Vulkan layer keeps for each of the program's devices. */
#ifndef PROBE_HOOK_VULKAN_DEVICE_H
#define PROBE_HOOK_VULKAN_DEVICE_H

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#include <stdatomic.h>
#include <stdbool.h>

/* clang-format off */
#define INSTANCE_FUNCTIONS(X) \
    X(DestroyInstance) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetPhysicalDeviceSurfacePresentModesKHR) X(DestroySurfaceKHR)

#define DEVICE_FUNCTIONS(X) \
    X(DestroyDevice) X(GetDeviceQueue) X(CreateSwapchainKHR) X(QueuePresentKHR) \
    X(AcquireNextImageKHR) X(AcquireNextImage2KHR) X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) \
    X(QueueWaitIdle) X(DeviceWaitIdle) X(WaitForFences) X(WaitSemaphores) X(WaitSemaphoresKHR) \
    X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults) X(CreateCommandPool) \
    X(DestroyCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CmdSetEvent) X(CreateEvent) X(DestroyEvent) \
    X(GetEventStatus) X(ResetEvent)
/* clang-format on */

#define FUNCTION_MEMBER(name) PFN_vk##name name;

struct x11_surface;
typedef VkResult surface_maker(VkInstance instance, const struct x11_surface *wanted,
                               const VkAllocationCallbacks *allocator, VkSurfaceKHR *surface);

/* In both, the functions are those of the next layer, or of the driver. They are looked up at
 * creation, since later the loader answers with our own. */
struct instance {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr find;
    surface_maker *make_xcb_surface, *make_xlib_surface;
    INSTANCE_FUNCTIONS(FUNCTION_MEMBER)
};

struct device {
    VkDevice handle;
    VkPhysicalDevice physical;
    const struct instance *instance;
    PFN_vkGetDeviceProcAddr find;
    PFN_vkSetDeviceLoaderData adopt; /* lets the layers below use an object that we made */
    DEVICE_FUNCTIONS(FUNCTION_MEMBER)

    bool presents;
    atomic_bool has_submitted; /* in this frame */
    struct gpu_timer *timer;   /* NULL if it has no timestamps */
};

#endif
