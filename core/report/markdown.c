/* No line begins with users' text: it could open a block of Markdown, or be a GitLab quick action
 * such as /merge. Literal lines are indented, which unlike a fence cannot be closed from inside. */
#include "core/report/markdown.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/job.h"
#include "core/report/markup.h"
#include "core/report/words.h"

#include <math.h>

#define MAX_NAME_LENGTH 100
#define MAX_SENTENCE_LENGTH 600
#define MAX_COMMAND_LENGTH 4000
#define CLOSING_BYTES 300 /* kept back, to end the report and say what was left out */

/* How many rows of blocks, caveats or output an entry gets, and how many when that does not fit. */
#define ROOMY_ROWS 20
#define TIGHT_ROWS 3

static const char *const marks[] = {
    [JOB_PASSED] = "✅",
    [JOB_UNDECIDED] = "⚠️",
    [JOB_REGRESSED] = "❌",
    [JOB_BROKEN] = "❌",
};

struct page {
    struct arena *arena;
    struct buffer *out;
    size_t end; /* the size that `out` may reach */
};

static const char *name(const struct page *page, const char *text)
{
    return markup_code(page->arena, text_tail(page->arena, text, MAX_NAME_LENGTH));
}

static const char *prose(const struct page *page, const char *text)
{
    return markup_prose(page->arena, text_head(page->arena, text, MAX_SENTENCE_LENGTH));
}

static const char *cell(const struct page *page, const char *text)
{
    return markup_cell(page->arena, prose(page, text));
}

/* Takes back what was added since `start` if it went past `end`. */
static bool keep(const struct page *page, size_t start, size_t end)
{
    if (page->out->size <= end)
        return true;
    buffer_truncate(page->out, start);
    return false;
}

static size_t quarter_of_the_rest(const struct page *page)
{
    return page->out->size + (page->end - MIN(page->end, page->out->size)) / 4;
}

static void put_fact(const struct page *page, const char *label, const char *value)
{
    size_t start = page->out->size;
    size_t end = quarter_of_the_rest(page);
    if (value)
        buffer_printf(page->out, "%s %s. ", label, name(page, words_revision(page->arena, value)));
    keep(page, start, end);
}

static void put_title(const struct page *page, const json_t *job)
{
    enum job_state state = job_state(job);
    buffer_printf(page->out, "## %s framegate: %s\n\n", marks[state],
                  words_conclusion(page->arena, job));

    size_t start = page->out->size;
    const char *head = json_get_text(job, "head_commit");
    put_fact(page, "Job", json_get_text(job, "name"));
    put_fact(page, "Branch", json_get_text(job, "branch"));
    put_fact(page, "Commit", head ? head : json_get_text(job, "commit"));
    put_fact(page, "Base", json_get_text(job, "base_commit"));
    if (page->out->size > start) {
        buffer_truncate(page->out, page->out->size - 1);
        buffer_puts(page->out, "\n\n");
    }
    if (state == JOB_UNDECIDED)
        buffer_puts(page->out, "**This is not a pass:** a regression has not been ruled out.\n\n");
}

static void put_caveats(const struct page *page, const json_t *owner, size_t max_rows, size_t end)
{
    const json_t *caveats = json_object_get(owner, "caveats");
    size_t shown = 0;
    for (; shown < MIN(json_array_size(caveats), max_rows); shown++) {
        size_t start = page->out->size;
        const char *message = json_get_text(json_array_get(caveats, shown), "message");
        buffer_printf(page->out, "- **Note:** %s\n",
                      prose(page, text_printable(page->arena, message)));
        if (!keep(page, start, end))
            break;
    }
    if (shown < json_array_size(caveats))
        buffer_printf(page->out, "- Notes left out: %zu\n", json_array_size(caveats) - shown);
    if (json_array_size(caveats))
        buffer_putc(page->out, '\n');
}

static void put_overview_row(const struct page *page, const json_t *entry)
{
    struct arena *arena = page->arena;
    const json_t *result = json_object_get(entry, "result");
    const json_t *frame = json_object_get(result, "frame");
    const json_t *alone =
        result ? json_object_get(result, "head") : json_object_get(entry, "measured");
    double head_ms = json_get_figure(frame, "head_ms");
    if (isnan(head_ms))
        head_ms = json_get_figure(json_object_get(alone, "frame"), "mean_ms");

    buffer_printf(page->out, "| %s | %s %s | %s | %s | %s |\n",
                  markup_cell(arena, name(page, words_entry_name(arena, entry))),
                  marks[job_entry_state(entry)], cell(page, words_entry_verdict(arena, entry)),
                  words_ms(arena, json_get_figure(frame, "base_ms")), words_ms(arena, head_ms),
                  words_change(arena, frame));
}

static void put_overview(const struct page *page, const json_t **entries, size_t count)
{
    size_t end = quarter_of_the_rest(page);
    buffer_puts(page->out, "| Benchmark | Verdict | Base | Head | Change |\n"
                           "|---|---|--:|--:|--:|\n");
    for (size_t i = 0; i < count; i++) {
        size_t start = page->out->size;
        put_overview_row(page, entries[i]);
        if (!keep(page, start, end)) {
            buffer_printf(page->out, "| and %zu more | | | | |\n", count - i);
            break;
        }
    }
    buffer_putc(page->out, '\n');
}

static void put_blocks(const struct page *page, const json_t *result, size_t max_rows)
{
    size_t count;
    const char *rest;
    const struct block_row *rows = words_block_rows(page->arena, result, max_rows, &count, &rest);
    if (count)
        buffer_puts(page->out, "| Where it went | Base | Head | Change | | |\n"
                               "|---|--:|--:|--:|--:|---|\n");
    for (size_t i = 0; i < count; i++)
        buffer_printf(page->out, "| %s | %s | %s | %s | %s | %s |\n",
                      markup_cell(page->arena, name(page, rows[i].name)), rows[i].base,
                      rows[i].head, rows[i].change, rows[i].percent, cell(page, rows[i].remark));
    if (count)
        buffer_putc(page->out, '\n');
    if (rest)
        buffer_printf(page->out, "(%s)\n\n", rest);
}

static void put_finding(const struct page *page, const char *label, const char *text)
{
    if (text)
        buffer_printf(page->out, "    %-15s%s\n", label,
                      text_head(page->arena, text, MAX_SENTENCE_LENGTH));
}

static void put_result(const struct page *page, const json_t *entry, size_t max_rows)
{
    const json_t *result = json_object_get(entry, "result");
    put_blocks(page, result, max_rows);

    size_t count;
    const struct finding *findings = words_findings(page->arena, result, &count);
    for (size_t i = 0; i < count; i++)
        put_finding(page, findings[i].label, findings[i].text);
    put_finding(page, "method", words_method(page->arena, result));
    put_finding(page, "held against", words_against(page->arena, entry));
    buffer_putc(page->out, '\n');
    put_caveats(page, result, max_rows, SIZE_MAX);
}

static void put_error_details(const struct page *page, const json_t *entry, size_t max_rows)
{
    size_t count;
    const char **lines = words_error_details(page->arena, entry, &count);
    for (size_t i = count - MIN(count, max_rows); i < count; i++)
        buffer_printf(page->out, "    %s\n", text_head(page->arena, lines[i], MAX_SENTENCE_LENGTH));
    if (count)
        buffer_putc(page->out, '\n');
}

static void put_entry(const struct page *page, const json_t *entry, size_t max_rows)
{
    struct arena *arena = page->arena;
    enum job_state state = job_entry_state(entry);
    buffer_printf(page->out, "### %s %s\n\n**Result:** %s. %s\n\n", marks[state],
                  name(page, words_entry_name(arena, entry)),
                  prose(page, words_entry_verdict(arena, entry)),
                  prose(page, words_cause(arena, entry)));
    if (state == JOB_BROKEN)
        put_error_details(page, entry, max_rows);
    else if (json_is_object(json_object_get(entry, "result")))
        put_result(page, entry, max_rows);

    const char *reproduce = text_printable(arena, json_get_text(entry, "reproduce"));
    if (*reproduce && text_length(reproduce) <= MAX_COMMAND_LENGTH)
        buffer_printf(page->out, "Reproduce:\n\n    %s\n\n", reproduce);
    if (words_link(entry))
        buffer_printf(page->out, "[Open in the dashboard](<%s>)\n\n", words_link(entry));
}

static bool fit_entry(const struct page *page, const json_t *entry)
{
    size_t start = page->out->size;
    put_entry(page, entry, ROOMY_ROWS);
    if (keep(page, start, page->end))
        return true;
    put_entry(page, entry, TIGHT_ROWS);
    return keep(page, start, page->end);
}

/* Those that need no attention come last, and are folded away. */
static void put_entries(const struct page *page, const json_t **entries, size_t count)
{
    size_t shown = 0;
    bool folded = false;
    for (; shown < count; shown++) {
        if (!folded && job_entry_state(entries[shown]) == JOB_PASSED) {
            buffer_printf(page->out, "<details><summary>%s</summary>\n\n",
                          shown ? "The other benchmarks" : "Details");
            folded = true;
        }
        if (!fit_entry(page, entries[shown]))
            break;
    }
    if (folded)
        buffer_puts(page->out, "</details>\n\n");
    if (shown < count)
        buffer_printf(page->out, "Details of %zu more did not fit. The job's log has them all.\n",
                      count - shown);
}

void report_markdown(struct buffer *out, const json_t *job, size_t max_bytes)
{
    struct arena arena = { 0 };
    struct page page = { &arena, out, out->size + max_bytes - CLOSING_BYTES };
    size_t count;
    const json_t **entries = job_entries(&arena, job, &count);

    put_title(&page, job);
    put_caveats(&page, job, ROOMY_ROWS, quarter_of_the_rest(&page));
    if (count)
        put_overview(&page, entries, count);
    put_entries(&page, entries, count);
    arena_free(&arena);
}
