#include "core/report/junit.h"

#include "core/base/text.h"
#include "core/report/job.h"
#include "core/report/markup.h"
#include "core/report/terminal.h"
#include "core/report/words.h"

/* NULL for a case that passed. */
static const char *element_for(const struct job *job, const struct job_entry *entry)
{
    enum job_state state = job_entry_state(entry);
    if (state == JOB_BROKEN)
        return "error";
    if (job_fails_on(job, state))
        return "failure";
    return state == JOB_UNDECIDED || entry->skipped ? "skipped" : NULL;
}

static size_t count_elements(const struct job *job, const char *element)
{
    size_t count = 0;
    for (size_t i = 0; i < job->entry_count; i++)
        count += text_equal(element_for(job, &job->entries[i]), element);
    return count;
}

static void put_case(struct buffer *out, const struct job *job, const struct job_entry *entry,
                     const char *suite)
{
    struct arena arena = { 0 };
    struct buffer report = { 0 };
    report_terminal_entry(&(struct page){ &arena, &report, PAGE_PLAIN }, entry);
    const char *text = markup_xml(&arena, buffer_finish(&report, &arena));
    const char *element = element_for(job, entry);

    buffer_printf(out, "    <testcase classname=\"%s\" name=\"%s\"", suite,
                  markup_xml(&arena, words_entry_name(&arena, entry)));
    const struct source_line *suspect = job_entry_suspect(entry);
    if (suspect)
        buffer_printf(out, " file=\"%s\" line=\"%zu\"",
                      markup_xml(&arena, text_printable(&arena, suspect->file)), suspect->line);
    buffer_puts(out, ">\n");
    if (element)
        buffer_printf(out, "      <%s message=\"%s: %s\">%s</%s>\n", element,
                      markup_xml(&arena, words_entry_verdict(&arena, entry)),
                      markup_xml(&arena, words_cause(&arena, entry)), text, element);
    else
        buffer_printf(out, "      <system-out>%s</system-out>\n", text);
    buffer_puts(out, "    </testcase>\n");
    arena_free(&arena);
}

static void put_caveats(struct arena *arena, struct buffer *out, const struct job *job)
{
    if (!job->caveats.count)
        return;
    buffer_puts(out, "    <system-out>");
    for (size_t i = 0; i < job->caveats.count; i++) {
        const char *message = job->caveats.items[i].message;
        buffer_printf(out, "%s\n", markup_xml(arena, text_printable(arena, message)));
    }
    buffer_puts(out, "</system-out>\n");
}

void report_junit(struct buffer *out, const struct job *job)
{
    struct arena arena = { 0 };
    size_t count = job->entry_count;
    const struct job_entry **entries = job_ranked(&arena, job);
    const char *suite = markup_xml(&arena, words_job_title(&arena, job));

    buffer_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    buffer_printf(out,
                  "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\""
                  " skipped=\"%zu\">\n",
                  suite, count, count_elements(job, "failure"), count_elements(job, "error"),
                  count_elements(job, "skipped"));
    for (size_t i = 0; i < count; i++)
        put_case(out, job, entries[i], suite);
    put_caveats(&arena, out, job);
    buffer_puts(out, "  </testsuite>\n</testsuites>\n");
    arena_free(&arena);
}
