/* What the Vulkan layer makes of a program's calls: frames, the blocks in them, and no vsync. */
#include "framegate.h"
#include "probe/hook/timing.h"
#include "probe/hook/vulkan_layer.h"
#include "probe/hook/vulkan_timer.h"
#include "probe/hook/window.h"

#include <string.h>

/* A submission with more than this goes untimed on the GPU. */
enum {
    MAX_BATCHES = 64,
    MAX_BUFFERS = 1024,
};

static void begin_call(enum hook_block block)
{
    if (timing_enter())
        timing_begin(block);
}

/* ---- Windows -------------------------------------------------------------------------------- */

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
    return (is_xcb ? next->make_xcb_surface : next->make_xlib_surface)(instance, wanted, allocator,
                                                                       surface);
}

static void destroy_surface(VkInstance instance, VkSurfaceKHR surface,
                            const VkAllocationCallbacks *allocator)
{
    window.connection = NULL;
    instance_of(instance)->DestroySurfaceKHR(instance, surface, allocator);
}

static void raise_window(void)
{
    if (window.type == VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR)
        window_raise_xcb(window.connection, window.xcb_window);
    else
        window_raise_xlib(window.connection, window.xlib_window);
}

/* A program that can switch modes on one swap chain has listed them, so it is left as it is. */
static bool lists_its_modes(const VkSwapchainCreateInfoKHR *wanted)
{
    const VkStructureType present_modes = (VkStructureType)1000275002; /* newer than some headers */
    const VkBaseInStructure *link = wanted->pNext;
    while (link && link->sType != present_modes)
        link = link->pNext;
    return link;
}

static VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR *wanted,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
    const struct device *device = device_of(handle);
    VkSwapchainCreateInfoKHR changed = *wanted;
    VkPresentModeKHR modes[16];
    uint32_t count = sizeof modes / sizeof *modes;
    if (lists_its_modes(wanted) || device->instance->GetPhysicalDeviceSurfacePresentModesKHR(
                                       device->physical, wanted->surface, &count, modes) < 0)
        count = 0;
    for (uint32_t i = 0; i < count && changed.presentMode != VK_PRESENT_MODE_IMMEDIATE_KHR; i++)
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR || modes[i] == VK_PRESENT_MODE_MAILBOX_KHR)
            changed.presentMode = modes[i];
    return device->CreateSwapchainKHR(handle, &changed, allocator, swapchain);
}

/* ---- Submissions ---------------------------------------------------------------------------- */

/* Timestamps cannot join a batch that is protected, or that lists a device for each buffer. */
static bool takes_more_buffers(const void *chain)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO &&
           link->sType != VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO)
        link = link->pNext;
    return !link;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    struct device *device = device_of(queue);
    VkSubmitInfo timed[MAX_BATCHES];
    VkCommandBuffer buffers[MAX_BUFFERS], *next = buffers, stamps[2];
    begin_call(BLOCK_SUBMIT);
    for (uint32_t i = 0; count <= MAX_BATCHES && i < count; i++) {
        size_t size = batches[i].commandBufferCount;
        timed[i] = batches[i];
        if (size == 0 || size + 2 > (size_t)(buffers + MAX_BUFFERS - next) ||
            !takes_more_buffers(batches[i].pNext) ||
            !gpu_timer_stamps(device->timer, queue, stamps))
            continue;
        next[0] = stamps[0];
        memcpy(next + 1, batches[i].pCommandBuffers, size * sizeof *next);
        next[size + 1] = stamps[1];
        timed[i].pCommandBuffers = next;
        timed[i].commandBufferCount += 2;
        next += size + 2;
    }
    VkResult result =
        device->QueueSubmit(queue, count, count <= MAX_BATCHES ? timed : batches, fence);
    device->has_submitted = true;
    timing_leave();
    return result;
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    struct device *device = device_of(queue);
    VkSubmitInfo2 timed[MAX_BATCHES];
    VkCommandBufferSubmitInfo buffers[MAX_BUFFERS], *next = buffers;
    VkCommandBuffer stamps[2];
    begin_call(BLOCK_SUBMIT);
    for (uint32_t i = 0; count <= MAX_BATCHES && i < count; i++) {
        size_t size = batches[i].commandBufferInfoCount;
        timed[i] = batches[i];
        if (size == 0 || size + 2 > (size_t)(buffers + MAX_BUFFERS - next) ||
            batches[i].flags & VK_SUBMIT_PROTECTED_BIT ||
            !gpu_timer_stamps(device->timer, queue, stamps))
            continue;
        next[0] = (VkCommandBufferSubmitInfo){ VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                               .commandBuffer = stamps[0] };
        memcpy(next + 1, batches[i].pCommandBufferInfos, size * sizeof *next);
        next[size + 1] = next[0];
        next[size + 1].commandBuffer = stamps[1];
        timed[i].pCommandBufferInfos = next;
        timed[i].commandBufferInfoCount += 2;
        next += size + 2;
    }
    PFN_vkQueueSubmit2 real = device->QueueSubmit2 ? device->QueueSubmit2 : device->QueueSubmit2KHR;
    VkResult result = real(queue, count, count <= MAX_BATCHES ? timed : batches, fence);
    device->has_submitted = true;
    timing_leave();
    return result;
}

/* ---- Frames and waits ----------------------------------------------------------------------- */

static void end_frame(struct device *device)
{
    if (timing_is_inside() || !timing_claims_frames(API_VULKAN))
        return;
    device->has_submitted = false;
    gpu_timer_frame(device->timer, fg_in_lockstep());
    if (timing_end_frame())
        raise_window();
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *wanted)
{
    struct device *device = device_of(queue);
    begin_call(BLOCK_SWAP);
    VkResult result = device->QueuePresentKHR(queue, wanted);
    timing_leave();
    end_frame(device);
    return result;
}

/* On a device that cannot present, a frame ends at the wait that follows a submission. */
static VkResult end_wait(struct device *device, VkResult result)
{
    timing_leave();
    if (!device->presents && result == VK_SUCCESS && device->has_submitted)
        end_frame(device);
    return result;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists of parameters */
/* clang-format off */
#define WAITS(X) \
    X(BLOCK_SWAP, AcquireNextImageKHR, (VkDevice a, VkSwapchainKHR b, uint64_t c, VkSemaphore d, VkFence e, uint32_t *f), (a, b, c, d, e, f)) \
    X(BLOCK_SWAP, AcquireNextImage2KHR, (VkDevice a, const VkAcquireNextImageInfoKHR *b, uint32_t *c), (a, b, c)) \
    X(BLOCK_SYNC, WaitForFences, (VkDevice a, uint32_t b, const VkFence *c, VkBool32 d, uint64_t e), (a, b, c, d, e)) \
    X(BLOCK_SYNC, WaitSemaphores, (VkDevice a, const VkSemaphoreWaitInfo *b, uint64_t c), (a, b, c)) \
    X(BLOCK_SYNC, WaitSemaphoresKHR, (VkDevice a, const VkSemaphoreWaitInfo *b, uint64_t c), (a, b, c)) \
    X(BLOCK_SYNC, QueueWaitIdle, (VkQueue a), (a)) \
    X(BLOCK_SYNC, DeviceWaitIdle, (VkDevice a), (a))
/* clang-format on */

#define DEFINE_WAIT(block, name, parameters, arguments)                                            \
    static VkResult timed_##name parameters                                                        \
    {                                                                                              \
        struct device *device = device_of(a);                                                      \
        begin_call(block);                                                                         \
        return end_wait(device, device->name arguments);                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WAITS(DEFINE_WAIT)

#define ENTRY_OF_WAIT(block, name, parameters, arguments)                                          \
    { "vk" #name, (PFN_vkVoidFunction)timed_##name },

const struct layer_function layer_calls[] = {
    { "vkCreateXcbSurfaceKHR", (PFN_vkVoidFunction)create_surface },
    { "vkCreateXlibSurfaceKHR", (PFN_vkVoidFunction)create_surface },
    { "vkDestroySurfaceKHR", (PFN_vkVoidFunction)destroy_surface },
    { "vkCreateSwapchainKHR", (PFN_vkVoidFunction)create_swapchain },
    { "vkQueueSubmit", (PFN_vkVoidFunction)submit },
    { "vkQueueSubmit2", (PFN_vkVoidFunction)submit2 },
    { "vkQueueSubmit2KHR", (PFN_vkVoidFunction)submit2 },
    { "vkQueuePresentKHR", (PFN_vkVoidFunction)present },
    WAITS(ENTRY_OF_WAIT) /* and the end */ { NULL, NULL },
};
