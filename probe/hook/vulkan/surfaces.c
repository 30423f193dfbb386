/* The program's windows: their presents, their vsync, and which one to raise. */
#include "probe/hook/frames.h"
#include "probe/hook/vulkan/device.h"
#include "probe/hook/window.h"

/* Vulkan's structures for X11 need its headers, so they are spelled out here. */
struct x11_surface {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    void *connection;
    union {
        unsigned long xlib_window;
        uint32_t xcb_window;
    };
};

/* The latest surface, until any is destroyed: its connection may then be closed. */
static struct x11_surface window;

static VkResult create_surface(VkInstance instance, const struct x11_surface *wanted,
                               const VkAllocationCallbacks *allocator, VkSurfaceKHR *surface)
{
    bool is_xcb = wanted->type == VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR;
    const struct instance *next = instance_of(instance);
    window = *wanted;
    frames_note_window();
    return (is_xcb ? next->make_xcb_surface : next->make_xlib_surface)(instance, wanted, allocator,
                                                                       surface);
}

static void destroy_surface(VkInstance instance, VkSurfaceKHR surface,
                            const VkAllocationCallbacks *allocator)
{
    window.connection = NULL;
    instance_of(instance)->DestroySurfaceKHR(instance, surface, allocator);
}

void vulkan_raise_window(void)
{
    if (window.type == VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR)
        window_raise_xcb(window.connection, window.xcb_window);
    else
        window_raise_xlib((struct xlib_window){ window.connection, window.xlib_window });
}

/* A program that can switch modes on one swap chain has listed them, so it is left as it is. */
static bool lists_its_modes(const VkSwapchainCreateInfoKHR *wanted)
{
    const VkStructureType present_modes = (VkStructureType)1000275002; /* newer than some headers */
    return chain_find(wanted->pNext, present_modes);
}

static VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR *wanted,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
    const struct device *device = device_of(handle);
    VkSwapchainCreateInfoKHR changed = *wanted;
    VkPresentModeKHR modes[16];
    uint32_t count = sizeof modes / sizeof *modes;
    frames_note_window();
    frames_forget_surface();
    if (!observer_leads() || lists_its_modes(wanted) ||
        device->instance->GetPhysicalDeviceSurfacePresentModesKHR(device->physical, wanted->surface,
                                                                  &count, modes) < 0)
        count = 0;
    for (uint32_t i = 0; i < count && changed.presentMode != VK_PRESENT_MODE_IMMEDIATE_KHR; i++)
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR || modes[i] == VK_PRESENT_MODE_MAILBOX_KHR)
            changed.presentMode = modes[i];
    return device->CreateSwapchainKHR(handle, &changed, allocator, swapchain);
}

/* Whatever its window system, a program asks this before it uploads anything. */
static VkResult ask_about_surface(VkPhysicalDevice physical, uint32_t family, VkSurfaceKHR surface,
                                  VkBool32 *supported)
{
    frames_note_window();
    return instance_of(physical)->GetPhysicalDeviceSurfaceSupportKHR(physical, family, surface,
                                                                     supported);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *wanted)
{
    observer_begin(BLOCK_SWAP);
    VkResult result = device_of(queue)->QueuePresentKHR(queue, wanted);
    observer_end();
    if (frames_present(GPU_API_VULKAN, (uint64_t)wanted->pSwapchains[0]))
        vulkan_raise_window();
    return result;
}

static VkResult acquire(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout_ns,
                        VkSemaphore semaphore, VkFence fence, uint32_t *image)
{
    observer_begin(BLOCK_SWAP);
    VkResult result = device_of(device)->AcquireNextImageKHR(device, swapchain, timeout_ns,
                                                             semaphore, fence, image);
    observer_end();
    return result;
}

static VkResult acquire2(VkDevice device, const VkAcquireNextImageInfoKHR *wanted, uint32_t *image)
{
    observer_begin(BLOCK_SWAP);
    VkResult result = device_of(device)->AcquireNextImage2KHR(device, wanted, image);
    observer_end();
    return result;
}

const struct layer_function surface_calls[] = {
    LAYER_FUNCTION(CreateXcbSurface, create_surface),
    LAYER_FUNCTION(CreateXlibSurface, create_surface),
    LAYER_FUNCTION(DestroySurface, destroy_surface),
    LAYER_FUNCTION(GetPhysicalDeviceSurfaceSupport, ask_about_surface),
    LAYER_FUNCTION(CreateSwapchain, create_swapchain),
    LAYER_FUNCTION(QueuePresent, present),
    LAYER_FUNCTION(AcquireNextImage, acquire),
    LAYER_FUNCTION(AcquireNextImage2, acquire2),
    { NULL, NULL },
};
