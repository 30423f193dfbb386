#include "core/report/terminal.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/job.h"
#include "core/report/page.h"
#include "core/report/words.h"

#include <string.h>

#define LABEL_WIDTH 15
#define MAX_NAME_WIDTH 48
#define MAX_BLOCK_ROWS 12

static void put_heading(const struct page *page, const json_t *result)
{
    enum verdict verdict = verdict_of(result);
    const char *mark = verdict == VERDICT_REGRESSION ? "✗" : "✓";
    const char *style = verdict == VERDICT_REGRESSION ? RED : GREEN;
    if (verdict_is_undecided(verdict)) {
        mark = "?";
        style = YELLOW;
    }

    const char *title =
        arena_printf(page->arena, "%s %s", mark, words_verdict(page->arena, result));
    const char *subject = words_subject(page->arena, result);
    buffer_printf(page->out, "%s   %s%s%s\n", paint(page, style, title), subject,
                  *subject ? " · " : "", words_method(page->arena, result));
    put_paragraph(page, "", NULL, text_printable(page->arena, json_get_text(result, "reason")));
}

static void put_findings(const struct page *page, const json_t *result)
{
    size_t count;
    const struct finding *findings = words_findings(page->arena, result, &count);
    buffer_putc(page->out, '\n');
    for (size_t i = 0; i < count; i++)
        put_line(page,
                 arena_printf(page->arena, "%s%s", padded(page, findings[i].label, LABEL_WIDTH),
                              findings[i].text));
}

static const char *table_row(const struct page *page, const struct block_row *row, size_t width)
{
    const char *name = padded(page, text_tail(page->arena, row->name, width), width);
    return arena_printf(page->arena, "%s %10s %10s %10s %6s   %s", name, row->base, row->head,
                        row->change, row->percent, row->remark);
}

static void put_blocks(const struct page *page, const json_t *result)
{
    size_t count;
    const char *rest;
    const struct block_row *rows =
        words_block_rows(page->arena, result, MAX_BLOCK_ROWS, &count, &rest);
    if (count || rest)
        buffer_putc(page->out, '\n');

    const char *title = "where it went";
    size_t width = strlen(title);
    for (size_t i = 0; i < count; i++)
        width = MAX(width, MIN(text_length(rows[i].name), MAX_NAME_WIDTH));
    if (count)
        put_line(page, paint(page, FAINT,
                             arena_printf(page->arena, "%s %10s %10s %10s",
                                          padded(page, title, width), "base", "head", "change")));

    bool failed = verdict_of(result) == VERDICT_REGRESSION;
    for (size_t i = 0; i < count; i++) {
        const char *line = table_row(page, &rows[i], width);
        put_line(page, failed && i == 0 ? paint(page, BOLD, line) : line);
    }
    if (rest)
        put_line(page, paint(page, FAINT, arena_printf(page->arena, "(%s)", rest)));
}

static void put_caveats(const struct page *page, const json_t *result)
{
    const json_t *caveats = json_object_get(result, "caveats");
    if (json_array_size(caveats))
        buffer_putc(page->out, '\n');
    for (size_t i = 0; i < json_array_size(caveats); i++) {
        const char *message = json_get_text(json_array_get(caveats, i), "message");
        put_paragraph(page, "! ", YELLOW, text_printable(page->arena, message));
    }
}

static void put_pointer(const struct page *page, const char *label, const char *text)
{
    if (text)
        put_line(page,
                 arena_printf(page->arena, "%s: %s", label, text_printable(page->arena, text)));
}

void report_terminal(struct buffer *out, const json_t *result,
                     const struct terminal_options *options)
{
    struct arena arena = { 0 };
    struct page page = { &arena, out, options->colour };
    put_heading(&page, result);
    put_findings(&page, result);
    put_blocks(&page, result);
    put_caveats(&page, result);

    if (options->reproduce || options->link)
        buffer_putc(out, '\n');
    put_pointer(&page, "reproduce", options->reproduce);
    put_pointer(&page, "dashboard", options->link);
    arena_free(&arena);
}

static const char *marked(const struct page *page, enum job_state state, const char *text)
{
    if (state == JOB_PASSED)
        return paint(page, GREEN, arena_printf(page->arena, "✓ %s", text));
    if (state == JOB_UNDECIDED)
        return paint(page, YELLOW, arena_printf(page->arena, "? %s", text));
    return paint(page, RED, arena_printf(page->arena, "✗ %s", text));
}

static void put_unjudged(const struct page *page, const json_t *entry)
{
    struct arena *arena = page->arena;
    buffer_printf(page->out, "%s   %s\n",
                  marked(page, job_entry_state(entry), words_entry_verdict(arena, entry)),
                  words_entry_name(arena, entry));
    put_paragraph(page, "", NULL, words_cause(arena, entry));

    size_t count;
    const char **lines = words_error_details(arena, entry, &count);
    for (size_t i = 0; i < count; i++)
        put_line(page, lines[i]);
}

void report_terminal_entry(struct buffer *out, const json_t *entry, bool colour)
{
    struct arena arena = { 0 };
    struct page page = { &arena, out, colour };
    const json_t *result = json_object_get(entry, "result");
    if (json_is_object(result) && job_entry_state(entry) != JOB_BROKEN)
        report_terminal(out, result, &(struct terminal_options){ .colour = colour });
    else
        put_unjudged(&page, entry);

    const char *against = words_against(&arena, entry);
    const char *reproduce = json_get_text(entry, "reproduce");
    if (against || reproduce || words_link(entry))
        buffer_putc(out, '\n');
    put_pointer(&page, "held against", against);
    put_pointer(&page, "reproduce", reproduce);
    put_pointer(&page, "dashboard", words_link(entry));
    arena_free(&arena);
}

void report_terminal_job(struct buffer *out, const json_t *job, bool colour)
{
    struct arena arena = { 0 };
    struct page page = { &arena, out, colour };
    size_t count;
    const json_t **entries = job_entries(&arena, job, &count);
    for (size_t i = 0; i < count; i++) {
        report_terminal_entry(out, entries[i], colour);
        buffer_putc(out, '\n');
    }
    buffer_printf(out, "%s\n", marked(&page, job_state(job), words_conclusion(&arena, job)));
    put_caveats(&page, job);
    arena_free(&arena);
}
