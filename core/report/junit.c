#include "core/report/junit.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/job.h"
#include "core/report/markup.h"
#include "core/report/terminal.h"
#include "core/report/words.h"

/* NULL for a case that passed. */
static const char *element_for(const json_t *job, const json_t *entry)
{
    enum job_state state = job_entry_state(entry);
    if (state == JOB_BROKEN)
        return "error";
    if (job_fails_on(job, state))
        return "failure";
    return state == JOB_UNDECIDED ? "skipped" : NULL;
}

static size_t count_elements(const json_t *job, const char *element)
{
    const json_t *entries = json_object_get(job, "benchmarks");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(entries); i++)
        count += text_equal(element_for(job, json_array_get(entries, i)), element);
    return count;
}

static void put_case(struct buffer *out, const json_t *job, const json_t *entry, const char *suite)
{
    struct arena arena = { 0 };
    struct buffer report = { 0 };
    report_terminal_entry(&report, entry, false);
    const char *text = markup_xml(&arena, buffer_finish(&report, &arena));
    const char *element = element_for(job, entry);

    buffer_printf(out, "    <testcase classname=\"%s\" name=\"%s\">\n", suite,
                  markup_xml(&arena, words_entry_name(&arena, entry)));
    if (element)
        buffer_printf(out, "      <%s message=\"%s: %s\">%s</%s>\n", element,
                      markup_xml(&arena, words_entry_verdict(&arena, entry)),
                      markup_xml(&arena, words_cause(&arena, entry)), text, element);
    else
        buffer_printf(out, "      <system-out>%s</system-out>\n", text);
    buffer_puts(out, "    </testcase>\n");
    arena_free(&arena);
}

static void put_caveats(struct arena *arena, struct buffer *out, const json_t *job)
{
    const json_t *caveats = json_object_get(job, "caveats");
    if (!json_array_size(caveats))
        return;
    buffer_puts(out, "    <system-out>");
    for (size_t i = 0; i < json_array_size(caveats); i++) {
        const char *message = json_get_text(json_array_get(caveats, i), "message");
        buffer_printf(out, "%s\n", markup_xml(arena, text_printable(arena, message)));
    }
    buffer_puts(out, "</system-out>\n");
}

void report_junit(struct buffer *out, const json_t *job)
{
    struct arena arena = { 0 };
    size_t count;
    const json_t **entries = job_entries(&arena, job, &count);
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
