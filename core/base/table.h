/* Numbers distinct keys in the order they are first seen, so that callers keep plain arrays.
 * `struct table table = { 0 };` is ready to use; it lives in the arena it is given. */
#ifndef CORE_BASE_TABLE_H
#define CORE_BASE_TABLE_H

#include "core/base/arena.h"

struct table {
    struct table_slot *slots;
    size_t count, capacity;
};

/* The key's number. It equals the count before the call if the key is new. The key is copied. */
size_t table_intern(struct arena *arena, struct table *table, const void *key, size_t size);

MUST_USE bool table_find(const struct table *table, const void *key, size_t size, size_t *number);

#endif
