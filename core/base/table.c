#include "core/base/table.h"

#include <sodium.h>
#include <string.h>

struct table_slot {
    const void *key;
    size_t size, number;
    uint64_t hash;
};

static uint64_t hash_key(const void *key, size_t size)
{
    /* A secret seed keeps a crafted file from putting all its names in one chain. */
    static _Thread_local uint8_t seed[crypto_shorthash_KEYBYTES];
    static _Thread_local bool seeded;
    if (!seeded && sodium_init() >= 0)
        crypto_shorthash_keygen(seed);
    seeded = true;

    uint64_t hash;
    crypto_shorthash((uint8_t *)&hash, key, size, seed);
    return hash;
}

/* The slot that holds the key, or the empty one where it belongs. */
static struct table_slot *find_slot(const struct table *table, const struct table_slot *wanted)
{
    for (size_t at = wanted->hash;; at++) {
        struct table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->key)
            return slot;
        if (slot->hash == wanted->hash && slot->size == wanted->size &&
            memcmp(slot->key, wanted->key, wanted->size) == 0)
            return slot;
    }
}

static void grow(struct arena *arena, struct table *table)
{
    struct table old = *table;
    table->capacity = MAX(old.capacity * 2, 16);
    table->slots = arena_array(arena, struct table_slot, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(table, &old.slots[i]) = old.slots[i];
}

size_t table_intern(struct arena *arena, struct table *table, const void *key, size_t size)
{
    if (table->count * 2 >= table->capacity)
        grow(arena, table);

    struct table_slot wanted = { .key = key, .size = size, .hash = hash_key(key, size) };
    struct table_slot *slot = find_slot(table, &wanted);
    if (!slot->key) {
        *slot = wanted;
        slot->key = arena_copy(arena, key, size);
        slot->number = table->count++;
    }
    return slot->number;
}

bool table_find(const struct table *table, const void *key, size_t size, size_t *number)
{
    if (table->count == 0)
        return false;
    struct table_slot wanted = { .key = key, .size = size, .hash = hash_key(key, size) };
    const struct table_slot *slot = find_slot(table, &wanted);
    *number = slot->number;
    return slot->key != NULL;
}
