#include "core/report/words.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/job.h"

#include <math.h>
#include <string.h>

#define FULL_HASH_DIGITS 40
#define SHORT_HASH_DIGITS 10
#define MAX_JOB_LENGTH 120
#define MAX_LINK_BYTES 1000

static const json_t *result_of(const json_t *entry)
{
    const json_t *result = json_object_get(entry, "result");
    return json_is_object(result) && job_entry_state(entry) != JOB_BROKEN ? result : NULL;
}

const char *words_revision(struct arena *arena, const char *revision)
{
    const char *text = text_printable(arena, revision);
    size_t digits = strspn(text, "0123456789abcdef");
    bool is_hash = digits >= FULL_HASH_DIGITS && !text[digits];
    return is_hash ? arena_copy(arena, text, SHORT_HASH_DIGITS) : text;
}

const char *words_job_title(struct arena *arena, const json_t *job)
{
    const char *name = text_printable(arena, json_get_text(job, "name"));
    return *name ? arena_printf(arena, "framegate (%s)", text_tail(arena, name, MAX_JOB_LENGTH))
                 : "framegate";
}

static void add_tally(struct buffer *out, size_t count, const char *what)
{
    if (count)
        buffer_printf(out, "%s%zu %s", out->size ? ", " : "", count, what);
}

const char *words_conclusion(struct arena *arena, const json_t *job)
{
    const json_t *entries = json_object_get(job, "benchmarks");
    size_t states[JOB_BROKEN + 1] = { 0 };
    size_t measured = 0;
    size_t excused = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        enum job_state state = job_entry_state(entry);
        if (state == JOB_PASSED && !result_of(entry))
            measured++;
        else if (state == JOB_PASSED && verdict_of(result_of(entry)) > VERDICT_PASS)
            excused++;
        else
            states[state]++;
    }

    struct buffer out = { 0 };
    add_tally(&out, states[JOB_REGRESSED], "regressed");
    add_tally(&out, states[JOB_BROKEN], "could not be measured");
    add_tally(&out, states[JOB_UNDECIDED], "undecided");
    add_tally(&out, excused, "only reported");
    add_tally(&out, states[JOB_PASSED], "passed");
    add_tally(&out, measured, "measured");
    return out.size ? buffer_finish(&out, arena) : "nothing was measured";
}

const char *words_entry_name(struct arena *arena, const json_t *entry)
{
    const char *subject = words_subject(arena, entry);
    if (!*subject)
        subject = "comparison";
    if (!text_equal(json_get_text(entry, "against"), "pin"))
        return subject;
    const char *pin = words_revision(arena, json_get_text(entry, "reference"));
    return arena_printf(arena, "%s against %s", subject, *pin ? pin : "its pin");
}

const char *words_entry_verdict(struct arena *arena, const json_t *entry)
{
    const json_t *result = result_of(entry);
    if (job_entry_state(entry) == JOB_BROKEN)
        return "error";
    if (!result)
        return job_entry_state(entry) == JOB_PASSED ? "measured" : "no result";

    const char *verdict = words_verdict(arena, result);
    if (json_is_true(json_object_get(result, "report_only")))
        return arena_printf(arena, "%s (report only)", verdict);
    if (json_is_object(json_object_get(result, "accepted")))
        return arena_printf(arena, "%s (accepted)", verdict);
    return verdict;
}

const char *words_against(struct arena *arena, const json_t *entry)
{
    static const struct {
        const char *name, *words;
    } kinds[] = {
        { "base", "the base" },
        { "stored", "the stored baseline" },
        { "pin", "the pinned release" },
    };
    const char *reference = words_revision(arena, json_get_text(entry, "reference"));
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (*reference && text_equal(json_get_text(entry, "against"), kinds[i].name))
            return arena_printf(arena, "%s, %s", kinds[i].words, reference);
    return NULL;
}

static const char *measured_figures(struct arena *arena, const json_t *measured)
{
    const json_t *frame = json_object_get(measured, "frame");
    double runs = json_get_figure(measured, "runs");
    if (isnan(runs))
        return "";
    return arena_printf(arena, "Mean frame time %s, median %s, p99 %s, over %.0f run%s.",
                        words_ms(arena, json_get_figure(frame, "mean_ms")),
                        words_ms(arena, json_get_figure(frame, "median_ms")),
                        words_ms(arena, json_get_figure(frame, "p99_ms")), runs,
                        runs == 1 ? "" : "s");
}

static const char *error_message(const json_t *entry)
{
    const char *message = json_get_text(json_object_get(entry, "error"), "message");
    return message ? message : "";
}

const char *words_cause(struct arena *arena, const json_t *entry)
{
    const json_t *result = result_of(entry);
    if (job_entry_state(entry) == JOB_BROKEN) {
        const char *message = error_message(entry);
        return text_printable(arena, arena_copy(arena, message, strcspn(message, "\n")));
    }
    if (!result)
        return measured_figures(arena, json_object_get(entry, "measured"));

    const char *reason = text_printable(arena, json_get_text(result, "reason"));
    const json_t *block = json_array_get(json_object_get(result, "blocks"), 0);
    double added_ms = json_get_figure(block, "change_ms");
    bool blamed = added_ms > 0 && !text_equal(json_get_text(block, "status"), "unclear");
    if (verdict_of(result) != VERDICT_REGRESSION || !blamed)
        return reason;
    return arena_printf(arena, "%s %s added %s a frame.", reason, words_block(arena, block),
                        words_ms(arena, added_ms));
}

const char **words_error_details(struct arena *arena, const json_t *entry, size_t *count)
{
    const char **lines = NULL;
    *count = 0;
    for (const char *at = error_message(entry); (at = strchr(at, '\n'));) {
        at += 1 + strspn(at + 1, " ");
        const char *line = text_printable(arena, arena_copy(arena, at, strcspn(at, "\n")));
        *arena_push(arena, lines, *count) = line;
    }
    return lines;
}

const char *words_link(const json_t *entry)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789-._~:/?#&=%+,[]";
    const char *link = json_get_text(entry, "link");
    if (!link || strlen(link) > MAX_LINK_BYTES || link[strspn(link, allowed)])
        return NULL;
    return text_starts_with(link, "https://") || text_starts_with(link, "http://") ? link : NULL;
}
