/* What the layer keeps of a command buffer's recording. */
#ifndef PROBE_HOOK_VULKAN_COMMANDS_H
#define PROBE_HOOK_VULKAN_COMMANDS_H

#include "probe/hook/vulkan/stamps.h"

struct recording {
    struct entry entry;
    struct device *device;
    VkCommandPool pool;
    bool is_timed, is_secondary;

    /* With those of the secondary buffers that it executes. */
    struct marks marks;
    struct stamps stamps;
    unsigned work_commands;
    bool may_repeat; /* it, or one of those, may be in a submission twice */

    /* Where the recording has got to. */
    bool in_pass, only_executes, is_suspended, will_suspend;
    uint32_t views;
    size_t unstamped; /* the last marks, which came where no timestamp is allowed */
};

/* NULL for one that the layer does not know. */
struct recording *recording_of(VkCommandBuffer commands);

/* Gives a timestamp to the marks that wait for one, if that is allowed by now. */
void recording_stamp(struct recording *it);

/* From passes.c: how many queries a timestamp may take in a secondary buffer's pass. */
uint32_t passes_inherited_views(struct device *device, const VkCommandBufferInheritanceInfo *pass);

#endif
