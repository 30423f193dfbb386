/* Fills a buffer once in one GPU block and forty times in another. */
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
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .hostQueryReset = VK_TRUE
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

static void fill(fg_vulkan *gpu, VkCommandBuffer commands, VkBuffer buffer, const char *name,
                 uint32_t times)
{
    fg_vulkan_begin(gpu, commands, name);
    for (uint32_t i = 0; i < times; i++)
        vkCmdFillBuffer(commands, buffer, 0, BUFFER_BYTES, i);
    fg_vulkan_end(gpu, commands);
}

int main(void)
{
    static fg_vulkan gpu;
    VkPhysicalDevice physical;
    VkDevice device = make_device(&physical);
    VkBuffer buffer = make_buffer(device);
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
