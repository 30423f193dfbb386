/* Frames of 5 ms with 200 labels and 5,000 draws, for a driver that does nothing. It writes the
 * median time of a frame, and of its calls and its mark, in ns.  Usage: frames gl|vulkan FILE */
#include "framegate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

#define INFO(Type, NAME, ...)                                                                      \
    &(Vk##Type##Info)                                                                              \
    {                                                                                              \
        VK_STRUCTURE_TYPE_##NAME##_INFO, __VA_ARGS__                                               \
    }

enum {
    FRAMES = 100,
    GROUPS = 20,
    LABELS_A_GROUP = 10, /* with its own */
    DRAWS_A_GROUP = 250,
    FRAME_NS = 5000000,
};

void glDrawArrays(unsigned mode, int first, int count);
void glPushDebugGroup(unsigned source, unsigned id, int size, const char *text);
void glPopDebugGroup(void), eglSwapBuffers(void);

static bool is_gl;
static VkDevice device;
static VkQueue queue;
static VkCommandBuffer commands;
static PFN_vkCmdBeginDebugUtilsLabelEXT begin_vulkan_label;
static PFN_vkCmdEndDebugUtilsLabelEXT end_vulkan_label;
static PFN_vkCmdDraw draw_vulkan;

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void open_vulkan(void)
{
    VkInstance instance;
    VkPhysicalDevice physical;
    VkCommandPool pool;
    if (vkCreateInstance(INFO(InstanceCreate, INSTANCE_CREATE, .enabledExtensionCount = 1,
                              .ppEnabledExtensionNames = &(const char *){ "VK_EXT_debug_utils" }),
                         NULL, &instance) != VK_SUCCESS)
        exit(1);
    vkEnumeratePhysicalDevices(instance, &(uint32_t){ 1 }, &physical);
    vkCreateDevice(
        physical,
        INFO(DeviceCreate, DEVICE_CREATE, .queueCreateInfoCount = 1,
             .pQueueCreateInfos = INFO(DeviceQueueCreate, DEVICE_QUEUE_CREATE, .queueCount = 1,
                                       .pQueuePriorities = &(float){ 1 })),
        NULL, &device);
    vkGetDeviceQueue(device, 0, 0, &queue);
    vkCreateCommandPool(device, INFO(CommandPoolCreate, COMMAND_POOL_CREATE, .flags = 0), NULL,
                        &pool);
    vkAllocateCommandBuffers(device,
                             INFO(CommandBufferAllocate, COMMAND_BUFFER_ALLOCATE,
                                  .commandPool = pool, .commandBufferCount = 1),
                             &commands);
#define FIND(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))
    begin_vulkan_label = FIND(vkCmdBeginDebugUtilsLabelEXT);
    end_vulkan_label = FIND(vkCmdEndDebugUtilsLabelEXT);
    draw_vulkan = FIND(vkCmdDraw);
}

static void begin_label(const char *name)
{
    if (is_gl)
        glPushDebugGroup(0, 0, -1, name);
    else
        begin_vulkan_label(
            commands,
            &(VkDebugUtilsLabelEXT){ VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name });
}

static void end_label(void)
{
    if (is_gl)
        glPopDebugGroup();
    else
        end_vulkan_label(commands);
}

static void draw_group(char names[LABELS_A_GROUP][32])
{
    begin_label(names[0]);
    for (int label = 1; label <= LABELS_A_GROUP; label++) {
        if (label < LABELS_A_GROUP)
            begin_label(names[label]);
        for (int draw = 0; draw < DRAWS_A_GROUP / LABELS_A_GROUP; draw++)
            is_gl ? glDrawArrays(4, 0, 3) : draw_vulkan(commands, 3, 1, 0, 0);
        end_label();
    }
}

static void render(char names[GROUPS][LABELS_A_GROUP][32])
{
    if (!is_gl)
        vkBeginCommandBuffer(commands, INFO(CommandBufferBegin, COMMAND_BUFFER_BEGIN, .flags = 0));
    for (int group = 0; group < GROUPS; group++)
        draw_group(names[group]);
    if (is_gl) {
        eglSwapBuffers();
    } else {
        vkEndCommandBuffer(commands);
        vkQueueSubmit(queue, 1,
                      INFO(Submit, SUBMIT, .commandBufferCount = 1, .pCommandBuffers = &commands),
                      VK_NULL_HANDLE);
        vkQueueWaitIdle(queue);
    }
    FG_FRAME();
}

/* The rest of the frame, which pushes the hook's data out of the nearest caches. */
static void simulate(double until_ns)
{
    static volatile char world[1 << 20];
    while (now_ns() < until_ns)
        for (size_t i = 0; i < sizeof world; i += 64)
            world[i]++;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    static char names[GROUPS][LABELS_A_GROUP][32];
    double calls_ns[FRAMES];
    FILE *out = argc == 3 ? fopen(argv[2], "w") : NULL;
    if (!out)
        return 2;
    for (int i = 0; i < GROUPS * LABELS_A_GROUP; i++)
        snprintf(names[i / LABELS_A_GROUP][i % LABELS_A_GROUP], 32, "Render pass %d", i);
    is_gl = strcmp(argv[1], "gl") == 0;
    if (!is_gl)
        open_vulkan();

    for (int frame = 0; frame < FRAMES; frame++) {
        double start_ns = now_ns();
        render(names);
        calls_ns[frame] = now_ns() - start_ns;
        simulate(start_ns + FRAME_NS);
    }
    qsort(calls_ns, FRAMES, sizeof *calls_ns, ascending);
    fprintf(out, "%d %.0f\n", FRAME_NS, calls_ns[FRAMES / 2]);
    return fclose(out);
}
