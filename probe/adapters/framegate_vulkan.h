/* GPU blocks for Vulkan 1.2 and later, on a device with the feature hostQueryReset enabled.
 *
 *     static fg_vulkan gpu;
 *     fg_vulkan_open(&gpu, physical_device, device, queue_family);
 *
 *     fg_vulkan_begin(&gpu, commands, "shadows");
 *     record_shadows(commands);
 *     fg_vulkan_end(&gpu, commands);
 *     vkQueueSubmit(queue, ...);
 *     fg_vulkan_frame(&gpu, queue);
 *     FG_FRAME();
 *
 *     fg_vulkan_close(&gpu, queue);
 *
 * Use one for each thread that records. Whatever is recorded must be submitted once, before
 * fg_vulkan_frame. A name must last for eight frames. Include this after Vulkan's header or loader.
 */
#ifndef FRAMEGATE_VULKAN_H
#define FRAMEGATE_VULKAN_H

#include "framegate_gpu.h"

#include <string.h>

/* Its members may change. */
typedef struct fg_vulkan {
    struct fg_gpu_ gpu;
    VkDevice device;
    VkQueryPool pool;
    double ns_per_tick;
    uint64_t valid_bits;
    uint32_t views; /* in a multiview pass, a timestamp takes a query for each view */
} fg_vulkan;

/* False if the queue family has no timestamps. The other calls then time nothing. */
static inline bool fg_vulkan_open(fg_vulkan *vulkan, VkPhysicalDevice physical, VkDevice device,
                                  uint32_t queue_family)
{
    VkPhysicalDeviceMultiviewProperties multiview;
    VkPhysicalDeviceProperties2 properties;
    VkQueueFamilyProperties families[32];
    uint32_t family_count = sizeof families / sizeof *families;
    memset(vulkan, 0, sizeof *vulkan);
    memset(&multiview, 0, sizeof multiview);
    multiview.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES;
    properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    properties.pNext = &multiview;
    vkGetPhysicalDeviceProperties2(physical, &properties);
    vulkan->views = multiview.maxMultiviewViewCount ? multiview.maxMultiviewViewCount : 1;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &family_count, families);
    uint32_t bits = queue_family < family_count ? families[queue_family].timestampValidBits : 0;

    VkQueryPoolCreateInfo pool;
    memset(&pool, 0, sizeof pool);
    pool.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO;
    pool.queryType = VK_QUERY_TYPE_TIMESTAMP;
    pool.queryCount = FG_GPU_QUERIES_ * vulkan->views;
    if (bits == 0 || vkCreateQueryPool(device, &pool, NULL, &vulkan->pool) != VK_SUCCESS)
        return false;
    vkResetQueryPool(device, vulkan->pool, 0, pool.queryCount);
    vulkan->device = device;
    vulkan->ns_per_tick = properties.properties.limits.timestampPeriod;
    vulkan->valid_bits = UINT64_MAX >> (64 - bits);
    return true;
}

/* Both stamp when all earlier work has finished, so that neighbouring blocks do not overlap. */
static inline void fg_vulkan_stamp_(fg_vulkan *vulkan, VkCommandBuffer commands, int query)
{
    if (query != FG_GPU_UNTIMED_)
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, vulkan->pool,
                            (uint32_t)query * vulkan->views);
}

static inline void fg_vulkan_begin(fg_vulkan *vulkan, VkCommandBuffer commands, const char *name)
{
    if (vulkan->device)
        fg_vulkan_stamp_(vulkan, commands, fg_gpu_begin_(&vulkan->gpu, name));
}

static inline void fg_vulkan_end(fg_vulkan *vulkan, VkCommandBuffer commands)
{
    fg_vulkan_stamp_(vulkan, commands, fg_gpu_end_(&vulkan->gpu));
}

static inline void fg_vulkan_collect_(fg_vulkan *vulkan, bool idle)
{
    for (const struct fg_gpu_frame_ *frame; (frame = fg_gpu_awaited_(&vulkan->gpu)) != NULL;) {
        uint32_t first = (uint32_t)fg_gpu_first_query_(vulkan->gpu.oldest);
        uint32_t count = 2 * (uint32_t)frame->count;
        uint64_t ticks[FG_GPU_FRAME_QUERIES_] = { 0 };
        bool ready = true;
        for (uint32_t i = 0; ready && i < count; i++) /* only a first view's is always a time */
            ready = vkGetQueryPoolResults(vulkan->device, vulkan->pool, (first + i) * vulkan->views,
                                          1, sizeof *ticks, &ticks[i], sizeof *ticks,
                                          VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
        if (!ready && !idle)
            return;
        for (uint32_t i = count; ready && i > 0; i--) /* the counter may have wrapped */
            ticks[i - 1] = (ticks[i - 1] - ticks[0]) & vulkan->valid_bits;
        fg_gpu_retire_(&vulkan->gpu, ready ? ticks : NULL, vulkan->ns_per_tick);
        vkResetQueryPool(vulkan->device, vulkan->pool, first * vulkan->views,
                         count * vulkan->views);
    }
}

static inline void fg_vulkan_close_frame_(fg_vulkan *vulkan, VkQueue queue, bool wait)
{
    /* A block without its end would never get a result. Its frame is dropped, once that is safe. */
    wait = wait || vulkan->gpu.depth > 0;
    vulkan->gpu.depth = 0;
    fg_gpu_close_frame_(&vulkan->gpu);
    if (wait) {
        FG_BEGIN_WAIT("gpu wait");
        vkQueueWaitIdle(queue);
        FG_END();
    }
    fg_vulkan_collect_(vulkan, wait);
}

/* Once a frame, after submitting it. It waits for the queue only if a turn ends. */
static inline void fg_vulkan_frame(fg_vulkan *vulkan, VkQueue queue)
{
    fg_vulkan_close_frame_(vulkan, queue, fg_in_lockstep());
}

/* Waits for the last frames' times. */
static inline void fg_vulkan_close(fg_vulkan *vulkan, VkQueue queue)
{
    fg_vulkan_close_frame_(vulkan, queue, true);
    if (vulkan->device)
        vkDestroyQueryPool(vulkan->device, vulkan->pool, NULL);
    memset(vulkan, 0, sizeof *vulkan);
}

#endif
