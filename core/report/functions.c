#include "core/report/functions.h"

#include "core/base/text.h"
#include "core/report/markup.h"
#include "core/report/words.h"

#include <math.h>

#define MAX_NAME_LENGTH 40
#define MAX_NOTE_LENGTH 800

const char *report_line_text(struct arena *arena, struct source_line line)
{
    const char *file = text_printable(arena, line.file);
    return *file && line.line ? arena_printf(arena, "%s:%zu", file, line.line) : file;
}

static void add_code(const struct page *page, struct grid *grid, const char *text, enum tone tone)
{
    if (page->format == PAGE_MARKDOWN && *text)
        grid_add(page, grid, markup_code(page->arena, text), TONE_VERBATIM);
    else
        grid_add(page, grid, text, tone);
}

static const char *remark_on(struct arena *arena, const struct function_change *function)
{
    if (function->edit.line && function->edited != KNOWN_TRUE)
        return arena_printf(
            arena, "called from the edit at %s",
            text_tail(arena, report_line_text(arena, function->edit), MAX_NAME_LENGTH));
    if (function->edit.line)
        return arena_printf(arena, "edited at line %zu", function->edit.line);
    if (function->includes)
        return arena_printf(
            arena, "includes %s",
            text_head(arena, text_printable(arena, function->includes), MAX_NAME_LENGTH));
    return function->wait ? "waiting" : "";
}

static void add_row(const struct page *page, struct grid *grid,
                    const struct function_change *function)
{
    struct arena *arena = page->arena;
    enum tone tone =
        grid->cell_count == 0 && function->status == FUNCTION_SLOWER ? TONE_STRONG : TONE_PLAIN;
    const struct source_line line = { .file = function->file,
                                      .line = function->line_count ? function->lines->line : 0 };
    add_code(page, grid, text_head(arena, text_printable(arena, function->name), MAX_NAME_LENGTH),
             tone);
    add_code(page, grid, text_tail(arena, report_line_text(arena, line), MAX_NAME_LENGTH), tone);
    grid_add(page, grid,
             arena_printf(arena, "%s%s", function->change_ms < 0 ? "-" : "+",
                          words_ms(arena, fabs(function->change_ms))),
             tone);
    grid_add(page, grid, remark_on(arena, function), tone);
}

bool report_functions(const struct page *page, const char *title,
                      const struct function_change *functions, size_t count, size_t limit)
{
    bool markdown = page->format == PAGE_MARKDOWN;
    const struct column columns[] = {
        { title, .right = false },
        { markdown ? "Line" : "line", .right = false },
        { markdown ? "Change" : "change", .right = true },
        { "", .gap = 3 },
    };
    struct grid grid = { columns, .column_count = COUNT(columns) };
    for (size_t i = 0, shown = 0; i < count && shown < limit; i++)
        if (functions[i].status == FUNCTION_SLOWER && ++shown)
            add_row(page, &grid, &functions[i]);
    for (size_t i = count, shown = 0; i-- > 0 && shown < limit;)
        if (functions[i].status == FUNCTION_FASTER && ++shown)
            add_row(page, &grid, &functions[i]);
    if (grid.cell_count == 0)
        return false;
    buffer_putc(page->out, '\n');
    page_grid(page, &grid);
    return true;
}

void report_explanation(const struct page *page, const struct explanation *explanation,
                        size_t limit)
{
    struct arena *arena = page->arena;
    bool markdown = page->format == PAGE_MARKDOWN;
    bool listed = report_functions(page, markdown ? "Function" : "function", explanation->functions,
                                   explanation->function_count, limit);
    const char *note = text_head(arena, text_printable(arena, explanation->note), MAX_NOTE_LENGTH);
    if (explanation->pairs)
        note = arena_printf(arena, "%s %zu samples in %zu more pairs.%s%s",
                            listed ? "From" : "No function clearly changed, in",
                            explanation->samples, explanation->pairs, *note ? " " : "", note);
    if (!*note)
        return;
    if (!listed || markdown)
        buffer_putc(page->out, '\n');
    page_paragraph(page, arena_printf(arena, "(%s)", note));
}
