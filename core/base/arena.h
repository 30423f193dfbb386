/* Memory that is released in one place. `struct arena arena = { 0 };` is ready to use.
 *
 * Allocation returns zeroed memory and never fails: callers bound sizes that come from outside, so
 * running out means the machine is exhausted, and the process exits with status 2.
 */
#ifndef CORE_BASE_ARENA_H
#define CORE_BASE_ARENA_H

#include "core/base/base.h"

#include <stdarg.h>

struct arena {
    struct arena_chunk *newest;
};

void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define arena_array(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))
#define arena_new(arena, type) arena_array(arena, type, 1)

/* The copy is followed by a zero byte, so a copied slice of text is a string. */
void *arena_copy(struct arena *arena, const void *data, size_t size);
/* NULL stays NULL. */
char *arena_text(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Appends a zeroed element to an array that began as (NULL, 0) and yields its address. Elements
 * move when the array doubles. */
#define arena_push(arena, items, count)                                                            \
    ((items) = arena_make_room((arena), (items), (count), sizeof *(items)), &(items)[(count)++])
void *arena_make_room(struct arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Releases everything. The arena can be used again. */
void arena_free(struct arena *arena);

/* realloc, with the arena's answer to exhaustion. */
void *memory_resize(void *memory, size_t size) __attribute__((returns_nonnull));

#endif
