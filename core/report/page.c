#include "core/report/page.h"

#include "core/base/text.h"
#include "core/report/markup.h"

#include <assert.h>
#include <string.h>

#define PAGE_WIDTH 100

struct grid_cell {
    const char *text;
    enum tone tone;
};

const char *page_toned(const struct page *page, const char *text, enum tone tone)
{
    static const char *const colours[TONE_VERBATIM + 1] = {
        [TONE_QUIET] = "2",      [TONE_STRONG] = "1", [TONE_GOOD] = "1;32",
        [TONE_WARNING] = "1;33", [TONE_BAD] = "1;31",
    };
    if (page->format == PAGE_COLOUR && *text && colours[tone])
        return arena_printf(page->arena, "\x1b[%sm%s\x1b[0m", colours[tone], text);
    if (page->format != PAGE_MARKDOWN || tone == TONE_VERBATIM || !*text)
        return text;
    text = markup_prose(page->arena, text);
    return tone == TONE_GOOD || tone == TONE_BAD ? arena_printf(page->arena, "**%s**", text) : text;
}

void page_line(const struct page *page, const char *text)
{
    size_t size = strlen(text);
    while (size && text[size - 1] == ' ')
        size--;
    buffer_printf(page->out, "  %.*s\n", (int)size, text);
}

/* Later lines are indented under the first one's text. */
static void put_wrapped(const struct page *page, const char *bullet, const char *text)
{
    size_t room = PAGE_WIDTH - 2 - strlen(bullet);
    const char *lead = page_toned(page, bullet, TONE_WARNING);
    while (*text) {
        size_t size = strnlen(text, room + 1);
        if (size > room) {
            while (size && text[--size] != ' ') {
            }
            size = size ? size : strcspn(text, " ");
        }
        page_line(page, arena_printf(page->arena, "%s%.*s", lead, (int)size, text));
        text += size + strspn(text + size, " ");
        lead = *bullet ? "  " : "";
    }
}

void page_paragraph(const struct page *page, const char *text)
{
    if (page->format == PAGE_MARKDOWN)
        buffer_printf(page->out, "%s\n", markup_prose(page->arena, text));
    else
        put_wrapped(page, "", text);
}

void page_warning(const struct page *page, const char *text)
{
    if (page->format == PAGE_MARKDOWN)
        buffer_printf(page->out, "- ⚠ %s\n", markup_prose(page->arena, text));
    else
        put_wrapped(page, "! ", text);
}

void grid_add(const struct page *page, struct grid *grid, const char *text, enum tone tone)
{
    *arena_push(page->arena, grid->cells, grid->cell_count) =
        (struct grid_cell){ text ? text : "", tone };
}

static void put_row(const struct page *page, const struct grid *grid, const size_t *widths,
                    const struct grid_cell *cells)
{
    struct buffer line = { 0 };
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = &grid->columns[i];
        const char *text = page_toned(page, cells[i].text, cells[i].tone);
        int gap = i == 0 ? 0 : column->gap ? (int)column->gap : 2;
        int padding = (int)(widths[i] - MIN(widths[i], text_length(cells[i].text)));
        if (page->format == PAGE_MARKDOWN)
            buffer_printf(&line, "| %s ", markup_cell(page->arena, text));
        else
            buffer_printf(&line, "%*s%s%*s", gap + column->right * padding, "", text,
                          !column->right * padding, "");
    }
    if (page->format == PAGE_MARKDOWN)
        buffer_printf(page->out, "%s|\n", buffer_text(&line));
    else
        page_line(page, buffer_text(&line));
    buffer_free(&line);
}

void page_grid(const struct page *page, const struct grid *grid)
{
    size_t columns = grid->column_count;
    assert(columns > 0 && grid->cell_count % columns == 0);
    size_t *widths = arena_array(page->arena, size_t, columns);
    struct grid_cell *row = arena_array(page->arena, struct grid_cell, columns);
    for (size_t i = 0; i < columns; i++) {
        const struct column *column = &grid->columns[i];
        row[i] =
            (struct grid_cell){ column->title, grid->title_tone ? grid->title_tone : TONE_QUIET };
        widths[i] = column->width ? column->width : text_length(column->title);
        for (size_t cell = i; !column->width && cell < grid->cell_count; cell += columns)
            widths[i] = MAX(widths[i], text_length(grid->cells[cell].text));
    }
    put_row(page, grid, widths, row);
    for (size_t i = 0; page->format == PAGE_MARKDOWN && i < columns; i++)
        buffer_printf(page->out, "|--%c%s", grid->columns[i].right ? ':' : '-',
                      i + 1 < columns ? "" : "|\n");

    for (size_t first = 0; first < grid->cell_count; first += columns) {
        size_t start = page->out->size;
        put_row(page, grid, widths, grid->cells + first);
        if (grid->end && page->out->size > grid->end) {
            buffer_truncate(page->out, start);
            for (size_t i = 0; i < columns; i++)
                row[i].text = "";
            row->text =
                arena_printf(page->arena, "and %zu more", (grid->cell_count - first) / columns);
            put_row(page, grid, widths, row);
            return;
        }
    }
}
