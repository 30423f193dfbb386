/* No line begins with users' text: it could open a block of Markdown, or be a GitLab quick action
 * such as /merge. Literal lines are indented, which unlike a fence cannot be closed from inside. */
#include "core/report/markdown.h"

#include "core/base/text.h"
#include "core/report/functions.h"
#include "core/report/job.h"
#include "core/report/markup.h"
#include "core/report/page.h"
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
    [JOB_PASSED] = "✅",    [JOB_UNDECIDED] = "⚠️", [JOB_WITHHELD] = "⛔",
    [JOB_REGRESSED] = "❌", [JOB_BROKEN] = "❌",
};

static const char *mark_of(const struct job_entry *entry)
{
    return entry->skipped ? "⏭️" : marks[job_entry_state(entry)];
}

struct comment {
    struct arena *arena;
    struct buffer *out;
    size_t end; /* the size that `out` may reach */
};

static const char *name(const struct comment *comment, const char *text)
{
    return markup_code(comment->arena, text_tail(comment->arena, text, MAX_NAME_LENGTH));
}

static const char *prose(const struct comment *comment, const char *text)
{
    return markup_prose(comment->arena, text_head(comment->arena, text, MAX_SENTENCE_LENGTH));
}

/* Takes back what was added since `start` if it went past `end`. */
static bool keep(const struct comment *comment, size_t start, size_t end)
{
    if (comment->out->size <= end)
        return true;
    buffer_truncate(comment->out, start);
    return false;
}

static size_t quarter_of_the_rest(const struct comment *comment)
{
    return comment->out->size + (comment->end - MIN(comment->end, comment->out->size)) / 4;
}

static void put_fact(const struct comment *comment, const char *label, const char *value)
{
    size_t start = comment->out->size;
    size_t end = quarter_of_the_rest(comment);
    if (value)
        buffer_printf(comment->out, "%s %s. ", label,
                      name(comment, words_revision(comment->arena, value)));
    keep(comment, start, end);
}

static void put_title(const struct comment *comment, const struct job *job)
{
    enum job_state state = job_state(job);
    buffer_printf(comment->out, "## %s framegate: %s\n\n", marks[state],
                  words_conclusion(comment->arena, job));

    size_t start = comment->out->size;
    const char *head = job->head_commit;
    put_fact(comment, "Job", job->name);
    put_fact(comment, "Branch", job->branch);
    put_fact(comment, "Commit", head ? head : job->commit);
    put_fact(comment, "Base", job->base_commit);
    if (comment->out->size > start) {
        buffer_truncate(comment->out, comment->out->size - 1);
        buffer_puts(comment->out, "\n\n");
    }
    if (state == JOB_UNDECIDED || state == JOB_WITHHELD)
        buffer_puts(comment->out,
                    "**This is not a pass:** a regression has not been ruled out.\n\n");
}

static void put_caveats(const struct comment *comment, const struct caveats *caveats,
                        size_t max_rows, size_t end)
{
    size_t shown = 0;
    for (; shown < MIN(caveats->count, max_rows); shown++) {
        size_t start = comment->out->size;
        const char *message = caveats->items[shown].message;
        buffer_printf(comment->out, "- **Note:** %s\n",
                      prose(comment, text_printable(comment->arena, message)));
        if (!keep(comment, start, end))
            break;
    }
    if (shown < caveats->count)
        buffer_printf(comment->out, "- Notes left out: %zu\n", caveats->count - shown);
    if (caveats->count)
        buffer_putc(comment->out, '\n');
}

/* The figure that decided. It is named unless it is the change between the means beside it. */
static const char *headline(const struct comment *comment, const struct comparison *comparison)
{
    const struct headline *decided = &comparison->decision.headline;
    if (!decided->label || decided->percent.change == comparison->frame.percent.change)
        return words_change(comment->arena, comparison->frame.percent);
    const char *figure = isnan(decided->percent.change)
                             ? prose(comment, text_printable(comment->arena, decided->figure))
                             : words_change(comment->arena, decided->percent);
    const char *label =
        text_tail(comment->arena, text_printable(comment->arena, decided->label), MAX_NAME_LENGTH);
    return arena_printf(comment->arena, "%s %s", prose(comment, label), figure);
}

static void put_overview(const struct comment *comment, const struct job_entry **entries,
                         size_t count)
{
    static const struct column columns[] = {
        { "Benchmark", .right = false }, { "Verdict", .right = false },
        { "Base mean", .right = true },  { "Head mean", .right = true },
        { "Change", .right = true },
    };
    struct arena *arena = comment->arena;
    const struct page page = { arena, comment->out, PAGE_MARKDOWN };
    struct grid grid = { columns, COUNT(columns), .end = quarter_of_the_rest(comment) };
    for (size_t i = 0; i < count; i++) {
        const struct job_entry *entry = entries[i];
        const struct comparison *comparison = entry->comparison;
        double head_ms = entry->measured_runs ? entry->measured.mean_ms : NAN;
        if (comparison)
            head_ms =
                comparison->compared ? comparison->frame.head_ms : comparison->head.frame.mean_ms;

        const char *cells[] = {
            name(comment, words_entry_name(arena, entry)),
            arena_printf(arena, "%s %s", mark_of(entry), words_entry_verdict(arena, entry)),
            words_ms(arena, comparison ? comparison->frame.base_ms : NAN),
            words_ms(arena, head_ms),
            comparison ? headline(comment, comparison) : "",
        };
        for (size_t cell = 0; cell < COUNT(cells); cell++)
            grid_add(&page, &grid, cells[cell], TONE_VERBATIM);
    }
    page_grid(&page, &grid);
    buffer_putc(comment->out, '\n');
}

static void put_blocks(const struct comment *comment, const struct comparison *comparison,
                       size_t max_rows)
{
    static const struct column columns[] = {
        { "Where it went", .right = false }, { "Base", .right = true }, { "Head", .right = true },
        { "Change", .right = true },         { "", .right = true },     { "", .right = false },
    };
    size_t count;
    const char *rest;
    const struct block_row *rows =
        words_block_rows(comment->arena, comparison, max_rows, &count, &rest);
    const struct page page = { comment->arena, comment->out, PAGE_MARKDOWN };
    struct grid grid = { columns, .column_count = COUNT(columns) };
    for (size_t i = 0; i < count; i++) {
        const char *cells[] = { name(comment, rows[i].name),
                                rows[i].base,
                                rows[i].head,
                                rows[i].change,
                                rows[i].percent,
                                prose(comment, rows[i].remark) };
        for (size_t cell = 0; cell < COUNT(cells); cell++)
            grid_add(&page, &grid, cells[cell], TONE_VERBATIM);
    }
    if (count) {
        page_grid(&page, &grid);
        buffer_putc(comment->out, '\n');
    }
    if (rest)
        buffer_printf(comment->out, "(%s)\n\n", rest);
}

static void put_finding(const struct comment *comment, const char *label, const char *text)
{
    if (text)
        buffer_printf(comment->out, "    %-15s%s\n", label,
                      text_head(comment->arena, text, MAX_SENTENCE_LENGTH));
}

static void put_result(const struct comment *comment, const struct job_entry *entry,
                       size_t max_rows)
{
    const struct comparison *comparison = entry->comparison;
    put_blocks(comment, comparison, max_rows);
    size_t before = comment->out->size;
    report_explanation(&(struct page){ comment->arena, comment->out, PAGE_MARKDOWN },
                       &comparison->explanation, TIGHT_ROWS);
    if (comment->out->size > before)
        buffer_putc(comment->out, '\n');

    size_t count;
    const struct finding *findings = words_findings(comment->arena, comparison, &count);
    for (size_t i = 0; i < count; i++)
        put_finding(comment, findings[i].label, findings[i].text);
    put_finding(comment, "method", words_method(comment->arena, comparison));
    put_finding(comment, "held against", words_against(comment->arena, entry));
    buffer_putc(comment->out, '\n');
    struct caveats caveats = words_other_caveats(comment->arena, comparison);
    put_caveats(comment, &caveats, max_rows, SIZE_MAX);
}

static void put_error_details(const struct comment *comment, const struct job_entry *entry,
                              size_t max_rows)
{
    size_t count;
    const char **lines = words_error_details(comment->arena, entry, &count);
    if (count > max_rows)
        buffer_printf(comment->out, "    (%zu earlier lines are in the job's log)\n",
                      count - max_rows);
    for (size_t i = count - MIN(count, max_rows); i < count; i++)
        buffer_printf(comment->out, "    %s\n",
                      text_head(comment->arena, lines[i], MAX_SENTENCE_LENGTH));
    if (count)
        buffer_putc(comment->out, '\n');
}

static void put_owners(const struct comment *comment, struct words owners)
{
    for (size_t i = 0; i < owners.count; i++)
        buffer_printf(
            comment->out, "%s%s%s", i ? "" : "**Owners:** ",
            markup_mention(comment->arena, text_printable(comment->arena, owners.items[i])),
            i + 1 < owners.count ? ", " : "\n\n");
}

static void put_entry(const struct comment *comment, const struct job_entry *entry, size_t max_rows)
{
    struct arena *arena = comment->arena;
    enum job_state state = job_entry_state(entry);
    buffer_printf(comment->out, "### %s %s\n\n**Result:** %s. %s\n\n", mark_of(entry),
                  name(comment, words_entry_name(arena, entry)),
                  prose(comment, words_entry_verdict(arena, entry)),
                  prose(comment, words_cause(arena, entry)));
    put_owners(comment, entry->owners);
    if (state == JOB_BROKEN)
        put_error_details(comment, entry, max_rows);
    else if (entry->comparison)
        put_result(comment, entry, max_rows);

    const char *reproduce = text_printable(arena, entry->reproduce);
    if (*reproduce && text_length(reproduce) <= MAX_COMMAND_LENGTH)
        buffer_printf(comment->out, "Reproduce:\n\n    %s\n\n", reproduce);
    if (words_link(entry))
        buffer_printf(comment->out, "[Open in the dashboard](<%s>)\n\n", words_link(entry));
}

static bool fit_entry(const struct comment *comment, const struct job_entry *entry)
{
    size_t start = comment->out->size;
    put_entry(comment, entry, ROOMY_ROWS);
    if (keep(comment, start, comment->end))
        return true;
    put_entry(comment, entry, TIGHT_ROWS);
    return keep(comment, start, comment->end);
}

/* Those that need no attention come last, and are folded away. */
static void put_entries(const struct comment *comment, const struct job_entry **entries,
                        size_t count)
{
    size_t shown = 0;
    bool folded = false;
    for (; shown < count; shown++) {
        if (!folded && job_entry_state(entries[shown]) == JOB_PASSED) {
            buffer_printf(comment->out, "<details><summary>%s</summary>\n\n",
                          shown ? "The other benchmarks" : "Details");
            folded = true;
        }
        if (!fit_entry(comment, entries[shown]))
            break;
    }
    if (folded)
        buffer_puts(comment->out, "</details>\n\n");
    if (shown < count)
        buffer_printf(comment->out,
                      "Details of %zu more did not fit. The job's log has them all.\n",
                      count - shown);
}

void report_markdown(struct buffer *out, const struct job *job, size_t max_bytes)
{
    struct arena arena = { 0 };
    struct comment comment = { &arena, out, out->size + max_bytes - CLOSING_BYTES };
    size_t count = job->entry_count;
    const struct job_entry **entries = job_ranked(&arena, job);

    put_title(&comment, job);
    put_caveats(&comment, &job->caveats, ROOMY_ROWS, quarter_of_the_rest(&comment));
    if (count)
        put_overview(&comment, entries, count);
    put_entries(&comment, entries, count);
    arena_free(&arena);
}
