/* The program's queues, and its calls to them. */
#include "probe/hook/frames.h"
#include "probe/hook/queue_list.h"
#include "probe/hook/vulkan/submission.h"

#include <stdlib.h>
#include <string.h>

static struct handles queues_by_handle = HANDLES_EMPTY;

struct known_queue {
    struct entry entry;
    struct device_queue queue;
};

static struct device_queue *queue_of(VkQueue handle)
{
    struct known_queue *known = handles_find(&queues_by_handle, handle);
    return known ? &known->queue : NULL;
}

static const char *kind_of(const struct device *device, uint32_t family)
{
    VkQueueFlags flags = family < MAX_FAMILIES ? device->families[family].queueFlags : 0;
    return flags & VK_QUEUE_GRAPHICS_BIT  ? "graphics"
           : flags & VK_QUEUE_COMPUTE_BIT ? "compute"
                                          : "transfer";
}

static void add_queue(struct device *device, uint32_t family, uint32_t index, VkQueue handle)
{
    static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&adding);
    struct known_queue *known =
        handle && !queue_of(handle) ? handles_add(&queues_by_handle, handle, sizeof *known) : NULL;
    if (known) {
        struct device_queue *it = &known->queue;
        queue_open(&it->queue, "gpu", submission_finish);
        queue_name(&it->queue, kind_of(device, family), index, family == device->main_family);
        it->device = device;
        it->handle = handle;
        it->family = family;
        queue_list_add(&it->queue);
    }
    pthread_mutex_unlock(&adding);
}

static void get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue)
{
    struct device *device = device_of(handle);
    device->GetDeviceQueue(handle, family, index, queue);
    add_queue(device, family, index, *queue);
}

static void get_queue2(VkDevice handle, const VkDeviceQueueInfo2 *wanted, VkQueue *queue)
{
    struct device *device = device_of(handle);
    device->GetDeviceQueue2(handle, wanted, queue);
    add_queue(device, wanted->queueFamilyIndex, wanted->queueIndex, *queue);
}

static bool close_if_owned(void *entry, const void *device)
{
    struct device_queue *it = &((struct known_queue *)entry)->queue;
    if (it->device != device)
        return false;
    queue_list_remove(&it->queue);
    queue_collect(&it->queue, WAIT_FOR_ALL);
    queue_close(&it->queue, submission_release);
    submission_free_queue(it);
    return true;
}

void vulkan_forget_queues(struct device *device)
{
    handles_sweep(&queues_by_handle, close_if_owned, device);
}

/* ---- Submitting ----------------------------------------------------------------------------- */

/* NULL if the call is to go on as it is. There may be no frames to collect at, for a long time. */
static struct submission *begin_call(VkQueue handle, uint32_t buffer_count)
{
    observer_begin(BLOCK_SUBMIT);
    struct device_queue *queue = buffer_count ? queue_of(handle) : NULL;
    if (!queue)
        return NULL;
    observer_name_gpu(queue->device->name, queue->device->driver);
    queue_collect(&queue->queue, WAIT_FOR_NONE);
    return submission_begin(queue);
}

/* A fence can be had only with a call, so one that has the program's is followed by an empty one.
 */
static VkResult end_call(struct submission *it, VkResult result, bool has_our_fence)
{
    if (it) {
        struct device_queue *queue = it->queue;
        frames_note_work(1, it->work_commands);
        if (result == VK_SUCCESS &&
            (has_our_fence || queue->device->QueueSubmit(queue->handle, 0, NULL, it->fence) >= 0))
            queue_add(&queue->queue, &it->work);
        else
            queue_put_back(&queue->queue, &it->work);
    }
    observer_end();
    return result;
}

/* A batch that lists a device for each of its buffers takes no more, and then the queries in those
 * buffers cannot be reset. */
static bool takes_more_buffers(struct device *device, const VkSubmitInfo *batch)
{
    const VkProtectedSubmitInfo *protection =
        chain_find(batch->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    if (chain_find(batch->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO))
        device->cannot_time = true;
    return !protection || !protection->protectedSubmit;
}

/* The batches, followed in the same memory by room for their lists: ours can come before each of
 * the program's buffers, and after the last. */
static void *copy_batches(const void *batches, uint32_t count, size_t batch_size,
                          uint32_t buffer_count, size_t buffer_size)
{
    void *copy = malloc(count * batch_size + (2 * (size_t)buffer_count + count) * buffer_size);
    return copy ? memcpy(copy, batches, count * batch_size) : NULL;
}

static VkResult submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    struct device *device = device_of(handle);
    uint32_t buffer_count = 0;
    for (uint32_t i = 0; i < count; i++)
        buffer_count += batches[i].commandBufferCount;
    struct submission *it = begin_call(handle, buffer_count);
    if (!it)
        return end_call(NULL, device->QueueSubmit(handle, count, batches, fence), false);

    VkSubmitInfo *timed = copy_batches(batches, count, sizeof *timed, buffer_count, sizeof(void *));
    bool ok = timed;
    for (uint32_t i = 0; ok && i < count; i++) {
        VkCommandBuffer *buffers = (VkCommandBuffer *)(timed + count);
        size_t first = it->list_count;
        ok = submission_add_batch(it, batches[i].pCommandBuffers, sizeof *buffers,
                                  batches[i].commandBufferCount,
                                  takes_more_buffers(device, &batches[i]));
        for (size_t at = first; at < it->list_count; at++)
            buffers[at] = it->list[at].commands;
        timed[i].pCommandBuffers = buffers + first;
        timed[i].commandBufferCount = (uint32_t)(it->list_count - first);
    }
    it->work.timed &= ok;
    VkResult result =
        device->QueueSubmit(handle, count, ok ? timed : batches, fence ? fence : it->fence);
    free(timed);
    return end_call(it, result, !fence);
}

static VkResult submit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    const VkCommandBufferSubmitInfo plain = { .sType =
                                                  VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO };
    struct device *device = device_of(handle);
    uint32_t buffer_count = 0;
    for (uint32_t i = 0; i < count; i++)
        buffer_count += batches[i].commandBufferInfoCount;
    struct submission *it = begin_call(handle, buffer_count);
    if (!it)
        return end_call(NULL, device->QueueSubmit2(handle, count, batches, fence), false);

    VkSubmitInfo2 *timed = copy_batches(batches, count, sizeof *timed, buffer_count, sizeof plain);
    bool ok = timed;
    for (uint32_t i = 0; ok && i < count; i++) {
        const VkCommandBufferSubmitInfo *given = batches[i].pCommandBufferInfos;
        VkCommandBufferSubmitInfo *buffers = (VkCommandBufferSubmitInfo *)(timed + count);
        size_t first = it->list_count;
        ok = submission_add_batch(it, given ? &given->commandBuffer : NULL, sizeof *given,
                                  batches[i].commandBufferInfoCount,
                                  !(batches[i].flags & VK_SUBMIT_PROTECTED_BIT));
        for (size_t at = first; given && at < it->list_count; at++) {
            buffers[at] = it->list[at].place == NO_PLACE ? plain : given[it->list[at].place];
            buffers[at].commandBuffer = it->list[at].commands;
        }
        timed[i].pCommandBufferInfos = buffers + first;
        timed[i].commandBufferInfoCount = (uint32_t)(it->list_count - first);
    }
    it->work.timed &= ok;
    VkResult result =
        device->QueueSubmit2(handle, count, ok ? timed : batches, fence ? fence : it->fence);
    free(timed);
    return end_call(it, result, !fence);
}

/* ---- A queue's own labels ------------------------------------------------------------------- */

static void add_label(VkQueue handle, const char *name)
{
    struct device_queue *queue = queue_of(handle);
    if (queue)
        marks_add_label(&queue->labels, name, -1);
}

static void begin_label(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
    add_label(handle, label->pLabelName ? label->pLabelName : "");
    if (device_of(handle)->QueueBeginDebugUtilsLabelEXT)
        device_of(handle)->QueueBeginDebugUtilsLabelEXT(handle, label);
}

static void end_label(VkQueue handle)
{
    add_label(handle, NULL);
    if (device_of(handle)->QueueEndDebugUtilsLabelEXT)
        device_of(handle)->QueueEndDebugUtilsLabelEXT(handle);
}

const struct layer_function queue_calls[] = {
    LAYER_FUNCTION(GetDeviceQueue, get_queue),
    LAYER_FUNCTION(GetDeviceQueue2, get_queue2),
    LAYER_FUNCTION(QueueSubmit, submit),
    LAYER_FUNCTION(QueueSubmit2, submit2),
    { NULL, NULL },
};

const struct layer_function queue_label_calls[] = {
    LAYER_FUNCTION(QueueBeginDebugUtilsLabelEXT, begin_label),
    LAYER_FUNCTION(QueueEndDebugUtilsLabelEXT, end_label),
    { NULL, NULL },
};
