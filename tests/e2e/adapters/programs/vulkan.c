/* Fills a buffer once in one GPU block and forty times in another. With an argument, it
 * also has a block in a multiview pass. */
#include <vulkan/vulkan.h>

#include "adapters/framegate_vulkan.h"

#include <stdlib.h>

#define REQUIRE(call) ((call) == VK_SUCCESS ? (void)0 : abort())

enum {
    FRAMES = 24,
    BUFFER_BYTES = 1 << 20
};

static VkDevice make_device(VkPhysicalDevice *physical)
{
    VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2 };
    VkInstanceCreateInfo wanted = { VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application };
    VkInstance instance;
    uint32_t count = 1;
    REQUIRE(vkCreateInstance(&wanted, NULL, &instance));
    vkEnumeratePhysicalDevices(instance, &count, physical);

    const float priority = 1;
    VkDeviceQueueCreateInfo queue = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                      .pQueuePriorities = &priority };
    VkPhysicalDeviceVulkan11Features older = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .multiview = VK_TRUE
    };
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &older,
        .hostQueryReset = VK_TRUE
    };
    VkDeviceCreateInfo description = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &features,
                                       .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue };
    VkDevice device;
    REQUIRE(vkCreateDevice(*physical, &description, NULL, &device));
    return device;
}

static VkBuffer make_buffer(VkDevice device)
{
    VkBufferCreateInfo description = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = BUFFER_BYTES,
                                       .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT };
    VkMemoryAllocateInfo wanted = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = BUFFER_BYTES };
    VkBuffer buffer;
    VkDeviceMemory memory;
    REQUIRE(vkCreateBuffer(device, &description, NULL, &buffer));
    REQUIRE(vkAllocateMemory(device, &wanted, NULL, &memory));
    REQUIRE(vkBindBufferMemory(device, buffer, memory, 0));
    return buffer;
}

/* Two views, and nothing to draw into. */
static VkRenderPassBeginInfo make_multiview_pass(VkDevice device)
{
    const uint32_t views = 3;
    VkRenderPassMultiviewCreateInfo multiview = {
        VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = 1, .pViewMasks = &views
    };
    VkSubpassDescription subpass = { 0 };
    VkRenderPassCreateInfo pass = { VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .pNext = &multiview,
                                    .subpassCount = 1, .pSubpasses = &subpass };
    VkRenderPassBeginInfo begin = { VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderArea.extent = { 1, 1 } };
    REQUIRE(vkCreateRenderPass(device, &pass, NULL, &begin.renderPass));
    VkFramebufferCreateInfo target = { VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                       .renderPass = begin.renderPass, .width = 1, .height = 1,
                                       .layers = 1 };
    REQUIRE(vkCreateFramebuffer(device, &target, NULL, &begin.framebuffer));
    return begin;
}

static void fill(fg_vulkan *gpu, VkCommandBuffer commands, VkBuffer buffer, const char *name,
                 uint32_t times)
{
    fg_vulkan_begin(gpu, commands, name);
    for (uint32_t i = 0; i < times; i++)
        vkCmdFillBuffer(commands, buffer, 0, BUFFER_BYTES, i);
    fg_vulkan_end(gpu, commands);
}

static void draw_for_both_eyes(fg_vulkan *gpu, VkCommandBuffer commands,
                               const VkRenderPassBeginInfo *pass)
{
    vkCmdBeginRenderPass(commands, pass, VK_SUBPASS_CONTENTS_INLINE);
    fg_vulkan_begin(gpu, commands, "both eyes");
    fg_vulkan_end(gpu, commands);
    vkCmdEndRenderPass(commands);
}

int main(int argc, char **argv)
{
    (void)argv;
    static fg_vulkan gpu;
    VkPhysicalDevice physical;
    VkDevice device = make_device(&physical);
    VkBuffer buffer = make_buffer(device);
    VkRenderPassBeginInfo pass = make_multiview_pass(device);
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    if (!fg_vulkan_open(&gpu, physical, device, 0))
        return 1;

    VkCommandPoolCreateInfo pool = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO };
    VkCommandBufferAllocateInfo wanted = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandBufferCount = FRAMES };
    VkCommandBuffer commands[FRAMES];
    REQUIRE(vkCreateCommandPool(device, &pool, NULL, &wanted.commandPool));
    REQUIRE(vkAllocateCommandBuffers(device, &wanted, commands));

    for (int frame = 0; frame < FRAMES; frame++) {
        VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
        REQUIRE(vkBeginCommandBuffer(commands[frame], &begin));
        fg_vulkan_begin(&gpu, commands[frame], "scene");
        fill(&gpu, commands[frame], buffer, "light", 1);
        fill(&gpu, commands[frame], buffer, "heavy", 40);
        fg_vulkan_end(&gpu, commands[frame]);
        if (argc > 1)
            draw_for_both_eyes(&gpu, commands[frame], &pass);
        REQUIRE(vkEndCommandBuffer(commands[frame]));

        /* As a swap chain would, let the GPU fall only a few frames behind. */
        if (frame % 4 == 0)
            REQUIRE(vkQueueWaitIdle(queue));
        VkSubmitInfo submit = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                .pCommandBuffers = &commands[frame] };
        REQUIRE(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
        fg_vulkan_frame(&gpu, queue);
        FG_FRAME();
    }
    fg_vulkan_close(&gpu, queue);
    return 0;
}
