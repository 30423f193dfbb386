#include "probe/hook/vulkan_timer.h"

#include "adapters/framegate_gpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_FAMILIES = 32,
    POLL_US = 50,
    MAX_POLLS = 20000, /* a batch may wait for something that the program signals later */
};

/* A device need not let the host reset queries, so the first command buffer does. Until it has run
 * they hold an earlier frame's times, which is why the last one sets an event. */
struct stamps {
    VkCommandBuffer commands[2];
    VkEvent done;
};

struct gpu_timer {
    const struct device *device;
    VkQueue queue;
    VkQueryPool queries;
    VkCommandPool pool;
    double ns_per_tick;
    uint64_t valid_bits;

    pthread_mutex_t lock;
    bool broken;
    struct fg_gpu_ gpu;
    struct stamps stamps[FG_GPU_QUERIES_ / 2]; /* each made when first needed */
};

/* UINT32_MAX if the program asked for no such family. */
static uint32_t family_with(VkQueueFlags ability, const VkQueueFamilyProperties *families,
                            const VkDeviceCreateInfo *wanted)
{
    for (uint32_t i = 0; i < wanted->queueCreateInfoCount; i++) {
        uint32_t family = wanted->pQueueCreateInfos[i].queueFamilyIndex;
        if (family < MAX_FAMILIES && !wanted->pQueueCreateInfos[i].flags &&
            families[family].queueFlags & ability && families[family].timestampValidBits)
            return family;
    }
    return UINT32_MAX;
}

struct gpu_timer *gpu_timer_open(const struct device *device, const VkDeviceCreateInfo *wanted)
{
    VkPhysicalDeviceProperties properties;
    VkQueueFamilyProperties families[MAX_FAMILIES] = { 0 };
    uint32_t count = MAX_FAMILIES;
    device->instance->GetPhysicalDeviceProperties(device->physical, &properties);
    device->instance->GetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    uint32_t family = family_with(VK_QUEUE_GRAPHICS_BIT, families, wanted);
    if (family == UINT32_MAX)
        family = family_with(VK_QUEUE_COMPUTE_BIT, families, wanted);
    struct gpu_timer *timer =
        family != UINT32_MAX && device->adopt ? calloc(1, sizeof *timer) : NULL;
    if (!timer)
        return NULL;

    timer->device = device;
    timer->ns_per_tick = properties.limits.timestampPeriod;
    timer->valid_bits = UINT64_MAX >> (64 - families[family].timestampValidBits);
    pthread_mutex_init(&timer->lock, NULL);
    device->GetDeviceQueue(device->handle, family, 0, &timer->queue);
    const VkQueryPoolCreateInfo queries = { VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                            .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                            .queryCount = FG_GPU_QUERIES_ };
    const VkCommandPoolCreateInfo pool = { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .queueFamilyIndex = family };
    timer->broken =
        device->CreateQueryPool(device->handle, &queries, NULL, &timer->queries) != VK_SUCCESS ||
        device->CreateCommandPool(device->handle, &pool, NULL, &timer->pool) != VK_SUCCESS;
    return timer;
}

void gpu_timer_close(struct gpu_timer *timer)
{
    if (!timer)
        return;
    const struct device *device = timer->device;
    gpu_timer_frame(timer, false);
    for (size_t i = 0; i < FG_GPU_QUERIES_ / 2; i++)
        device->DestroyEvent(device->handle, timer->stamps[i].done, NULL);
    device->DestroyCommandPool(device->handle, timer->pool, NULL);
    device->DestroyQueryPool(device->handle, timer->queries, NULL);
    pthread_mutex_destroy(&timer->lock);
    free(timer);
}

static bool make_stamps(const struct gpu_timer *timer, struct stamps *stamps, uint32_t query)
{
    const struct device *device = timer->device;
    const VkEventCreateInfo event = { .sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO };
    const VkCommandBufferAllocateInfo two = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = timer->pool, .commandBufferCount = 2 };
    const VkCommandBufferBeginInfo begin = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                             .flags =
                                                 VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT };
    if (device->CreateEvent(device->handle, &event, NULL, &stamps->done) != VK_SUCCESS ||
        device->AllocateCommandBuffers(device->handle, &two, stamps->commands) != VK_SUCCESS)
        return false;

    for (uint32_t last = 0; last < 2; last++) {
        VkCommandBuffer commands = stamps->commands[last];
        if (device->adopt(device->handle, commands) != VK_SUCCESS ||
            device->BeginCommandBuffer(commands, &begin) != VK_SUCCESS)
            return false;
        if (!last)
            device->CmdResetQueryPool(commands, timer->queries, query, 2);
        device->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries,
                                  query + last);
        if (last)
            device->CmdSetEvent(commands, stamps->done, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT);
        if (device->EndCommandBuffer(commands) != VK_SUCCESS)
            return false;
    }
    return true;
}

bool gpu_timer_stamps(struct gpu_timer *timer, VkQueue queue, VkCommandBuffer stamps[2])
{
    if (!timer || queue != timer->queue)
        return false;
    pthread_mutex_lock(&timer->lock);
    int query = timer->broken ? FG_GPU_UNTIMED_ : fg_gpu_begin_(&timer->gpu, "frame");
    fg_gpu_end_(&timer->gpu);
    if (query != FG_GPU_UNTIMED_) {
        struct stamps *ours = &timer->stamps[query / 2];
        timer->broken = !ours->done && !make_stamps(timer, ours, (uint32_t)query);
        stamps[0] = ours->commands[0];
        stamps[1] = ours->commands[1];
    }
    bool timed = query != FG_GPU_UNTIMED_ && !timer->broken;
    pthread_mutex_unlock(&timer->lock);
    return timed;
}

/* False while the GPU has a frame left to finish. */
static bool collect(struct gpu_timer *timer)
{
    const struct device *device = timer->device;
    for (const struct fg_gpu_frame_ *frame;
         !timer->broken && (frame = fg_gpu_awaited_(&timer->gpu));) {
        uint32_t first = (uint32_t)fg_gpu_first_query_(timer->gpu.oldest),
                 count = (uint32_t)frame->count;
        const struct stamps *stamps = &timer->stamps[first / 2];
        uint64_t ticks[FG_GPU_FRAME_QUERIES_];
        if (device->GetEventStatus(device->handle, stamps[count - 1].done) != VK_EVENT_SET ||
            device->GetQueryPoolResults(device->handle, timer->queries, first, 2 * count,
                                        sizeof ticks, ticks, sizeof *ticks,
                                        VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
            return false;
        for (uint32_t i = 0; i < count; i++)
            device->ResetEvent(device->handle, stamps[i].done);
        for (uint32_t i = 2 * count; i > 0; i--) /* the counter may have wrapped */
            ticks[i - 1] = (ticks[i - 1] - ticks[0]) & timer->valid_bits;
        fg_gpu_retire_(&timer->gpu, ticks, timer->ns_per_tick);
    }
    return true;
}

/* It polls, since to wait for a queue we would need the lock that the program keeps on it. */
void gpu_timer_frame(struct gpu_timer *timer, bool wait)
{
    if (!timer)
        return;
    pthread_mutex_lock(&timer->lock);
    fg_gpu_close_frame_(&timer->gpu);
    if (!collect(timer) && wait) {
        FG_BEGIN_WAIT("gpu wait");
        for (int polls = 0; polls < MAX_POLLS && !collect(timer); polls++)
            usleep(POLL_US);
        FG_END();
    }
    pthread_mutex_unlock(&timer->lock);
}
