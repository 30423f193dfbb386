/* The program's windows: their presents, their vsync, and which one to raise. */
#include "probe/hook/frames.h"
#include "probe/hook/system.h"
#include "probe/hook/vulkan/device.h"

/* Vulkan's structures for each window system need that one's headers, so they are spelled out here.
 */
struct window_surface {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    void *connection;
    union {
        uintptr_t window;
        uint32_t xcb_window;
    };
};

/* The latest surface's, until any is destroyed: its connection may then be closed. */
static struct window window;

static VkResult create_surface(VkInstance instance, const struct window_surface *wanted,
                               const VkAllocationCallbacks *allocator, VkSurfaceKHR *surface)
{
    const struct instance *next = instance_of(instance);
    surface_maker *make = next->make_xlib_surface;
    if (wanted->type == VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR) {
        window = (struct window){ WINDOW_XCB, wanted->connection, wanted->xcb_window };
        make = next->make_xcb_surface;
    } else if (wanted->type == VK_STRUCTURE_TYPE_WIN32_SURFACE_CREATE_INFO_KHR) {
        window = (struct window){ WINDOW_WIN32, NULL, wanted->window };
        make = next->make_win32_surface;
    } else {
        window = (struct window){ WINDOW_XLIB, wanted->connection, wanted->window };
    }
    frames_note_window();
    return make(instance, wanted, allocator, surface);
}

static void destroy_surface(VkInstance instance, VkSurfaceKHR surface,
                            const VkAllocationCallbacks *allocator)
{
    window = (struct window){ 0 };
    instance_of(instance)->DestroySurfaceKHR(instance, surface, allocator);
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

    observer_enter(); /* some of Windows's drivers make a swap chain of DXGI's for it */
    VkResult result = device->CreateSwapchainKHR(handle, &changed, allocator, swapchain);
    observer_leave();
    return result;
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
        window_raise(window);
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
    LAYER_FUNCTION(CreateWin32Surface, create_surface),
    LAYER_FUNCTION(DestroySurface, destroy_surface),
    LAYER_FUNCTION(GetPhysicalDeviceSurfaceSupport, ask_about_surface),
    LAYER_FUNCTION(CreateSwapchain, create_swapchain),
    LAYER_FUNCTION(QueuePresent, present),
    LAYER_FUNCTION(AcquireNextImage, acquire),
    LAYER_FUNCTION(AcquireNextImage2, acquire2),
    { NULL, NULL },
};
