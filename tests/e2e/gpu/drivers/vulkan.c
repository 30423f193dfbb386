/* A Vulkan driver with four queues and no GPU. vkCmdSetLineWidth(N) is N microseconds of work, and
 * nothing else takes any time, so every timestamp is known. It aborts at a misused query. */
#include "clock.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vk_icd.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(misc-unused-parameters) */

#define UNWRITTEN (-1) /* a query that was never reset holds 0 */

struct command {
    enum {
        WORK,
        STAMP,
        RESET,
        COPY,
        EXECUTE
    } kind;
    int64_t amount, *queries;
    void *target;
};

/* Instances, devices, queues and command buffers. */
struct object {
    uintptr_t loader_data;
    int64_t busy_until_ns;
    struct command *commands;
    size_t count, capacity;
};

static struct object physical = { .loader_data = ICD_LOADER_MAGIC }, queues[3][2];

static void *object_new(void)
{
    struct object *object = calloc(1, sizeof *object);
    object->loader_data = ICD_LOADER_MAGIC;
    return object;
}

static VkResult nothing(void)
{
    return VK_SUCCESS;
}

static VkResult CreateInstance(const void *wanted, const void *allocator, void **instance)
{
    *instance = object_new();
    return VK_SUCCESS;
}

static VkResult CreateDevice(void *of, const void *wanted, const void *allocator, void **device)
{
    *device = object_new();
    return VK_SUCCESS;
}

static VkResult EnumerateInstanceExtensionProperties(const char *layer, uint32_t *count)
{
    *count = 0;
    return VK_SUCCESS;
}

static VkResult EnumerateDeviceExtensionProperties(void *of, const char *layer, uint32_t *count)
{
    *count = 0;
    return VK_SUCCESS;
}

static VkResult EnumeratePhysicalDevices(void *instance, uint32_t *count, void **devices)
{
    *count = 1;
    if (devices)
        *devices = &physical;
    return VK_SUCCESS;
}

static void GetPhysicalDeviceProperties(void *of, VkPhysicalDeviceProperties *properties)
{
    const char *name = getenv("STAND_IN_GPU");
    *properties = (VkPhysicalDeviceProperties){ VK_API_VERSION_1_0, .driverVersion = 7,
                                                .deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                                                .limits.timestampPeriod = 10 };
    snprintf(properties->deviceName, sizeof properties->deviceName, "%s", name ? name : "Stand-in");
}

/* The counter is narrow, so that it wraps in some runs. */
static void GetPhysicalDeviceQueueFamilyProperties(void *of, uint32_t *count,
                                                   VkQueueFamilyProperties *families)
{
    const VkQueueFlags flags[] = { VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
                                   VK_QUEUE_COMPUTE_BIT, VK_QUEUE_TRANSFER_BIT };
    *count = 3;
    for (uint32_t i = 0; families && i < 3; i++)
        families[i] = (VkQueueFamilyProperties){ flags[i], i ? 1 : 2, .timestampValidBits = 28 };
}

static void GetPhysicalDeviceMemoryProperties(void *of, VkPhysicalDeviceMemoryProperties *memory)
{
    *memory = (VkPhysicalDeviceMemoryProperties){ .memoryTypeCount = 1, .memoryHeapCount = 1 };
    memory->memoryTypes->propertyFlags =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
}

static void GetDeviceQueue(void *device, uint32_t family, uint32_t index, void **queue)
{
    if (!queues[family][index].loader_data)
        queues[family][index].loader_data = ICD_LOADER_MAGIC;
    *queue = &queues[family][index];
}

/* A fence, a buffer or anything else that needs only a word. */
static VkResult create_word(void *device, const void *wanted, const void *allocator, void **made)
{
    *made = calloc(1, sizeof(int64_t));
    return VK_SUCCESS;
}

static VkResult CreateQueryPool(void *device, const VkQueryPoolCreateInfo *wanted,
                                const void *allocator, void **pool)
{
    *pool = calloc(wanted->queryCount, sizeof(int64_t));
    return VK_SUCCESS;
}

static VkResult CreateBuffer(void *device, const VkBufferCreateInfo *wanted, const void *allocator,
                             VkDeviceSize **buffer)
{
    *buffer = malloc(sizeof **buffer);
    **buffer = wanted->size;
    return VK_SUCCESS;
}

static void GetBufferMemoryRequirements(void *device, const VkDeviceSize *buffer,
                                        VkMemoryRequirements *needs)
{
    *needs = (VkMemoryRequirements){ *buffer, 8, 1 };
}

static VkResult AllocateMemory(void *device, const VkMemoryAllocateInfo *wanted,
                               const void *allocator, void **memory)
{
    *memory = malloc(wanted->allocationSize);
    return VK_SUCCESS;
}

static VkResult BindBufferMemory(void *device, void **buffer, void *memory)
{
    *buffer = memory;
    return VK_SUCCESS;
}

static VkResult MapMemory(void *device, void *memory, VkDeviceSize offset, VkDeviceSize size,
                          VkFlags flags, void **data)
{
    *data = memory;
    return VK_SUCCESS;
}

static VkResult AllocateCommandBuffers(void *device, const VkCommandBufferAllocateInfo *wanted,
                                       void **buffers)
{
    for (uint32_t i = 0; i < wanted->commandBufferCount; i++)
        buffers[i] = object_new();
    return VK_SUCCESS;
}

static VkResult BeginCommandBuffer(struct object *buffer)
{
    buffer->count = 0;
    return VK_SUCCESS;
}

static void add(struct object *buffer, struct command command)
{
    if (buffer->count == buffer->capacity) {
        buffer->capacity = 2 * buffer->capacity + 8;
        buffer->commands = reallocarray(buffer->commands, buffer->capacity, sizeof command);
    }
    buffer->commands[buffer->count++] = command;
}

static void CmdSetLineWidth(struct object *buffer, float us)
{
    add(buffer, (struct command){ WORK, .amount = (int64_t)us * 1000 });
}

static void CmdWriteTimestamp(struct object *buffer, VkFlags stage, int64_t *pool, uint32_t query)
{
    add(buffer, (struct command){ STAMP, .queries = pool + query });
}

static void CmdResetQueryPool(struct object *buffer, int64_t *pool, uint32_t first, uint32_t count)
{
    add(buffer, (struct command){ RESET, count, pool + first, NULL });
}

static void CmdCopyQueryPoolResults(struct object *buffer, int64_t *pool, uint32_t first,
                                    uint32_t count, char **to, VkDeviceSize offset)
{
    add(buffer, (struct command){ COPY, count, pool + first, *to + offset });
}

static void CmdExecuteCommands(struct object *buffer, uint32_t count, void **secondaries)
{
    for (uint32_t i = 0; i < count; i++)
        add(buffer, (struct command){ EXECUTE, .target = secondaries[i] });
}

static void run(struct object *queue, const struct object *buffer)
{
    for (const struct command *it = buffer->commands; it < buffer->commands + buffer->count; it++) {
        if (it->kind == WORK)
            queue->busy_until_ns += it->amount;
        if (it->kind == EXECUTE)
            run(queue, it->target);
        if (it->kind == STAMP && *it->queries != UNWRITTEN)
            abort();
        if (it->kind == STAMP)
            *it->queries = queue->busy_until_ns / 10 % (1 << 28);
        if (it->kind == RESET)
            memset(it->queries, UNWRITTEN, (size_t)it->amount * sizeof *it->queries);
        for (int64_t i = 0; it->kind == COPY && i < it->amount; i++)
            if ((((int64_t *)it->target)[i] = it->queries[i]) == UNWRITTEN)
                abort();
    }
}

static VkResult QueueSubmit(struct object *queue, uint32_t count, const VkSubmitInfo *batches,
                            int64_t *fence)
{
    queue->busy_until_ns = later(queue->busy_until_ns, now_ns() / 10 * 10);
    for (const VkSubmitInfo *batch = batches; count-- > 0; batch++)
        for (uint32_t i = 0; i < batch->commandBufferCount; i++)
            run(queue, (const struct object *)batch->pCommandBuffers[i]);
    if (fence)
        *fence = queue->busy_until_ns;
    return VK_SUCCESS;
}

static VkResult WaitForFences(void *device, uint32_t count, int64_t **fences, VkBool32 all,
                              uint64_t timeout_ns)
{
    int64_t left_ns = later(**fences - now_ns(), 0);
    sleep_until((uint64_t)left_ns <= timeout_ns ? **fences : now_ns() + (int64_t)timeout_ns);
    return (uint64_t)left_ns <= timeout_ns ? VK_SUCCESS : VK_TIMEOUT;
}

static VkResult GetFenceStatus(void *device, const int64_t *fence)
{
    return now_ns() >= *fence ? VK_SUCCESS : VK_NOT_READY;
}

static VkResult QueueWaitIdle(const struct object *queue)
{
    sleep_until(queue->busy_until_ns);
    return VK_SUCCESS;
}

static VkResult DeviceWaitIdle(void)
{
    for (size_t i = 0; i < 6; i++)
        QueueWaitIdle(&queues[i / 2][i % 2]);
    return VK_SUCCESS;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
#define GIVE(function)                                                                             \
    if (strcmp(name, "vk" #function) == 0)                                                         \
    return (PFN_vkVoidFunction)(function)
    GIVE(CreateInstance);
    GIVE(CreateDevice);
    GIVE(EnumerateInstanceExtensionProperties);
    GIVE(EnumerateDeviceExtensionProperties);
    GIVE(EnumeratePhysicalDevices);
    GIVE(GetPhysicalDeviceProperties);
    GIVE(GetPhysicalDeviceQueueFamilyProperties);
    GIVE(GetPhysicalDeviceMemoryProperties);
    GIVE(GetDeviceQueue);
    GIVE(CreateQueryPool);
    GIVE(CreateBuffer);
    GIVE(GetBufferMemoryRequirements);
    GIVE(AllocateMemory);
    GIVE(BindBufferMemory);
    GIVE(MapMemory);
    GIVE(AllocateCommandBuffers);
    GIVE(BeginCommandBuffer);
    GIVE(CmdSetLineWidth);
    GIVE(CmdWriteTimestamp);
    GIVE(CmdResetQueryPool);
    GIVE(CmdCopyQueryPoolResults);
    GIVE(CmdExecuteCommands);
    GIVE(QueueSubmit);
    GIVE(WaitForFences);
    GIVE(GetFenceStatus);
    GIVE(QueueWaitIdle);
    GIVE(DeviceWaitIdle);
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)vk_icdGetInstanceProcAddr;
    bool is_newer = strstr(name, "KHR") || strstr(name, "EXT") || strstr(name, "Enumerate") ||
                    strchr(name, '2') || strchr(name, '_');
    return is_newer ? NULL
                    : (PFN_vkVoidFunction)(strstr(name, "vkCreate") ? (void *)create_word
                                                                    : (void *)nothing);
}

/* NOLINTEND(misc-unused-parameters) */
