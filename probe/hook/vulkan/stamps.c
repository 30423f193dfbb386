#include "probe/hook/vulkan/stamps.h"

#include <stdlib.h>

#define CHUNK_QUERIES 128

struct chunk {
    VkQueryPool pool;
    struct chunk *next;           /* of its owner, or of the spare ones */
    struct chunk *next_of_device; /* all of them */
};

static struct chunk *chunk_new(struct device *device)
{
    const VkQueryPoolCreateInfo wanted = { VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = CHUNK_QUERIES };
    struct chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk || device->CreateQueryPool(device->handle, &wanted, NULL, &chunk->pool) < 0) {
        free(chunk);
        return NULL;
    }
    chunk->next_of_device = device->chunks;
    return device->chunks = chunk;
}

static struct chunk *chunk_take(struct device *device)
{
    pthread_mutex_lock(&device->chunks_lock);
    struct chunk *chunk = device->spare_chunks ? device->spare_chunks : chunk_new(device);
    if (chunk) {
        device->spare_chunks = chunk->next;
        chunk->next = NULL;
    }
    pthread_mutex_unlock(&device->chunks_lock);
    return chunk;
}

static bool make_room(struct device *device, struct stamps *stamps, uint32_t size)
{
    if (stamps->filling && stamps->filled + size <= CHUNK_QUERIES)
        return true;
    struct chunk **next = stamps->filling ? &stamps->filling->next : &stamps->chunks;
    if (!*next)
        *next = chunk_take(device);
    if (!*next)
        return false;
    stamps->filling = *next;
    stamps->filled = 0;
    return true;
}

static bool add_run(struct stamps *stamps, struct stamp_run run)
{
    if (!array_make_room(&stamps->runs, &stamps->run_capacity, stamps->run_count, sizeof run))
        return false;
    stamps->runs[stamps->run_count++] = run;
    stamps->count += run.count;
    return true;
}

/* Mesa's software renderer starts a batch of its own before a timestamp, and takes the time only in
 * the last tile of that batch, after most of the draws that follow. A second timestamp ends the
 * batch at once. */
static uint32_t writes_of(const struct device *device)
{
    return device->is_software ? 2 : 1;
}

struct stamp stamps_take(struct device *device, struct stamps *stamps, uint32_t views, bool apart)
{
    uint32_t size = views * writes_of(device);
    if (!make_room(device, stamps, size))
        return (struct stamp){ .number = NO_STAMP };
    struct stamp stamp = { stamps->count, stamps->filling->pool, stamps->filled, views };
    stamps->filled += size;

    struct stamp_run *last =
        stamps->run_count && !apart ? &stamps->runs[stamps->run_count - 1] : NULL;
    if (last && last->pool == stamp.pool && last->first + last->count == stamp.query) {
        last->size = last->count++ + size;
        stamps->count++;
    } else if (!add_run(stamps, (struct stamp_run){ stamp.pool, stamp.query, 1, size })) {
        stamp.number = NO_STAMP;
    }
    return stamp;
}

/* When all earlier work has finished, so that neighbouring blocks do not overlap. */
void stamp_write(const struct device *device, VkCommandBuffer commands, struct stamp stamp)
{
    for (uint32_t i = 0; stamp.number != NO_STAMP && i < writes_of(device); i++)
        device->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamp.pool,
                                  stamp.query + i * stamp.views);
}

bool stamps_append(struct stamps *stamps, const struct stamps *more)
{
    for (size_t i = 0; i < more->run_count; i++)
        if (!add_run(stamps, more->runs[i]))
            return false;
    return true;
}

void stamps_reset(const struct device *device, VkCommandBuffer commands,
                  const struct stamps *stamps, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        device->CmdResetQueryPool(commands, stamps->runs[i].pool, stamps->runs[i].first,
                                  stamps->runs[i].size);
}

VkDeviceSize stamps_copy(const struct device *device, VkCommandBuffer commands,
                         const struct stamps *stamps, size_t first, size_t end, VkBuffer buffer,
                         VkDeviceSize offset)
{
    for (size_t i = first; i < end; i++) {
        const struct stamp_run *run = &stamps->runs[i];
        device->CmdCopyQueryPoolResults(commands, run->pool, run->first, run->count, buffer, offset,
                                        sizeof(uint64_t),
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        offset += run->count * sizeof(uint64_t);
    }
    return offset;
}

void stamps_clear(struct stamps *stamps)
{
    stamps->run_count = stamps->count = 0;
    stamps->filling = NULL;
}

void stamps_free(struct device *device, struct stamps *stamps)
{
    pthread_mutex_lock(&device->chunks_lock);
    for (struct chunk *chunk = stamps->chunks; chunk; chunk = stamps->chunks) {
        stamps->chunks = chunk->next;
        chunk->next = device->spare_chunks;
        device->spare_chunks = chunk;
    }
    pthread_mutex_unlock(&device->chunks_lock);
    free(stamps->runs);
}

void stamps_destroy_chunks(struct device *device)
{
    for (struct chunk *chunk = device->chunks; chunk; chunk = device->chunks) {
        device->chunks = chunk->next_of_device;
        device->DestroyQueryPool(device->handle, chunk->pool, NULL);
        free(chunk);
    }
}
