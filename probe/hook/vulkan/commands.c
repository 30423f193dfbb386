/* Follows command buffers, and puts timestamps at their labels. */
#include "probe/hook/vulkan/commands.h"

#include <stdlib.h>

static struct handles recordings = HANDLES_EMPTY;
static atomic_uint recordings_gone;

struct recording *recording_of(VkCommandBuffer commands)
{
    static FAST_THREAD_LOCAL struct {
        VkCommandBuffer commands;
        struct recording *recording;
        unsigned recordings_gone;
    } last;
    if (last.commands != commands || last.recordings_gone != recordings_gone || !last.recording) {
        last.commands = commands;
        last.recordings_gone = recordings_gone;
        last.recording = handles_find(&recordings, commands);
    }
    return last.recording;
}

/* ---- Pools and buffers ---------------------------------------------------------------------- */

/* The device's map holds the pools whose buffers can be timed. */
static VkResult create_pool(VkDevice handle, const VkCommandPoolCreateInfo *wanted,
                            const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
    struct device *device = device_of(handle);
    VkResult result = device->CreateCommandPool(handle, wanted, allocator, pool);
    if (result == VK_SUCCESS && family_is_timed(device, wanted->queueFamilyIndex) &&
        !(wanted->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT))
        handles_add(&device->pools, *pool, sizeof(struct entry));
    return result;
}

static void release(struct recording *recording)
{
    recordings_gone++;
    stamps_free(recording->device, &recording->stamps);
    free(recording->marks.items);
}

struct owner {
    const struct device *device;
    VkCommandPool pool; /* any, if it is null */
};

static bool release_if_owned(void *entry, const void *context)
{
    struct recording *recording = entry;
    const struct owner *owner = context;
    bool is_owned =
        recording->device == owner->device && (!owner->pool || recording->pool == owner->pool);
    if (is_owned)
        release(recording);
    return is_owned;
}

static void destroy_pool(VkDevice handle, VkCommandPool pool,
                         const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    if (pool)
        handles_sweep(&recordings, release_if_owned, &(struct owner){ device, pool });
    free(handles_remove(&device->pools, pool));
    device->DestroyCommandPool(handle, pool, allocator);
}

void vulkan_forget_commands(struct device *device)
{
    handles_sweep(&recordings, release_if_owned, &(struct owner){ .device = device });
    handles_free(&device->pools);
    handles_free(&device->multiview_passes);
}

static VkResult allocate_buffers(VkDevice handle, const VkCommandBufferAllocateInfo *wanted,
                                 VkCommandBuffer *buffers)
{
    struct device *device = device_of(handle);
    VkResult result = device->AllocateCommandBuffers(handle, wanted, buffers);
    bool is_timed = handles_find(&device->pools, wanted->commandPool);
    for (uint32_t i = 0; result == VK_SUCCESS && i < wanted->commandBufferCount; i++) {
        struct recording *recording = handles_add(&recordings, buffers[i], sizeof *recording);
        if (!recording)
            continue;
        recording->device = device;
        recording->pool = wanted->commandPool;
        recording->is_timed = is_timed;
        recording->is_secondary = wanted->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    }
    return result;
}

static void free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                         const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++) {
        struct recording *recording = handles_remove(&recordings, buffers[i]);
        if (recording)
            release(recording);
        free(recording);
    }
    device_of(handle)->FreeCommandBuffers(handle, pool, count, buffers);
}

static VkResult begin_buffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *wanted)
{
    struct device *device = device_of(commands);
    struct recording *it = recording_of(commands);
    if (it) {
        stamps_clear(&it->stamps);
        it->marks.count = it->marks.skipped = it->unstamped = it->work_commands = 0;
        it->only_executes = it->is_suspended = it->will_suspend = false;
        it->may_repeat = wanted->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
        it->in_pass =
            it->is_secondary && wanted->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
        it->views = it->in_pass ? passes_inherited_views(device, wanted->pInheritanceInfo) : 1;
    }
    return device->BeginCommandBuffer(commands, wanted);
}

/* ---- Labels --------------------------------------------------------------------------------- */

void recording_stamp(struct recording *it)
{
    if (!it->unstamped || it->only_executes || it->is_suspended || it->device->cannot_time)
        return;
    struct stamp stamp = stamps_take(it->device, &it->stamps, it->views, false);
    stamp_write(it->device, (VkCommandBuffer)it->entry.handle, stamp);
    for (; it->unstamped > 0; it->unstamped--)
        it->marks.items[it->marks.count - it->unstamped].stamp = stamp.number;
}

void vulkan_label(const void *command_buffer, const char *name)
{
    struct recording *it = recording_of((VkCommandBuffer)command_buffer);
    if (!it || !it->is_timed || !marks_add_label(&it->marks, name, -1))
        return;
    it->unstamped++;
    recording_stamp(it);
}

/* The loader may ask for these although nothing below has them. */
static void begin_label(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
    const struct device *device = device_of(commands);
    vulkan_label(commands, label->pLabelName ? label->pLabelName : "");
    if (device->CmdBeginDebugUtilsLabelEXT)
        device->CmdBeginDebugUtilsLabelEXT(commands, label);
}

static void end_label(VkCommandBuffer commands)
{
    const struct device *device = device_of(commands);
    if (device->CmdEndDebugUtilsLabelEXT)
        device->CmdEndDebugUtilsLabelEXT(commands);
    vulkan_label(commands, NULL);
}

static void begin_marker(VkCommandBuffer commands, const VkDebugMarkerMarkerInfoEXT *marker)
{
    const struct device *device = device_of(commands);
    vulkan_label(commands, marker->pMarkerName ? marker->pMarkerName : "");
    if (device->CmdDebugMarkerBeginEXT)
        device->CmdDebugMarkerBeginEXT(commands, marker);
}

static void end_marker(VkCommandBuffer commands)
{
    const struct device *device = device_of(commands);
    if (device->CmdDebugMarkerEndEXT)
        device->CmdDebugMarkerEndEXT(commands);
    vulkan_label(commands, NULL);
}

static VkResult ignore_marker(void *handle, const void *marker)
{
    (void)handle, (void)marker;
    return VK_SUCCESS;
}

/* ---- Secondary buffers ---------------------------------------------------------------------- */

static bool has_executed(const struct recording *it, const struct recording *secondary)
{
    for (size_t i = 0;
         secondary->may_repeat && secondary->stamps.run_count && i < it->stamps.run_count; i++)
        if (it->stamps.runs[i].pool == secondary->stamps.runs->pool)
            return true;
    return false;
}

/* Marks that wait for a timestamp take the first that the secondary buffer writes. */
static void adopt_marks(struct recording *it, const struct recording *secondary)
{
    uint32_t first_stamp = it->stamps.count;
    if (!secondary->marks.count || !stamps_append(&it->stamps, &secondary->stamps))
        return;
    for (; it->unstamped > 0; it->unstamped--) {
        struct gpu_mark *mark = &it->marks.items[it->marks.count - it->unstamped];
        mark->stamp = secondary->stamps.count ? first_stamp : NO_STAMP;
    }
    marks_append(&it->marks, &secondary->marks, first_stamp);
}

/* A secondary buffer that runs twice in one primary overwrites its first times. Its queries are
 * reset in between, where that is allowed. */
static void execute(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *secondaries)
{
    const struct device *device = device_of(commands);
    struct recording *it = recording_of(commands);
    uint32_t passed_on = 0;
    for (uint32_t i = 0; it && i < count; i++) {
        const struct recording *secondary = handles_find(&recordings, secondaries[i]);
        if (!secondary)
            continue;
        it->work_commands += secondary->work_commands;
        it->may_repeat |= secondary->may_repeat;
        if (!has_executed(it, secondary)) {
            adopt_marks(it, secondary);
        } else if (!it->in_pass) {
            if (i > passed_on)
                device->CmdExecuteCommands(commands, i - passed_on, secondaries + passed_on);
            passed_on = i;
            stamps_reset(device, commands, &secondary->stamps, 0, secondary->stamps.run_count);
        }
    }
    device->CmdExecuteCommands(commands, count - passed_on, secondaries + passed_on);
}

const struct layer_function command_calls[] = {
    LAYER_FUNCTION(CreateCommandPool, create_pool),
    LAYER_FUNCTION(DestroyCommandPool, destroy_pool),
    LAYER_FUNCTION(AllocateCommandBuffers, allocate_buffers),
    LAYER_FUNCTION(FreeCommandBuffers, free_buffers),
    LAYER_FUNCTION(BeginCommandBuffer, begin_buffer),
    LAYER_FUNCTION(CmdExecuteCommands, execute),
    { NULL, NULL },
};

const struct layer_function label_calls[] = {
    LAYER_FUNCTION(CmdBeginDebugUtilsLabelEXT, begin_label),
    LAYER_FUNCTION(CmdEndDebugUtilsLabelEXT, end_label),
    LAYER_FUNCTION(CmdDebugMarkerBeginEXT, begin_marker),
    LAYER_FUNCTION(CmdDebugMarkerEndEXT, end_marker),
    { NULL, NULL },
};

const struct layer_function unused_marker_calls[] = {
    LAYER_FUNCTION(CmdDebugMarkerInsertEXT, ignore_marker),
    LAYER_FUNCTION(DebugMarkerSetObjectNameEXT, ignore_marker),
    LAYER_FUNCTION(DebugMarkerSetObjectTagEXT, ignore_marker),
    { NULL, NULL },
};

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists of parameters */
#define DEFINE_COUNTED(name, parameters, arguments)                                                \
    static void counted_##name(VkCommandBuffer commands, WITH parameters)                          \
    {                                                                                              \
        struct recording *it = recording_of(commands);                                             \
        if (it)                                                                                    \
            it->work_commands++;                                                                   \
        (it ? it->device : device_of(commands))->name(commands, WITH arguments);                   \
    }
#define LIST_COUNTED(name, parameters, arguments) LAYER_FUNCTION(name, counted_##name),
/* NOLINTEND(bugprone-macro-parentheses) */

WORK_COMMANDS(DEFINE_COUNTED)

const struct layer_function counted_calls[] = { WORK_COMMANDS(LIST_COUNTED){ NULL, NULL } };
