#include "probe/hook/vulkan/submission.h"

#include <stdlib.h>

/* Timestamps on their way from one queue. A submission's are together, so it may use a part only.
 */
enum {
    RING_RESULTS = 1 << 17,
    MAX_SUBMISSION_RESULTS = RING_RESULTS / 8,
};

/* ---- A queue's own objects ------------------------------------------------------------------ */

/* Memory that the host caches is far quicker for it to read. */
static uint32_t readable_memory(const struct device *device, uint32_t allowed)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    device->instance->GetPhysicalDeviceMemoryProperties(device->physical, &memory);
    uint32_t best = UINT32_MAX;
    for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
        VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
        if (!(allowed >> type & 1) || (flags & needed) != needed)
            continue;
        if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
            return type;
        best = best == UINT32_MAX ? type : best;
    }
    return best;
}

static bool prepare_queue(struct device_queue *it)
{
    const struct device *device = it->device;
    const VkCommandPoolCreateInfo pool = { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                           .queueFamilyIndex = it->family };
    const VkBufferCreateInfo buffer = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                        .size = RING_RESULTS * sizeof *it->results,
                                        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT };
    if (it->pool)
        return it->results;
    if (device->CreateCommandPool(device->handle, &pool, NULL, &it->pool) < 0 ||
        device->CreateBuffer(device->handle, &buffer, NULL, &it->buffer) < 0)
        return false;

    VkMemoryRequirements needs;
    device->GetBufferMemoryRequirements(device->handle, it->buffer, &needs);
    const VkMemoryAllocateInfo memory = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          .allocationSize = needs.size,
                                          .memoryTypeIndex =
                                              readable_memory(device, needs.memoryTypeBits) };
    return device->AllocateMemory(device->handle, &memory, NULL, &it->memory) == VK_SUCCESS &&
           device->BindBufferMemory(device->handle, it->buffer, it->memory, 0) == VK_SUCCESS &&
           device->MapMemory(device->handle, it->memory, 0, VK_WHOLE_SIZE, 0,
                             (void **)&it->results) == VK_SUCCESS;
}

void submission_free_queue(struct device_queue *it)
{
    const struct device *device = it->device;
    device->DestroyCommandPool(device->handle, it->pool, NULL);
    device->DestroyBuffer(device->handle, it->buffer, NULL);
    device->FreeMemory(device->handle, it->memory, NULL);
    free(it->labels.items);
}

/* ---- Submitting ----------------------------------------------------------------------------- */

struct submission *submission_begin(struct device_queue *queue)
{
    const struct device *device = queue->device;
    const VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
    struct submission *it = (struct submission *)queue_take(&queue->queue, sizeof *it);
    if (!it)
        return NULL;
    if ((it->fence ? device->ResetFences(device->handle, 1, &it->fence)
                   : device->CreateFence(device->handle, &fence, NULL, &it->fence)) < 0) {
        queue_put_back(&queue->queue, &it->work);
        return NULL;
    }
    it->queue = queue;
    it->work.issued = observer_now();
    it->work.timed = family_is_timed(device, queue->family) && prepare_queue(queue);
    it->list_count = it->own_used = it->runs_copied = it->work_commands = 0;
    stamps_clear(&it->stamps);
    marks_append(&it->work.marks, &queue->labels, 0);
    queue->labels.count = 0;

    if (queue->results_given % RING_RESULTS + MAX_SUBMISSION_RESULTS > RING_RESULTS)
        queue->results_given += RING_RESULTS - queue->results_given % RING_RESULTS;
    it->first_result = queue->results_given;
    it->next_result = it->first_result % RING_RESULTS * sizeof *queue->results;
    return it;
}

static bool list_add(struct submission *it, VkCommandBuffer commands, uint32_t place)
{
    if (!array_make_room(&it->list, &it->list_capacity, it->list_count, sizeof *it->list))
        return false;
    it->list[it->list_count++] = (struct listed_buffer){ commands, place };
    return true;
}

/* Begins one of our command buffers; NULL if that failed. */
static VkCommandBuffer begin_own(struct submission *it)
{
    const struct device *device = it->queue->device;
    const VkCommandBufferAllocateInfo one = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = it->queue->pool,
                                              .commandBufferCount = 1 };
    const VkCommandBufferBeginInfo once = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
    if (it->own_used == it->own_count) {
        if (!array_make_room(&it->own, &it->own_capacity, it->own_count, sizeof *it->own) ||
            device->AllocateCommandBuffers(device->handle, &one, &it->own[it->own_count]) < 0 ||
            device->adopt(device->handle, it->own[it->own_count]) < 0)
            return NULL;
        it->own_count++;
    }
    VkCommandBuffer commands = it->own[it->own_used++];
    return device->BeginCommandBuffer(commands, &once) == VK_SUCCESS ? commands : NULL;
}

static struct stamp add_own_mark(struct submission *it, enum gpu_mark_kind kind)
{
    struct stamp stamp = stamps_take(it->queue->device, &it->stamps, 1, true);
    struct gpu_mark *mark = marks_add(&it->work.marks, kind);
    if (mark)
        mark->stamp = stamp.number;
    it->work.timed &= mark && stamp.number != NO_STAMP;
    return stamp;
}

static void copy_results(struct submission *it, VkCommandBuffer commands)
{
    const struct device_queue *queue = it->queue;
    const VkMemoryBarrier to_host = { VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                      .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                      .dstAccessMask = VK_ACCESS_HOST_READ_BIT };
    it->work.timed &= it->stamps.count <= MAX_SUBMISSION_RESULTS &&
                      it->first_result + it->stamps.count - queue->results_read <= RING_RESULTS;
    if (it->work.timed) {
        it->next_result = stamps_copy(queue->device, commands, &it->stamps, it->runs_copied,
                                      it->stamps.run_count, queue->buffer, it->next_result);
        queue->device->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                          VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0,
                                          NULL);
        it->queue->results_given = it->first_result + it->stamps.count;
    }
    it->runs_copied = it->stamps.run_count;
}

/* The program's command buffers in a batch. */
struct batch {
    const char *first;
    size_t stride;
    uint32_t count;
};

static VkCommandBuffer buffer_at(struct batch batch, uint32_t place)
{
    return *(const VkCommandBuffer *)(batch.first + place * batch.stride);
}

/* Lists the program's buffers from `place` on, up to one whose queries may be in use already. Gives
 * the place of that one. */
static uint32_t list_programs(struct submission *it, struct batch batch, uint32_t place)
{
    bool has_repeating = false, is_suspended = false;
    for (; place < batch.count; place++) {
        const struct recording *recording = recording_of(buffer_at(batch, place));
        bool repeats = recording && recording->may_repeat && recording->stamps.count;
        if (repeats && has_repeating && !is_suspended)
            break;
        if (!list_add(it, buffer_at(batch, place), place))
            return NO_PLACE;
        if (!recording)
            continue;
        has_repeating |= repeats;
        is_suspended = recording->is_suspended;
        it->work_commands += recording->work_commands;
        marks_append(&it->work.marks, &recording->marks, it->stamps.count);
        it->work.timed &= stamps_append(&it->stamps, &recording->stamps);
    }
    return place;
}

/* Each stretch of the program's buffers lies between two of ours. The one before it resets its
 * queries, and the one after it copies their results. */
static bool add_timed_batch(struct submission *it, struct batch batch)
{
    const struct device *device = it->queue->device;
    for (uint32_t place = 0;;) {
        VkCommandBuffer own = begin_own(it);
        if (!own || !list_add(it, own, NO_PLACE))
            return false;
        bool is_last = place == batch.count;
        if (is_last) {
            size_t run = it->stamps.run_count;
            struct stamp stop = add_own_mark(it, GPU_STOPS);
            stamps_reset(device, own, &it->stamps, run, it->stamps.run_count);
            stamp_write(device, own, stop);
        }
        if (place > 0)
            copy_results(it, own);
        if (!is_last) {
            struct stamp start =
                place == 0 ? add_own_mark(it, GPU_STARTS) : (struct stamp){ .number = NO_STAMP };
            place = list_programs(it, batch, place);
            stamps_reset(device, own, &it->stamps, it->runs_copied, it->stamps.run_count);
            stamp_write(device, own, start);
        }
        if (device->EndCommandBuffer(own) < 0 || place == NO_PLACE)
            return false;
        if (is_last)
            return true;
    }
}

bool submission_add_batch(struct submission *it, const VkCommandBuffer *first, size_t stride,
                          uint32_t count, bool takes_more)
{
    const struct batch batch = { (const char *)first, stride, count };
    if (count && takes_more && it->queue->results && !it->queue->device->cannot_time)
        return add_timed_batch(it, batch);
    it->work.timed &= count == 0;
    for (uint32_t place = 0; place < count;)
        place = list_programs(it, batch, place);
    return true;
}

/* ---- Finishing ------------------------------------------------------------------------------ */

/* Times count from the first, since the counter may wrap. */
static void read_times(struct submission *it)
{
    const struct device *device = it->queue->device;
    const uint64_t *ticks = it->queue->results + it->first_result % RING_RESULTS;
    unsigned spare_bits = 64 - device->families[it->queue->family].timestampValidBits;
    const struct marks *marks = &it->work.marks;
    for (struct gpu_mark *mark = marks->items; mark < marks->items + marks->count; mark++) {
        if (mark->stamp == NO_STAMP)
            continue;
        int64_t since = (int64_t)((ticks[mark->stamp] - ticks[0]) << spare_bits) >> spare_bits;
        mark->ns = (int64_t)((double)since * device->ns_per_tick);
    }
}

bool submission_finish(struct queue *queue, struct work *work, int64_t patience_ns)
{
    struct submission *it = (struct submission *)work;
    const struct device *device = it->queue->device;
    VkResult result =
        device->WaitForFences(device->handle, 1, &it->fence, VK_TRUE, (uint64_t)patience_ns);
    (void)queue;
    if (result == VK_TIMEOUT)
        return false;
    if (result == VK_ERROR_DEVICE_LOST)
        observer_note_device_lost();
    work->timed &= result == VK_SUCCESS;
    if (work->timed)
        read_times(it);
    it->queue->results_read = it->first_result;
    return true;
}

void submission_release(struct queue *queue, struct work *work)
{
    struct submission *it = (struct submission *)work;
    struct device *device = ((struct device_queue *)queue)->device;
    device->DestroyFence(device->handle, it->fence, NULL);
    stamps_free(device, &it->stamps);
    free(it->list);
    free(it->own);
}
