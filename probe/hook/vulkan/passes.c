/* Follows render passes, which decide where a timestamp is allowed and how many queries it takes.
 */
#include "probe/hook/vulkan/commands.h"

#include <stdlib.h>

struct multiview_pass {
    struct entry entry;
    uint32_t views; /* in the subpass with the most */
};

static uint32_t views_of(uint32_t mask)
{
    return mask ? (uint32_t)__builtin_popcount(mask) : 1;
}

static void note_views(struct device *device, VkRenderPass pass, uint32_t all_masks)
{
    struct multiview_pass *known =
        all_masks ? handles_add(&device->multiview_passes, pass, sizeof *known) : NULL;
    if (known)
        known->views = views_of(all_masks);
}

static uint32_t views_in(struct device *device, VkRenderPass pass)
{
    const struct multiview_pass *known = handles_find(&device->multiview_passes, pass);
    return known ? known->views : 1;
}

uint32_t passes_inherited_views(struct device *device, const VkCommandBufferInheritanceInfo *pass)
{
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        chain_find(pass->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    return !pass->renderPass && rendering ? views_of(rendering->viewMask)
                                          : views_in(device, pass->renderPass);
}

static VkResult create_pass(VkDevice handle, const VkRenderPassCreateInfo *wanted,
                            const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    const VkRenderPassMultiviewCreateInfo *multiview =
        chain_find(wanted->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    uint32_t masks = 0;
    for (uint32_t i = 0; multiview && i < multiview->subpassCount; i++)
        masks |= multiview->pViewMasks[i];
    VkResult result = device_of(handle)->CreateRenderPass(handle, wanted, allocator, pass);
    if (result == VK_SUCCESS)
        note_views(device_of(handle), *pass, masks);
    return result;
}

static VkResult create_pass2(VkDevice handle, const VkRenderPassCreateInfo2 *wanted,
                             const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    uint32_t masks = 0;
    for (uint32_t i = 0; i < wanted->subpassCount; i++)
        masks |= wanted->pSubpasses[i].viewMask;
    VkResult result = device_of(handle)->CreateRenderPass2(handle, wanted, allocator, pass);
    if (result == VK_SUCCESS)
        note_views(device_of(handle), *pass, masks);
    return result;
}

static void destroy_pass(VkDevice handle, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    free(handles_remove(&device->multiview_passes, pass));
    device->DestroyRenderPass(handle, pass, allocator);
}

/* Each of these follows the call itself. With `views` of zero, the pass goes on. */
static struct recording *enter_subpass(VkCommandBuffer commands, uint32_t views, bool only_executes)
{
    struct recording *it = recording_of(commands);
    if (!it)
        return NULL;
    it->in_pass = true;
    it->is_suspended = it->will_suspend = false;
    it->only_executes = only_executes;
    it->views = views ? views : it->views;
    recording_stamp(it);
    return it;
}

static void leave_pass(VkCommandBuffer commands)
{
    struct recording *it = recording_of(commands);
    if (!it)
        return;
    it->in_pass = it->is_suspended = it->will_suspend;
    it->only_executes = false;
    it->views = 1;
    recording_stamp(it);
}

static bool executes(VkSubpassContents contents)
{
    return contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
}

static void begin_pass(VkCommandBuffer commands, const VkRenderPassBeginInfo *pass,
                       VkSubpassContents contents)
{
    struct device *device = device_of(commands);
    device->CmdBeginRenderPass(commands, pass, contents);
    enter_subpass(commands, views_in(device, pass->renderPass), executes(contents));
}

static void begin_pass2(VkCommandBuffer commands, const VkRenderPassBeginInfo *pass,
                        const VkSubpassBeginInfo *subpass)
{
    struct device *device = device_of(commands);
    device->CmdBeginRenderPass2(commands, pass, subpass);
    enter_subpass(commands, views_in(device, pass->renderPass), executes(subpass->contents));
}

static void begin_rendering(VkCommandBuffer commands, const VkRenderingInfo *pass)
{
    device_of(commands)->CmdBeginRendering(commands, pass);
    struct recording *it =
        enter_subpass(commands, views_of(pass->viewMask),
                      pass->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    if (it)
        it->will_suspend = pass->flags & VK_RENDERING_SUSPENDING_BIT;
}

static void next_subpass(VkCommandBuffer commands, VkSubpassContents contents)
{
    device_of(commands)->CmdNextSubpass(commands, contents);
    enter_subpass(commands, 0, executes(contents));
}

static void next_subpass2(VkCommandBuffer commands, const VkSubpassBeginInfo *subpass,
                          const VkSubpassEndInfo *end)
{
    device_of(commands)->CmdNextSubpass2(commands, subpass, end);
    enter_subpass(commands, 0, executes(subpass->contents));
}

static void end_pass(VkCommandBuffer commands)
{
    device_of(commands)->CmdEndRenderPass(commands);
    leave_pass(commands);
}

static void end_pass2(VkCommandBuffer commands, const VkSubpassEndInfo *end)
{
    device_of(commands)->CmdEndRenderPass2(commands, end);
    leave_pass(commands);
}

static void end_rendering(VkCommandBuffer commands)
{
    device_of(commands)->CmdEndRendering(commands);
    leave_pass(commands);
}

const struct layer_function pass_calls[] = {
    LAYER_FUNCTION(CreateRenderPass, create_pass),
    LAYER_FUNCTION(CreateRenderPass2, create_pass2),
    LAYER_FUNCTION(DestroyRenderPass, destroy_pass),
    LAYER_FUNCTION(CmdBeginRenderPass, begin_pass),
    LAYER_FUNCTION(CmdBeginRenderPass2, begin_pass2),
    LAYER_FUNCTION(CmdBeginRendering, begin_rendering),
    LAYER_FUNCTION(CmdNextSubpass, next_subpass),
    LAYER_FUNCTION(CmdNextSubpass2, next_subpass2),
    LAYER_FUNCTION(CmdEndRenderPass, end_pass),
    LAYER_FUNCTION(CmdEndRenderPass2, end_pass2),
    LAYER_FUNCTION(CmdEndRendering, end_rendering),
    { NULL, NULL },
};
