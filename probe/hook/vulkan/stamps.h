/* The timestamps that a command buffer or a submission writes, numbered from 0.
 *
 * A command buffer has queries of its own for as long as it exists, so threads share nothing while
 * they record. It may be submitted again before its times have been read. So each submission resets
 * the queries first, and has the GPU copy their results away afterwards. */
#ifndef PROBE_HOOK_VULKAN_STAMPS_H
#define PROBE_HOOK_VULKAN_STAMPS_H

#include "probe/hook/vulkan/device.h"

/* Queries that lie together. The first `count` hold timestamps, and all `size` need a reset. */
struct stamp_run {
    VkQueryPool pool;
    uint32_t first, count, size;
};

/* Zeroed, it is empty. */
struct stamps {
    struct stamp_run *runs;
    size_t run_count, run_capacity;
    uint32_t count;

    struct chunk *chunks, *filling;
    uint32_t filled; /* queries of that chunk */
};

/* A timestamp that has its queries, and is yet to be written. */
struct stamp {
    uint32_t number; /* NO_STAMP if none could be had */
    VkQueryPool pool;
    uint32_t query, views;
};

/* In a multiview pass a timestamp takes a query for each view. With `apart`, it starts a run. */
struct stamp stamps_take(struct device *device, struct stamps *stamps, uint32_t views, bool apart);
void stamp_write(const struct device *device, VkCommandBuffer commands, struct stamp stamp);

/* Another's timestamps come next. False without memory. */
bool stamps_append(struct stamps *stamps, const struct stamps *more);

/* Of the runs from `first` to before `end`. The copy gives where the next results would go. */
void stamps_reset(const struct device *device, VkCommandBuffer commands,
                  const struct stamps *stamps, size_t first, size_t end);
VkDeviceSize stamps_copy(const struct device *device, VkCommandBuffer commands,
                         const struct stamps *stamps, size_t first, size_t end, VkBuffer buffer,
                         VkDeviceSize offset);

/* The first keeps its queries and its memory. */
void stamps_clear(struct stamps *stamps);
void stamps_free(struct device *device, struct stamps *stamps);

void stamps_destroy_chunks(struct device *device);

#endif
