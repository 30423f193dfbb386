#include "core/report/terminal.h"

#include "core/base/text.h"
#include "core/report/functions.h"
#include "core/report/words.h"

#define MAX_NAME_WIDTH 48
#define MAX_BLOCK_ROWS 12
#define MAX_FUNCTION_ROWS 5

static const char *marked(const struct page *page, enum job_state state, const char *text)
{
    if (state == JOB_PASSED)
        return page_toned(page, arena_printf(page->arena, "✓ %s", text), TONE_GOOD);
    if (state == JOB_UNDECIDED || state == JOB_WITHHELD)
        return page_toned(page, arena_printf(page->arena, "? %s", text), TONE_WARNING);
    return page_toned(page, arena_printf(page->arena, "✗ %s", text), TONE_BAD);
}

static void put_heading(const struct page *page, const struct comparison *comparison)
{
    enum verdict verdict = comparison->decision.verdict;
    const char *subject = words_subject(page->arena, comparison->benchmark, comparison->variant);
    buffer_printf(page->out, "%s   %s%s%s\n",
                  marked(page, job_state_of(verdict), words_verdict(verdict)), subject,
                  *subject ? " · " : "", words_method(page->arena, comparison));
    page_paragraph(page, words_reason(page->arena, &comparison->decision));
}

static void put_findings(const struct page *page, const struct comparison *comparison)
{
    size_t count;
    const struct finding *findings = words_findings(page->arena, comparison, &count);
    buffer_putc(page->out, '\n');
    for (size_t i = 0; i < count; i++)
        page_line(page, arena_printf(page->arena, "%-15s%s", findings[i].label, findings[i].text));
}

static void put_blocks(const struct page *page, const struct comparison *comparison)
{
    static const struct column columns[] = {
        { "where it went", .right = false },
        { "base", .right = true, .width = 10, .gap = 1 },
        { "head", .right = true, .width = 10, .gap = 1 },
        { "change", .right = true, .width = 10, .gap = 1 },
        { "", .right = true, .width = 6, .gap = 1 },
        { "", .gap = 3 },
    };
    size_t count;
    const char *rest;
    const struct block_row *rows =
        words_block_rows(page->arena, comparison, MAX_BLOCK_ROWS, &count, &rest);
    struct grid grid = { columns, .column_count = COUNT(columns) };
    for (size_t i = 0; i < count; i++) {
        bool blamed = i == 0 && comparison->decision.culprit.block.path;
        const char *cells[] = { text_tail(page->arena, rows[i].name, MAX_NAME_WIDTH),
                                rows[i].base,
                                rows[i].head,
                                rows[i].change,
                                rows[i].percent,
                                rows[i].remark };
        for (size_t cell = 0; cell < COUNT(cells); cell++)
            grid_add(page, &grid, cells[cell], blamed ? TONE_STRONG : TONE_PLAIN);
    }

    if (count || rest)
        buffer_putc(page->out, '\n');
    if (count)
        page_grid(page, &grid);
    if (rest)
        page_line(page, page_toned(page, arena_printf(page->arena, "(%s)", rest), TONE_QUIET));
}

static void put_pointers(const struct page *page, const char *against, const char *reproduce,
                         const char *link)
{
    const char *labels[] = { "held against", "reproduce", "dashboard" };
    const char *texts[] = { against, reproduce, link };
    if (against || reproduce || link)
        buffer_putc(page->out, '\n');
    for (size_t i = 0; i < COUNT(texts); i++)
        if (texts[i])
            page_line(page, arena_printf(page->arena, "%s: %s", labels[i],
                                         text_printable(page->arena, texts[i])));
}

void report_caveats(const struct page *page, const struct caveats *caveats)
{
    if (caveats->count)
        buffer_putc(page->out, '\n');
    for (size_t i = 0; i < caveats->count; i++)
        page_warning(page, text_printable(page->arena, caveats->items[i].message));
}

void report_terminal(const struct page *page, const struct comparison *comparison,
                     const char *reproduce, const char *link)
{
    put_heading(page, comparison);
    put_findings(page, comparison);
    put_blocks(page, comparison);
    report_explanation(page, &comparison->explanation, MAX_FUNCTION_ROWS);
    struct caveats caveats = words_other_caveats(page->arena, comparison);
    report_caveats(page, &caveats);
    put_pointers(page, NULL, reproduce, link);
}

static void put_unjudged(const struct page *page, const struct job_entry *entry)
{
    struct arena *arena = page->arena;
    buffer_printf(page->out, "%s   %s\n",
                  marked(page, job_entry_state(entry), words_entry_verdict(arena, entry)),
                  words_entry_name(arena, entry));
    page_paragraph(page, words_cause(arena, entry));

    size_t count;
    const char **lines = words_error_details(arena, entry, &count);
    for (size_t i = 0; i < count; i++)
        page_line(page, lines[i]);
}

void report_terminal_entry(const struct page *page, const struct job_entry *entry)
{
    if (entry->comparison)
        report_terminal(page, entry->comparison, NULL, NULL);
    else
        put_unjudged(page, entry);
    if (entry->owners.count)
        page_line(page, arena_printf(page->arena, "owners: %s",
                                     text_printable(page->arena,
                                                    text_join(page->arena, entry->owners, ", "))));
    put_pointers(page, words_against(page->arena, entry), entry->reproduce, words_link(entry));
}

void report_terminal_job(const struct page *page, const struct job *job)
{
    const struct job_entry **entries = job_ranked(page->arena, job);
    for (size_t i = 0; i < job->entry_count; i++) {
        report_terminal_entry(page, entries[i]);
        buffer_putc(page->out, '\n');
    }
    buffer_printf(page->out, "%s\n",
                  marked(page, job_state(job), words_conclusion(page->arena, job)));
    report_caveats(page, &job->caveats);
}
