/* Reading untrusted bytes without a check at every step: whatever lies outside them reads as zero
 * or as empty, and a reader tests only the results it depends on. */
#ifndef CORE_BINARY_VIEW_H
#define CORE_BINARY_VIEW_H

#include "core/base/arena.h"

/* Longer names are treated as missing. */
#define VIEW_MAX_TEXT_BYTES 4096

struct view {
    const uint8_t *data;
    size_t size;
    bool big_endian;
};

bool view_holds(struct view view, uint64_t offset, uint64_t size);

/* Empty unless all of it is there. */
struct view view_part(struct view view, uint64_t offset, uint64_t size);
struct view view_from(struct view view, uint64_t offset);

/* An unsigned number of 1 to 8 bytes. */
uint64_t view_number(struct view view, uint64_t offset, size_t width);

/* The string that starts there, in place; "" if it does not end within `max_bytes`. */
const char *view_string(struct view view, uint64_t offset, size_t max_bytes);

/* A copy of it as valid UTF-8, or NULL if it is empty. */
const char *view_text(struct arena *arena, struct view view, uint64_t offset);

bool view_starts_with(struct view view, const char *magic, size_t size);

/* These take from the front of the view, and leave it empty when too little is left. */
uint64_t view_take(struct view *view, size_t width);
uint64_t view_take_leb128(struct view *view);
const char *view_take_string(struct view *view);

#endif
