#include "probe/hook/handles.h"

#include <stdint.h>
#include <stdlib.h>

static struct entry **bucket_of(const struct handles *map, const void *handle)
{
    uint64_t hash = (uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15);
    return &map->buckets[hash >> 32 & (map->bucket_count - 1)];
}

static void insert(struct handles *map, struct entry *entry)
{
    struct entry **bucket = bucket_of(map, entry->handle);
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(struct handles *map)
{
    struct entry **old = map->buckets;
    size_t old_count = map->bucket_count, count = old_count ? 2 * old_count : 16;
    struct entry **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return;
    map->buckets = buckets;
    map->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct entry *entry = old[i]; entry; entry = old[i]) {
            old[i] = entry->next;
            insert(map, entry);
        }
    }
    free(old);
}

void *handles_add(struct handles *map, const void *handle, size_t size)
{
    pthread_rwlock_wrlock(&map->lock);
    if (map->count == map->bucket_count)
        grow(map);
    struct entry *entry = map->buckets ? calloc(1, size) : NULL;
    if (entry) {
        entry->handle = handle;
        insert(map, entry);
        map->count++;
    }
    pthread_rwlock_unlock(&map->lock);
    return entry;
}

static struct entry **link_to(const struct handles *map, const void *handle)
{
    struct entry **link = bucket_of(map, handle);
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

void *handles_find(struct handles *map, const void *handle)
{
    pthread_rwlock_rdlock(&map->lock);
    struct entry *entry = map->count ? *link_to(map, handle) : NULL;
    pthread_rwlock_unlock(&map->lock);
    return entry;
}

void *handles_remove(struct handles *map, const void *handle)
{
    pthread_rwlock_wrlock(&map->lock);
    struct entry **link = map->count ? link_to(map, handle) : NULL, *entry = link ? *link : NULL;
    if (entry) {
        *link = entry->next;
        map->count--;
    }
    pthread_rwlock_unlock(&map->lock);
    return entry;
}

void handles_sweep(struct handles *map, bool (*is_done)(void *entry, const void *context),
                   const void *context)
{
    pthread_rwlock_wrlock(&map->lock);
    for (size_t i = 0; i < map->bucket_count; i++) {
        for (struct entry **link = &map->buckets[i], *entry; (entry = *link) != NULL;) {
            if (is_done(entry, context)) {
                *link = entry->next;
                map->count--;
                free(entry);
            } else {
                link = &entry->next;
            }
        }
    }
    pthread_rwlock_unlock(&map->lock);
}

static bool always(void *entry, const void *context)
{
    (void)entry, (void)context;
    return true;
}

void handles_free(struct handles *map)
{
    handles_sweep(map, always, NULL);
    free(map->buckets);
}
