/* What the hook keeps for each of the program's objects, found by its handle. Any thread may call
 * these. A zeroed map with an initialised lock is empty. */
#ifndef PROBE_HOOK_HANDLES_H
#define PROBE_HOOK_HANDLES_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Whatever a map holds begins with this. */
struct entry {
    const void *handle;
    struct entry *next;
};

struct handles {
    pthread_rwlock_t lock;
    struct entry **buckets;
    size_t count, bucket_count;
};

#define HANDLES_EMPTY                                                                              \
    {                                                                                              \
        .lock = PTHREAD_RWLOCK_INITIALIZER                                                         \
    }

/* A zeroed entry of `size` bytes, which is now in the map; NULL without memory. */
void *handles_add(struct handles *map, const void *handle, size_t size);

/* NULL if there is none. What is removed is the caller's to free. */
void *handles_find(struct handles *map, const void *handle);
void *handles_remove(struct handles *map, const void *handle);

/* Removes and frees each entry for which `is_done` is true. */
void handles_sweep(struct handles *map, bool (*is_done)(void *entry, const void *context),
                   const void *context);

/* Frees every entry. */
void handles_free(struct handles *map);

#endif
