#include "core/binary/view.h"

#include "core/base/text.h"

#include <string.h>

bool view_holds(struct view view, uint64_t offset, uint64_t size)
{
    return offset <= view.size && size <= view.size - offset;
}

struct view view_part(struct view view, uint64_t offset, uint64_t size)
{
    if (size == 0 || !view_holds(view, offset, size))
        return (struct view){ .big_endian = view.big_endian };
    return (struct view){ view.data + offset, size, view.big_endian };
}

struct view view_from(struct view view, uint64_t offset)
{
    return view_part(view, offset, offset < view.size ? view.size - offset : 0);
}

uint64_t view_number(struct view view, uint64_t offset, size_t width)
{
    struct view digits = view_part(view, offset, width);
    uint64_t number = 0;
    for (size_t i = 0; i < digits.size; i++)
        number = number << 8 | digits.data[view.big_endian ? i : digits.size - 1 - i];
    return number;
}

const char *view_string(struct view view, uint64_t offset, size_t max_bytes)
{
    struct view rest = view_from(view, offset);
    bool ends = rest.size && memchr(rest.data, 0, MIN(rest.size, max_bytes));
    return ends ? (const char *)rest.data : "";
}

const char *view_text(struct arena *arena, struct view view, uint64_t offset)
{
    const char *text = view_string(view, offset, VIEW_MAX_TEXT_BYTES);
    return *text ? text_clean(arena, text, strlen(text)) : NULL;
}

bool view_starts_with(struct view view, const char *magic, size_t size)
{
    return view.data && view.size >= size && memcmp(view.data, magic, size) == 0;
}

uint64_t view_take(struct view *view, size_t width)
{
    uint64_t number = view_number(*view, 0, width);
    *view = view_from(*view, width);
    return number;
}

uint64_t view_take_leb128(struct view *view)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = view_take(view, 1);
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

const char *view_take_string(struct view *view)
{
    const uint8_t *end = view->size ? memchr(view->data, 0, view->size) : NULL;
    const char *text = end ? (const char *)view->data : "";
    *view = view_from(*view, end ? (size_t)(end - view->data) + 1 : view->size);
    return text;
}
