#include "collector/http/cache.h"

#include "core/base/text.h"

#include <pthread.h>
#include <stdlib.h>

#define ENTRIES 16
#define MAX_VALUE_BYTES ((size_t)4 << 20)

struct entry {
    struct arena arena;
    const char *key;
    struct bytes value;
    uint64_t last_use;
};

struct cache {
    pthread_mutex_t lock;
    struct entry entries[ENTRIES];
    uint64_t uses;
};

struct cache *cache_new(void)
{
    struct cache *cache = memory_resize(NULL, sizeof *cache);
    *cache = (struct cache){ .lock = PTHREAD_MUTEX_INITIALIZER };
    return cache;
}

void cache_free(struct cache *cache)
{
    for (size_t i = 0; i < ENTRIES; i++)
        arena_free(&cache->entries[i].arena);
    free(cache);
}

static struct bytes copy_of(struct arena *arena, struct bytes value)
{
    return (struct bytes){ arena_copy(arena, value.data, value.size), value.size };
}

struct bytes cache_get(struct cache *cache, struct arena *arena, const char *key)
{
    struct bytes value = { 0 };
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < ENTRIES && !value.data; i++) {
        struct entry *entry = &cache->entries[i];
        if (text_equal(entry->key, key)) {
            entry->last_use = ++cache->uses;
            value = copy_of(arena, entry->value);
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return value;
}

void cache_put(struct cache *cache, const char *key, struct bytes value)
{
    if (value.size > MAX_VALUE_BYTES)
        return;
    pthread_mutex_lock(&cache->lock);
    struct entry *oldest = &cache->entries[0];
    for (size_t i = 1; i < ENTRIES; i++)
        if (cache->entries[i].last_use < oldest->last_use)
            oldest = &cache->entries[i];
    arena_free(&oldest->arena);
    oldest->key = arena_text(&oldest->arena, key);
    oldest->value = copy_of(&oldest->arena, value);
    oldest->last_use = ++cache->uses;
    pthread_mutex_unlock(&cache->lock);
}
