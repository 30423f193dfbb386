/* The marks in a piece of the GPU's work, and the names of its labels. */
#ifndef PROBE_HOOK_LABELS_H
#define PROBE_HOOK_LABELS_H

#include "probe/hook/observer.h"

/* In place of a timestamp, for a mark that takes the time of the one before. */
#define NO_STAMP UINT32_MAX

/* Zeroed, it is empty. */
struct marks {
    struct gpu_mark *items;
    size_t count, capacity;
    unsigned skipped; /* labels that are open, and for which there was no room */
};

/* These give the new mark, which has no timestamp yet, or NULL if it was left out. */
struct gpu_mark *marks_add(struct marks *marks, enum gpu_mark_kind kind);

/* A NULL text ends the innermost label. `size` is negative for a text that ends with a zero. */
struct gpu_mark *marks_add_label(struct marks *marks, const char *text, ptrdiff_t size);

/* Adds `first_stamp` to the timestamps' numbers. */
void marks_append(struct marks *marks, const struct marks *more, uint32_t first_stamp);

/* Makes room for one more item in an array that grows by doubling. False without memory. */
bool array_make_room(void *items, size_t *capacity, size_t count, size_t item_size);

#endif
