#include "probe/hook/labels.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Labels past these limits leave their time with the label around them. */
enum {
    MAX_NAMES = 4096,
    MAX_NAME_BYTES = 256,
    MAX_MARKS = 4096, /* in a command buffer, or between two flushes */
};

struct name {
    struct gpu_name name;
    size_t size;
    char text[];
};

/* Read and added to without a lock. Half of it stays empty. */
static struct name *_Atomic names[2 * MAX_NAMES];
static atomic_uint name_count;

bool array_make_room(void *items, size_t *capacity, size_t count, size_t item_size)
{
    if (count < *capacity)
        return true;
    size_t larger = *capacity ? 2 * *capacity : 8;
    void *moved = realloc(*(void **)items, larger * item_size);
    if (!moved)
        return false;
    *(void **)items = moved;
    *capacity = larger;
    return true;
}

/* Engines put "Frame 1234" around their passes, which would make every pass new in every frame. */
static size_t without_frame_number(const char *text, size_t size)
{
    const size_t word = strlen("frame");
    size_t at = word;
    if (size <= word || (*text | ' ') != 'f' || strncasecmp(text, "frame", word) != 0)
        return size;
    while (at < size && !isalnum((unsigned char)text[at]))
        at++;
    return at < size && isdigit((unsigned char)text[at]) ? word : size;
}

static size_t hash_of(const char *text, size_t size)
{
    uint64_t hash = size, word = 0;
    for (size_t at = 0; at + sizeof word < size; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        hash = (hash ^ word ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    for (size_t at = size > sizeof word ? size - sizeof word : 0; at < size; at++)
        word = word << 8 | (unsigned char)text[at];
    return (hash ^ word ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 40;
}

static struct name *name_new(const char *text, size_t size)
{
    struct name *name = name_count < MAX_NAMES ? calloc(1, sizeof *name + size + 1) : NULL;
    if (name) {
        name->name.text = memcpy(name->text, text, size);
        name->size = size;
    }
    return name;
}

/* NULL once there are too many. */
static struct gpu_name *name_of(const char *text, size_t size)
{
    for (size_t i = hash_of(text, size);; i++) {
        struct name *_Atomic *slot = &names[i % COUNT(names)];
        struct name *found = *slot;
        if (!found) {
            struct name *added = name_new(text, size);
            if (!added || atomic_compare_exchange_strong(slot, &found, added)) {
                name_count += added != NULL;
                return (struct gpu_name *)added;
            }
            free(added);
        }
        if (found->size == size && memcmp(found->text, text, size) == 0)
            return &found->name;
    }
}

struct gpu_mark *marks_add(struct marks *marks, enum gpu_mark_kind kind)
{
    if (!array_make_room(&marks->items, &marks->capacity, marks->count, sizeof *marks->items))
        return NULL;
    marks->items[marks->count] = (struct gpu_mark){ kind, NO_STAMP, NULL, INT64_MIN };
    return &marks->items[marks->count++];
}

struct gpu_mark *marks_add_label(struct marks *marks, const char *text, ptrdiff_t size)
{
    if (!text && marks->skipped) {
        marks->skipped--;
        return NULL;
    }
    if (!text)
        return marks->count < 2 * MAX_MARKS ? marks_add(marks, GPU_LABEL_ENDS) : NULL;

    bool has_room = marks->count < MAX_MARKS && !marks->skipped;
    struct gpu_mark *mark = has_room ? marks_add(marks, GPU_LABEL_BEGINS) : NULL;
    size_t kept = strnlen(text, size >= 0 && size < MAX_NAME_BYTES ? (size_t)size : MAX_NAME_BYTES);
    if (mark)
        mark->name = name_of(text, without_frame_number(text, kept));
    else
        marks->skipped++;
    return mark;
}

void marks_append(struct marks *marks, const struct marks *more, uint32_t first_stamp)
{
    for (const struct gpu_mark *from = more->items; from < more->items + more->count; from++) {
        struct gpu_mark *to = marks_add(marks, from->kind);
        if (!to)
            return;
        to->name = from->name;
        to->stamp = from->stamp == NO_STAMP ? NO_STAMP : first_stamp + from->stamp;
    }
}
