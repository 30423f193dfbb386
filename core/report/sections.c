#include "core/report/sections.h"

#include "core/base/text.h"
#include "core/report/markup.h"
#include "core/report/page.h"

#include <string.h>

static const char *const styles[] = { [TONE_QUIET] = FAINT, [TONE_GOOD] = GREEN, [TONE_BAD] = RED };

static struct page page_of(const struct report *report)
{
    return (struct page){ report->arena, report->out, report->format == REPORT_COLOUR };
}

static const char *toned(const struct report *report, const char *text, enum tone tone)
{
    if (report->format == REPORT_MARKDOWN) {
        text = markup_prose(report->arena, text);
        bool stands_out = *text && (tone == TONE_GOOD || tone == TONE_BAD);
        return stands_out ? arena_printf(report->arena, "**%s**", text) : text;
    }
    struct page page = page_of(report);
    return *text && styles[tone] ? paint(&page, styles[tone], text) : text;
}

void grid_add(const struct report *report, struct grid *grid, const char *text, enum tone tone)
{
    *arena_push(report->arena, grid->cells, grid->cell_count) =
        (struct grid_cell){ text ? text : "", tone };
}

void section_title(const struct report *report, const char *text, enum tone tone)
{
    if (report->format == REPORT_MARKDOWN)
        buffer_printf(report->out, "### %s\n", markup_prose(report->arena, text));
    else
        buffer_printf(report->out, "%s\n", toned(report, text, tone));
}

void section_heading(const struct report *report, const char *text, const char *detail)
{
    struct page page = page_of(report);
    if (report->format == REPORT_MARKDOWN)
        buffer_printf(report->out, "\n#### %s · %s\n", markup_prose(report->arena, text),
                      markup_prose(report->arena, detail));
    else
        buffer_printf(report->out, "\n%s   %s\n", paint(&page, BOLD, text), detail);
}

static void put_markdown_grid(const struct report *report, const struct grid *grid, size_t columns)
{
    for (size_t i = 0; i < grid->cell_count; i++) {
        const char *text = toned(report, grid->cells[i].text, grid->cells[i].tone);
        buffer_printf(report->out, "| %s ", markup_cell(report->arena, text));
        if ((i + 1) % columns == 0)
            buffer_puts(report->out, "|\n");
        if (i + 1 != columns)
            continue;
        for (size_t column = 0; column < columns; column++)
            buffer_puts(report->out, grid->alignment[column] == 'r' ? "|--:" : "|---");
        buffer_puts(report->out, "|\n");
    }
}

static void put_terminal_grid(const struct report *report, const struct grid *grid, size_t columns)
{
    struct page page = page_of(report);
    size_t *widths = arena_array(report->arena, size_t, columns);
    for (size_t i = 0; i < grid->cell_count; i++)
        widths[i % columns] = MAX(widths[i % columns], text_length(grid->cells[i].text));

    for (size_t start = 0; start < grid->cell_count; start += columns) {
        struct buffer line = { 0 };
        for (size_t column = 0; column < columns; column++) {
            struct grid_cell cell = grid->cells[start + column];
            const char *text = toned(report, cell.text, start ? cell.tone : TONE_QUIET);
            const char *gap = padded(&page, "", widths[column] - text_length(cell.text));
            bool right = grid->alignment[column] == 'r';
            buffer_printf(&line, "%s%s  ", right ? gap : text, right ? text : gap);
        }
        put_line(&page, buffer_finish(&line, report->arena));
    }
}

void section_grid(const struct report *report, const struct grid *grid)
{
    size_t columns = strlen(grid->alignment);
    buffer_putc(report->out, '\n');
    if (report->format == REPORT_MARKDOWN)
        put_markdown_grid(report, grid, columns);
    else
        put_terminal_grid(report, grid, columns);
}

void section_remark(const struct report *report, const char *text)
{
    struct page page = page_of(report);
    buffer_putc(report->out, '\n');
    if (report->format == REPORT_MARKDOWN)
        buffer_printf(report->out, "%s\n", markup_prose(report->arena, text));
    else
        put_paragraph(&page, "", NULL, text);
}

void section_warnings(const struct report *report, const char *const *texts, size_t count)
{
    struct page page = page_of(report);
    if (count)
        buffer_putc(report->out, '\n');
    for (size_t i = 0; i < count; i++) {
        if (report->format == REPORT_MARKDOWN)
            buffer_printf(report->out, "- ⚠ %s\n", markup_prose(report->arena, texts[i]));
        else
            put_paragraph(&page, "! ", YELLOW, texts[i]);
    }
}

void section_link(const struct report *report, const char *label, const char *url)
{
    if (report->format != REPORT_MARKDOWN)
        buffer_printf(report->out, "\n  %s: %s\n", label, url);
    else if (text_starts_with(url, "http") && !strpbrk(url, "<>\\ "))
        buffer_printf(report->out, "\n[%s](<%s>)\n", label, url);
}
