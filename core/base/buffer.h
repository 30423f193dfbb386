/* Growing bytes or text, on the heap. `struct buffer out = { 0 };` is ready to use. */
#ifndef CORE_BASE_BUFFER_H
#define CORE_BASE_BUFFER_H

#include "core/base/arena.h"

struct buffer {
    char *data; /* followed by a zero byte; NULL until something is added */
    size_t size, capacity;
};

void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds `size` bytes for the caller to fill, and returns the first. */
void *buffer_extend(struct buffer *buffer, size_t size);
void buffer_truncate(struct buffer *buffer, size_t size);

/* Views that last until the buffer changes. The text of an empty buffer is "". */
const char *buffer_text(const struct buffer *buffer);
struct bytes buffer_bytes(const struct buffer *buffer);

/* Moves the contents into the arena and frees the buffer. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_free(struct buffer *buffer);

#endif
