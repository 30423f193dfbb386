#include "core/report/page.h"

#include "core/base/text.h"

#include <string.h>

#define PAGE_WIDTH 100

const char *paint(const struct page *page, const char *style, const char *text)
{
    return page->colour ? arena_printf(page->arena, "\x1b[%sm%s\x1b[0m", style, text) : text;
}

const char *padded(const struct page *page, const char *text, size_t width)
{
    int spaces = (int)(width - MIN(width, text_length(text)));
    return arena_printf(page->arena, "%s%*s", text, spaces, "");
}

void put_line(const struct page *page, const char *text)
{
    size_t size = strlen(text);
    while (size && text[size - 1] == ' ')
        size--;
    buffer_append(page->out, "  ", 2);
    buffer_append(page->out, text, size);
    buffer_putc(page->out, '\n');
}

void put_paragraph(const struct page *page, const char *bullet, const char *style, const char *text)
{
    size_t room = PAGE_WIDTH - 2 - strlen(bullet);
    const char *lead = *bullet ? paint(page, style, bullet) : "";
    while (*text) {
        size_t size = strnlen(text, room + 1);
        if (size > room) {
            while (size && text[--size] != ' ') {
            }
            size = size ? size : strcspn(text, " ");
        }
        put_line(page, arena_printf(page->arena, "%s%.*s", lead, (int)size, text));
        text += size + strspn(text + size, " ");
        lead = padded(page, "", strlen(bullet));
    }
}
