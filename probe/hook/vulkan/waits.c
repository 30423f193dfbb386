/* The ways in which a program waits for the GPU, or asks whether it has finished. */
#include "probe/hook/frames.h"
#include "probe/hook/vulkan/device.h"

static VkResult end_wait(const char *call, VkResult result)
{
    observer_end();
    if (result == VK_SUCCESS)
        frames_wait_ended(GPU_API_VULKAN, call);
    return result;
}

static VkResult wait_for_queue(VkQueue queue)
{
    observer_begin(BLOCK_SYNC);
    return end_wait("idle queue", device_of(queue)->QueueWaitIdle(queue));
}

static VkResult wait_for_device(VkDevice device)
{
    observer_begin(BLOCK_SYNC);
    return end_wait("idle device", device_of(device)->DeviceWaitIdle(device));
}

/* A timeout of zero only asks. */
static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout_ns)
{
    const struct device *device = device_of(handle);
    observer_begin(BLOCK_SYNC);
    VkResult result = device->WaitForFences(handle, count, fences, all, timeout_ns);
    if (result == VK_TIMEOUT && !timeout_ns && (timeout_ns = frames_poll_patience_ns()) > 0)
        result = device->WaitForFences(handle, count, fences, all, timeout_ns);
    return end_wait("fence", result);
}

static VkResult ask_about_fence(VkDevice handle, VkFence fence)
{
    const struct device *device = device_of(handle);
    observer_begin(BLOCK_SYNC);
    VkResult result = device->GetFenceStatus(handle, fence);
    uint64_t patience_ns = result == VK_NOT_READY ? frames_poll_patience_ns() : 0;
    if (patience_ns && device->WaitForFences(handle, 1, &fence, VK_TRUE, patience_ns) == VK_SUCCESS)
        result = VK_SUCCESS;
    return end_wait("fence", result);
}

static VkResult wait_for_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *wanted,
                                    uint64_t timeout_ns)
{
    const struct device *device = device_of(handle);
    observer_begin(BLOCK_SYNC);
    VkResult result = device->WaitSemaphores(handle, wanted, timeout_ns);
    if (result == VK_TIMEOUT && !timeout_ns && (timeout_ns = frames_poll_patience_ns()) > 0)
        result = device->WaitSemaphores(handle, wanted, timeout_ns);
    return end_wait("semaphore", result);
}

/* We cannot know which value the program wants, so any new one counts. */
static VkResult ask_about_semaphore(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    static _Thread_local struct {
        VkSemaphore semaphore;
        uint64_t value;
    } last;
    const struct device *device = device_of(handle);
    uint64_t next = last.semaphore == semaphore ? last.value + 1 : 1;
    const VkSemaphoreWaitInfo wanted = { VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                         .pSemaphores = &semaphore, .pValues = &next };
    observer_begin(BLOCK_SYNC);
    VkResult result = device->GetSemaphoreCounterValue(handle, semaphore, value);
    uint64_t patience_ns = result == VK_SUCCESS && *value < next ? frames_poll_patience_ns() : 0;
    if (patience_ns && device->WaitSemaphores(handle, &wanted, patience_ns) == VK_SUCCESS)
        result = device->GetSemaphoreCounterValue(handle, semaphore, value);
    last.semaphore = semaphore;
    last.value = result == VK_SUCCESS ? *value : 0;
    end_wait("semaphore", last.value >= next ? VK_SUCCESS : VK_NOT_READY);
    return result;
}

static VkResult ask_about_event(VkDevice handle, VkEvent event)
{
    observer_begin(BLOCK_SYNC);
    VkResult result = device_of(handle)->GetEventStatus(handle, event);
    end_wait("event", result == VK_EVENT_SET ? VK_SUCCESS : VK_NOT_READY);
    return result;
}

const struct layer_function wait_calls[] = {
    LAYER_FUNCTION(QueueWaitIdle, wait_for_queue),
    LAYER_FUNCTION(DeviceWaitIdle, wait_for_device),
    LAYER_FUNCTION(WaitForFences, wait_for_fences),
    LAYER_FUNCTION(GetFenceStatus, ask_about_fence),
    LAYER_FUNCTION(WaitSemaphores, wait_for_semaphores),
    LAYER_FUNCTION(GetSemaphoreCounterValue, ask_about_semaphore),
    LAYER_FUNCTION(GetEventStatus, ask_about_event),
    { NULL, NULL },
};
