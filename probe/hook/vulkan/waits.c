/* The ways in which a program waits for the GPU, or asks whether it has finished. */
#include "probe/hook/frames.h"
#include "probe/hook/vulkan/device.h"

static VkResult end_wait(const char *call, VkResult result)
{
    observer_end();
    observer_note_poll(result == VK_SUCCESS);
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

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout_ns)
{
    observer_begin(BLOCK_SYNC);
    return end_wait("fence",
                    device_of(device)->WaitForFences(device, count, fences, all, timeout_ns));
}

static VkResult ask_about_fence(VkDevice device, VkFence fence)
{
    observer_begin(BLOCK_SYNC);
    return end_wait("fence", device_of(device)->GetFenceStatus(device, fence));
}

static VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo *wanted,
                                    uint64_t timeout_ns)
{
    observer_begin(BLOCK_SYNC);
    return end_wait("semaphore", device_of(device)->WaitSemaphores(device, wanted, timeout_ns));
}

/* We cannot know which value the program wants, so any new one counts. */
static VkResult ask_about_semaphore(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    static _Thread_local struct {
        VkSemaphore semaphore;
        uint64_t value;
    } last;
    uint64_t known = last.semaphore == semaphore ? last.value : 0;
    observer_begin(BLOCK_SYNC);
    VkResult result = device_of(device)->GetSemaphoreCounterValue(device, semaphore, value);
    last.semaphore = semaphore;
    last.value = result == VK_SUCCESS ? *value : 0;
    end_wait("semaphore", last.value > known ? VK_SUCCESS : VK_NOT_READY);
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
