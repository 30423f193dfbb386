/* OpenGL and Vulkan, without a window, since a CI machine seldom has a display. */
#include "runner/os/graphics.h"

#include <dlfcn.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#define SIDE 256
#define MAX_DEVICES 16
#define MAX_FAMILIES 16

/* From EGL's and GL's headers, which the build does not otherwise need. */
enum {
    EGL_PBUFFER_BIT = 0x1,
    EGL_OPENGL_BIT = 0x8,
    EGL_SURFACE_TYPE = 0x3033,
    EGL_NONE = 0x3038,
    EGL_RENDERABLE_TYPE = 0x3040,
    EGL_HEIGHT = 0x3056,
    EGL_WIDTH = 0x3057,
    EGL_OPENGL_API = 0x30a2,
    EGL_PLATFORM_DEVICE_EXT = 0x313f,
    GL_COLOR_BUFFER_BIT = 0x4000,
};

static void *(*egl_find)(const char *name);

/* Calls a function of EGL's or GL's that every driver has. */
#define GL_CALL(type, name, parameters) ((type(*) parameters)egl_find(#name)) /* NOLINT */

/* Gives a surface whose context is current, or NULL. */
static void *egl_open_surface(void *display)
{
    const int wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                           EGL_NONE };
    const int size[] = { EGL_WIDTH, SIDE, EGL_HEIGHT, SIDE, EGL_NONE };
    void *config;
    int count = 0;
    if (!display || !GL_CALL(int, eglInitialize, (void *, int *, int *))(display, NULL, NULL) ||
        !GL_CALL(int, eglBindAPI, (int))(EGL_OPENGL_API) ||
        !GL_CALL(int, eglChooseConfig,
                 (void *, const int *, void **, int, int *))(display, wanted, &config, 1, &count) ||
        count == 0)
        return NULL;
    void *surface = GL_CALL(void *, eglCreatePbufferSurface,
                            (void *, void *, const int *))(display, config, size);
    void *context = GL_CALL(void *, eglCreateContext,
                            (void *, void *, void *, const int *))(display, config, NULL, NULL);
    bool is_current = surface && context &&
                      GL_CALL(int, eglMakeCurrent,
                              (void *, void *, void *, void *))(display, surface, surface, context);
    return is_current ? surface : NULL;
}

/* Drivers list a software renderer after the real devices. The last resort is the desktop's. */
static void *egl_open_any(void **display)
{
    int (*list)(int, void **, int *) = egl_find("eglQueryDevicesEXT");
    void *(*display_of)(int, void *, const int *) = egl_find("eglGetPlatformDisplayEXT");
    void *devices[MAX_DEVICES], *surface = NULL;
    int count = 0;
    if (!list || !display_of || !list(MAX_DEVICES, devices, &count))
        count = 0;
    for (int i = 0; !surface && i <= count; i++) {
        *display = i < count ? display_of(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL)
                             : GL_CALL(void *, eglGetDisplay, (void *))(NULL);
        surface = egl_open_surface(*display);
    }
    return surface;
}

static bool draw_with_gl(size_t frames, struct error *err)
{
    void *library = dlopen("libEGL.so.1", RTLD_NOW), *display;
    egl_find = library ? dlsym(library, "eglGetProcAddress") : NULL;
    if (!egl_find)
        return fail(err, ERR_NOT_FOUND, "libEGL.so.1 is not installed");
    void *surface = egl_find("eglInitialize") ? egl_open_any(&display) : NULL;
    if (!surface)
        return fail(err, ERR_NOT_FOUND, "EGL has no device that draws with it");

    for (size_t frame = 0; frame < frames; frame++) {
        GL_CALL(void, glClear, (unsigned))(GL_COLOR_BUFFER_BIT);
        if (!GL_CALL(int, eglSwapBuffers, (void *, void *))(display, surface))
            return fail(err, ERR_SYSTEM, "eglSwapBuffers failed");
    }
    return true;
}

static PFN_vkGetInstanceProcAddr vulkan_find;
static VkInstance instance;

#define VULKAN(name) ((PFN_##name)vulkan_find(instance, #name))

/* The first that is not a software renderer, if there is one. */
static VkPhysicalDevice vulkan_choose_device(void)
{
    const VkInstanceCreateInfo wanted = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO };
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (VULKAN(vkCreateInstance)(&wanted, NULL, &instance) != VK_SUCCESS ||
        VULKAN(vkEnumeratePhysicalDevices)(instance, &count, devices) < 0 || count == 0)
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        VULKAN(vkGetPhysicalDeviceProperties)(devices[i], &properties);
        if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
            return devices[i];
    }
    return devices[0];
}

static VkDevice vulkan_open_device(VkPhysicalDevice physical, uint32_t *family)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    VULKAN(vkGetPhysicalDeviceQueueFamilyProperties)(physical, &count, families);
    *family = 0;
    while (*family + 1 < count && !(families[*family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        ++*family;

    const VkDeviceQueueCreateInfo queue = { .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                            .queueFamilyIndex = *family,
                                            .queueCount = 1,
                                            .pQueuePriorities = &(float){ 1 } };
    const VkDeviceCreateInfo wanted = { .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queue };
    VkDevice device;
    return VULKAN(vkCreateDevice)(physical, &wanted, NULL, &device) == VK_SUCCESS ? device : NULL;
}

static bool vulkan_make_buffer(VkDevice device, VkBuffer *buffer)
{
    const VkBufferCreateInfo wanted = { .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                        .size = SIDE * SIDE * sizeof(uint32_t),
                                        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT };
    if (VULKAN(vkCreateBuffer)(device, &wanted, NULL, buffer) != VK_SUCCESS)
        return false;
    VkMemoryRequirements needs;
    VULKAN(vkGetBufferMemoryRequirements)(device, *buffer, &needs);
    const VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits),
    };
    VkDeviceMemory memory;
    return VULKAN(vkAllocateMemory)(device, &allocation, NULL, &memory) == VK_SUCCESS &&
           VULKAN(vkBindBufferMemory)(device, *buffer, memory, 0) == VK_SUCCESS;
}

/* Commands that fill a buffer, or NULL. */
static VkCommandBuffer vulkan_record(VkDevice device, uint32_t family)
{
    const VkCommandPoolCreateInfo pool = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .queueFamilyIndex = family };
    const VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
    VkCommandBufferAllocateInfo wanted = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandBufferCount = 1 };
    VkBuffer buffer;
    VkCommandBuffer commands;
    if (!vulkan_make_buffer(device, &buffer) ||
        VULKAN(vkCreateCommandPool)(device, &pool, NULL, &wanted.commandPool) != VK_SUCCESS ||
        VULKAN(vkAllocateCommandBuffers)(device, &wanted, &commands) != VK_SUCCESS ||
        VULKAN(vkBeginCommandBuffer)(commands, &begin) != VK_SUCCESS)
        return NULL;
    VULKAN(vkCmdFillBuffer)(commands, buffer, 0, VK_WHOLE_SIZE, 0);
    return VULKAN(vkEndCommandBuffer)(commands) == VK_SUCCESS ? commands : NULL;
}

static bool draw_with_vulkan(size_t frames, struct error *err)
{
    void *library = dlopen("libvulkan.so.1", RTLD_NOW);
    vulkan_find = library ? dlsym(library, "vkGetInstanceProcAddr") : NULL;
    if (!vulkan_find)
        return fail(err, ERR_NOT_FOUND, "libvulkan.so.1 is not installed");
    VkPhysicalDevice physical = vulkan_choose_device();
    if (!physical)
        return fail(err, ERR_NOT_FOUND, "no driver offers a device");

    uint32_t family;
    VkDevice device = vulkan_open_device(physical, &family);
    VkCommandBuffer commands = device ? vulkan_record(device, family) : NULL;
    if (!commands)
        return fail(err, ERR_SYSTEM, "the device could not be set up");
    VkQueue queue;
    VULKAN(vkGetDeviceQueue)(device, family, 0, &queue);
    const VkSubmitInfo work = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands };
    for (size_t frame = 0; frame < frames; frame++)
        if (VULKAN(vkQueueSubmit)(queue, 1, &work, VK_NULL_HANDLE) != VK_SUCCESS ||
            VULKAN(vkQueueWaitIdle)(queue) != VK_SUCCESS)
            return fail(err, ERR_SYSTEM, "the device did not do its work");
    return true;
}

const struct graphics_api graphics_apis[GRAPHICS_API_COUNT] = {
    { "gl", "OpenGL", draw_with_gl },
    { "vulkan", "Vulkan", draw_with_vulkan },
};
