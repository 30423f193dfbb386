/* The GPU's time for a frame: the sum over the batches submitted to one queue, each between two
 * timestamps. Any thread may call these, and all accept a NULL timer. */
#ifndef PROBE_HOOK_VULKAN_TIMER_H
#define PROBE_HOOK_VULKAN_TIMER_H

#include "probe/hook/vulkan_device.h"

/* It times the device's first graphics queue, or else its first compute queue. */
struct gpu_timer *gpu_timer_open(const struct device *device, const VkDeviceCreateInfo *wanted);
void gpu_timer_close(struct gpu_timer *timer);

/* Gives the command buffers that go first and last in a batch; false if it is not to be timed. */
bool gpu_timer_stamps(struct gpu_timer *timer, VkQueue queue, VkCommandBuffer stamps[2]);

/* Ends a frame, and reports those that the GPU has finished. With `wait`, that is all of them. */
void gpu_timer_frame(struct gpu_timer *timer, bool wait);

#endif
