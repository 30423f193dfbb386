/* Adds up the memory that the program has allocated for the GPU, of every heap. */
#include "probe/hook/vulkan/device.h"

#include <stdlib.h>

struct allocation {
    struct entry entry;
    int64_t bytes;
};

static VkResult allocate(VkDevice handle, const VkMemoryAllocateInfo *wanted,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    struct device *device = device_of(handle);
    VkResult result = device->AllocateMemory(handle, wanted, allocator, memory);
    struct allocation *allocation =
        result == VK_SUCCESS ? handles_add(&device->memory, *memory, sizeof *allocation) : NULL;
    if (allocation) {
        allocation->bytes = (int64_t)wanted->allocationSize;
        observer_add_memory(allocation->bytes);
    }
    return result;
}

static bool forget(void *allocation, const void *unused)
{
    (void)unused;
    observer_add_memory(-((const struct allocation *)allocation)->bytes);
    return true;
}

static void release(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct allocation *allocation = handles_remove(&device->memory, memory);
    if (allocation)
        forget(allocation, NULL);
    free(allocation);
    device->FreeMemory(handle, memory, allocator);
}

void vulkan_forget_memory(struct device *device)
{
    handles_sweep(&device->memory, forget, NULL);
    handles_free(&device->memory);
}

const struct layer_function memory_calls[] = {
    LAYER_FUNCTION(AllocateMemory, allocate),
    LAYER_FUNCTION(FreeMemory, release),
    { NULL, NULL },
};
