/* Plays a script with Vulkan. Command buffers have numbers, and those from 50 are secondary.
 *
 *     qN       chooses a queue: 0 and 1 draw, 2 computes, 3 transfers
 *     bN BN    begins a command buffer; the second may be in use twice at once
 *     iN       begins a secondary one, for inside a pass
 *     e        ends it
 *     (NAME )  a label, or with [NAME ] a marker, or with <NAME > a label of the queue's
 *     #        a label with the frame's number
 *     wN fN    N microseconds of work for the stand-in; N fills of a buffer for a real driver
 *     P V X p  begins a pass, one with two views, or one of secondary buffers; ends it
 *     xN       executes a secondary buffer
 *     +N       adds a buffer to the next submission
 *     s S      submits; the second has a fence
 *     W O I    waits for that fence; polls it; waits for the device
 *     o        asks about that fence once
 *     aN A     allocates N MiB; frees that
 *     T        plays the rest of the word, with commas for spaces, on a new thread; J joins them
 */
#include "script.h"

#include <pthread.h>
#include <vulkan/vulkan.h>

#define INFO(Type, NAME, ...)                                                                      \
    &(Vk##Type##Info)                                                                              \
    {                                                                                              \
        VK_STRUCTURE_TYPE_##NAME##_INFO, __VA_ARGS__                                               \
    }
#define CALL(name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))
#define OK(call) REQUIRE((call) == VK_SUCCESS)

enum {
    BUFFERS = 100,
    FILL_BYTES = 4 << 20,
};

static VkInstance instance;
static VkDevice device;
static VkBuffer filled;
static VkDeviceMemory memories[2];
static VkFence fence;
static VkRenderPassBeginInfo passes[2];
static VkCommandPool pools[BUFFERS];
static VkCommandBuffer buffers[BUFFERS], batch[BUFFERS];
static uint32_t batch_size, queue_number;
static pthread_t threads[BUFFERS];
static size_t thread_count;
static _Thread_local VkCommandBuffer recording;

static bool offers_markers(VkPhysicalDevice physical)
{
    static VkExtensionProperties offered[512];
    uint32_t count = 512;
    OK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, offered));
    while (count > 0 && strcmp(offered[count - 1].extensionName, "VK_EXT_debug_marker") != 0)
        count--;
    return count > 0;
}

static void make_device(void)
{
    const char *const extensions[] = { "VK_EXT_debug_utils", "VK_EXT_debug_report" };
    OK(vkCreateInstance(
        INFO(InstanceCreate, INSTANCE_CREATE,
             .pApplicationInfo = INFO(Application, APPLICATION, .apiVersion = VK_API_VERSION_1_1),
             .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions),
        NULL, &instance));
    VkPhysicalDevice physical;
    VkQueueFamilyProperties families[3];
    VkDeviceQueueCreateInfo queues[3];
    static const float priorities[] = { 1, 1 };
    uint32_t count = 3;
    vkEnumeratePhysicalDevices(instance, &(uint32_t){ 1 }, &physical);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        queues[i] =
            *INFO(DeviceQueueCreate, DEVICE_QUEUE_CREATE, .queueFamilyIndex = i,
                  .queueCount = families[i].queueCount > 1 ? 2 : 1, .pQueuePriorities = priorities);
    const VkPhysicalDeviceMultiviewFeatures multiview = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES, .multiview = VK_TRUE
    };
    OK(vkCreateDevice(physical,
                      INFO(DeviceCreate, DEVICE_CREATE, .pNext = &multiview,
                           .queueCreateInfoCount = count, .pQueueCreateInfos = queues,
                           .enabledExtensionCount = offers_markers(physical),
                           .ppEnabledExtensionNames = &(const char *){ "VK_EXT_debug_marker" }),
                      NULL, &device));
}

static void allocate(VkDeviceSize bytes, VkDeviceMemory *memory)
{
    OK(vkAllocateMemory(device, INFO(MemoryAllocate, MEMORY_ALLOCATE, .allocationSize = bytes),
                        NULL, memory));
}

static VkRenderPassBeginInfo make_pass(uint32_t views)
{
    VkRenderPassBeginInfo pass =
        *INFO(RenderPassBegin, RENDER_PASS_BEGIN, .renderArea.extent = { 1, 1 });
    OK(vkCreateRenderPass(
        device,
        INFO(RenderPassCreate, RENDER_PASS_CREATE,
             .pNext = INFO(RenderPassMultiviewCreate, RENDER_PASS_MULTIVIEW_CREATE,
                           .subpassCount = 1, .pViewMasks = &views),
             .subpassCount = 1, .pSubpasses = &(VkSubpassDescription){ 0 }),
        NULL, &pass.renderPass));
    OK(vkCreateFramebuffer(device,
                           INFO(FramebufferCreate, FRAMEBUFFER_CREATE,
                                .renderPass = pass.renderPass, .width = 1, .height = 1,
                                .layers = 1),
                           NULL, &pass.framebuffer));
    return pass;
}

static uint32_t family(void)
{
    return queue_number ? queue_number - 1 : 0;
}

static VkQueue queue(void)
{
    VkQueue found;
    vkGetDeviceQueue(device, family(), queue_number == 1, &found);
    return found;
}

static void begin(long number, VkCommandBufferUsageFlags flags)
{
    if (!pools[number]) {
        OK(vkCreateCommandPool(device,
                               INFO(CommandPoolCreate, COMMAND_POOL_CREATE,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family()),
                               NULL, &pools[number]));
        OK(vkAllocateCommandBuffers(device,
                                    INFO(CommandBufferAllocate, COMMAND_BUFFER_ALLOCATE,
                                         .commandPool = pools[number], .level = number >= 50,
                                         .commandBufferCount = 1),
                                    &buffers[number]));
    }
    recording = buffers[number];
    OK(vkBeginCommandBuffer(
        recording,
        INFO(CommandBufferBegin, COMMAND_BUFFER_BEGIN, .flags = flags,
             .pInheritanceInfo = INFO(CommandBufferInheritance, COMMAND_BUFFER_INHERITANCE,
                                      .renderPass = passes->renderPass))));
}

static void submit(VkFence signalled)
{
    if (signalled)
        OK(vkResetFences(device, 1, &signalled));
    OK(vkQueueSubmit(
        queue(), 1,
        INFO(Submit, SUBMIT, .commandBufferCount = batch_size, .pCommandBuffers = batch),
        signalled));
    batch_size = 0;
}

static void *play_on_thread(void *script)
{
    for (char *comma; (comma = strchr(script, ',')) != NULL;)
        *comma = ' ';
    play(script);
    free(script);
    return NULL;
}

static void play_label(char letter, const char *text)
{
    char numbered[32];
    snprintf(numbered, sizeof numbered, "Frame %ld", frame_number);
    const VkDebugUtilsLabelEXT label = { VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                         .pLabelName = letter == '#' ? numbered : text };
    const VkDebugMarkerMarkerInfoEXT marker = { VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT,
                                                .pMarkerName = text };
    if (letter == '(' || letter == '#')
        CALL(vkCmdBeginDebugUtilsLabelEXT)(recording, &label);
    else if (letter == ')')
        CALL(vkCmdEndDebugUtilsLabelEXT)(recording);
    else if (letter == '[')
        CALL(vkCmdDebugMarkerBeginEXT)(recording, &marker);
    else if (letter == ']')
        CALL(vkCmdDebugMarkerEndEXT)(recording);
    else if (letter == '<')
        CALL(vkQueueBeginDebugUtilsLabelEXT)(queue(), &label);
    else
        CALL(vkQueueEndDebugUtilsLabelEXT)(queue());
}

static void play_word(char letter, const char *text, long number)
{
    const VkFlags twice = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    /* clang-format off */
    switch (letter) {
    case 'q': queue_number = (uint32_t)number; break;
    case 'b': begin(number, 0); break;
    case 'B': begin(number, twice); break;
    case 'i': begin(number, twice | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT); break;
    case 'e': OK(vkEndCommandBuffer(recording)); break;
    case 'w': vkCmdSetLineWidth(recording, getenv("STAND_IN_GPU") ? (float)number : 1); break;
    case 'f': while (number-- > 0) vkCmdFillBuffer(recording, filled, 0, FILL_BYTES, 0); break;
    case 'P': case 'V': case 'X':
        vkCmdBeginRenderPass(recording, &passes[letter == 'V'], letter == 'X'); break;
    case 'p': vkCmdEndRenderPass(recording); break;
    case 'x': vkCmdExecuteCommands(recording, 1, &buffers[number]); break;
    case '+': batch[batch_size++] = buffers[number]; break;
    case 's': case 'S': submit(letter == 'S' ? fence : VK_NULL_HANDLE); break;
    case 'W': OK(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX)); break;
    case 'O': while (vkGetFenceStatus(device, fence) != VK_SUCCESS) continue; break;
    case 'o': vkGetFenceStatus(device, fence); break;
    case 'I': OK(vkDeviceWaitIdle(device)); break;
    case 'a': allocate((VkDeviceSize)number << 20, &memories[1]); break;
    case 'A': vkFreeMemory(device, memories[1], NULL); break;
    case 'T': pthread_create(&threads[thread_count++], NULL, play_on_thread, strdup(text)); break;
    case 'J': while (thread_count > 0) pthread_join(threads[--thread_count], NULL); break;
    default: play_label(letter, text);
    }
    /* clang-format on */
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    make_device();
    OK(vkCreateBuffer(device,
                      INFO(BufferCreate, BUFFER_CREATE, .size = FILL_BYTES,
                           .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT),
                      NULL, &filled));
    allocate(FILL_BYTES, memories);
    OK(vkBindBufferMemory(device, filled, memories[0], 0));
    OK(vkCreateFence(device, INFO(FenceCreate, FENCE_CREATE, .flags = 0), NULL, &fence));
    passes[0] = make_pass(0);
    passes[1] = make_pass(3);

    play_all(argv);

    OK(vkDeviceWaitIdle(device));
    for (size_t i = 0; i < BUFFERS; i++)
        vkDestroyCommandPool(device, pools[i], NULL);
    for (size_t i = 0; i < 2; i++) {
        vkDestroyFramebuffer(device, passes[i].framebuffer, NULL);
        vkDestroyRenderPass(device, passes[i].renderPass, NULL);
    }
    vkDestroyFence(device, fence, NULL);
    vkDestroyBuffer(device, filled, NULL);
    vkFreeMemory(device, memories[0], NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return 0;
}
