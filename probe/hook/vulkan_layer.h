#ifndef PROBE_HOOK_VULKAN_LAYER_H
#define PROBE_HOOK_VULKAN_LAYER_H

#include "probe/hook/vulkan_device.h"

/* From vulkan_layer.c: the owner of a handle, such as a queue. */
struct instance *instance_of(const void *handle);
struct device *device_of(const void *handle);

struct layer_function {
    const char *name;
    PFN_vkVoidFunction ours;
};

/* From vulkan_calls.c: the calls that are timed or changed. A NULL name ends the list. */
extern const struct layer_function layer_calls[];

#endif
