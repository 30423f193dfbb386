#include "core/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation is a chunk of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
#define FIRST_CHUNK_BYTES 0
#define CHUNK_BYTES 0
#else
#define FIRST_CHUNK_BYTES 512 /* most arenas are scratch for one name */
#define CHUNK_BYTES (32 * 1024)
#endif

struct arena_chunk {
    struct arena_chunk *older;
    size_t used, capacity;
    alignas(max_align_t) uint8_t data[];
};

static _Noreturn void out_of_memory(void)
{
    fputs("framegate: out of memory\n", stderr);
    exit(2);
}

void *memory_resize(void *memory, size_t size)
{
    memory = realloc(memory, MAX(size, 1));
    if (!memory)
        out_of_memory();
    return memory;
}

static struct arena_chunk *add_chunk(struct arena *arena, size_t bytes)
{
    size_t usual = arena->newest ? CHUNK_BYTES : FIRST_CHUNK_BYTES;
    size_t capacity = MAX(bytes, usual);
    struct arena_chunk *chunk = calloc(1, sizeof *chunk + capacity);
    if (!chunk)
        out_of_memory();
    chunk->capacity = capacity;

    /* A chunk that is full from the start goes behind the one that still has room. */
    struct arena_chunk **link = &arena->newest;
    if (*link && bytes == capacity)
        link = &(*link)->older;
    chunk->older = *link;
    *link = chunk;
    return chunk;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();

    const size_t mask = alignof(max_align_t) - 1;
    struct arena_chunk *chunk = arena->newest;
    size_t start = chunk ? (chunk->used + mask) & ~mask : 0;
    if (!chunk || start + bytes > chunk->capacity) {
        chunk = add_chunk(arena, bytes);
        start = 0;
    }
    chunk->used = start + bytes;
    return chunk->data + start;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);

    size_t size = (size_t)MAX(length, 0) + 1;
    char *text = arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t size)
{
    /* The capacity is always the next power of two, so it needs no field. */
    bool full = (count & (count - 1)) == 0;
    if (!full)
        return items;
    void *larger = arena_alloc(arena, MAX(count * 2, 1), size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_chunk *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
