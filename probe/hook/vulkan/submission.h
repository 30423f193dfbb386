/* Times one call that submits to a queue, by adding command buffers of ours to its batches. */
#ifndef PROBE_HOOK_VULKAN_SUBMISSION_H
#define PROBE_HOOK_VULKAN_SUBMISSION_H

#include "probe/hook/vulkan/commands.h"

/* The program lets one thread at a time use a queue, so only `queue` itself needs locks. */
struct device_queue {
    struct queue queue;
    struct device *device;
    VkQueue handle;
    uint32_t family;
    struct marks labels; /* the queue's own, since its last submission */

    /* Made when first needed. The buffer is a ring of timestamps. */
    VkCommandPool pool;
    VkBuffer buffer;
    VkDeviceMemory memory;
    const uint64_t *results;
    uint64_t results_given;
    _Atomic uint64_t results_read;
};

struct submission {
    struct work work;
    struct device_queue *queue;
    VkFence fence;
    struct stamps stamps;
    uint64_t first_result;
    unsigned work_commands;

    /* The command buffers of all its batches, the program's and ours. */
    struct listed_buffer {
        VkCommandBuffer commands;
        uint32_t place; /* in the program's batch; NO_PLACE for ours */
    } * list;
    size_t list_count, list_capacity;

    VkCommandBuffer *own;
    size_t own_used, own_count, own_capacity;
    size_t runs_copied;
    VkDeviceSize next_result;
};

#define NO_PLACE UINT32_MAX

/* NULL if it cannot be followed. */
struct submission *submission_begin(struct device_queue *queue);

/* Adds a batch to `list`. Its command buffers are `stride` bytes apart. False without memory. */
bool submission_add_batch(struct submission *it, const VkCommandBuffer *first, size_t stride,
                          uint32_t count, bool takes_more);

/* For queue_open and queue_close. */
bool submission_finish(struct queue *queue, struct work *work, int64_t patience_ns);
void submission_release(struct queue *queue, struct work *work);

void submission_free_queue(struct device_queue *it);

#endif
