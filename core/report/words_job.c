#include "core/report/words.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/report/job.h"

#include <string.h>

#define FULL_HASH_DIGITS 40
#define SHORT_HASH_DIGITS 10
#define MAX_JOB_LENGTH 120
#define MAX_LINK_BYTES 1000

const char *words_revision(struct arena *arena, const char *revision)
{
    const char *text = text_printable(arena, revision);
    size_t digits = strspn(text, "0123456789abcdef");
    bool is_hash = digits >= FULL_HASH_DIGITS && !text[digits];
    return is_hash ? arena_copy(arena, text, SHORT_HASH_DIGITS) : text;
}

const char *words_job_title(struct arena *arena, const struct job *job)
{
    const char *name = text_printable(arena, job->name);
    return *name ? arena_printf(arena, "framegate (%s)", text_tail(arena, name, MAX_JOB_LENGTH))
                 : "framegate";
}

static void add_tally(struct buffer *out, size_t count, const char *what)
{
    if (count)
        buffer_printf(out, "%s%zu %s", out->size ? ", " : "", count, what);
}

const char *words_conclusion(struct arena *arena, const struct job *job)
{
    size_t states[JOB_BROKEN + 1] = { 0 };
    size_t measured = 0;
    size_t excused = 0;
    size_t skipped = 0;
    for (size_t i = 0; i < job->entry_count; i++) {
        const struct job_entry *entry = &job->entries[i];
        enum job_state state = job_entry_state(entry);
        if (entry->skipped)
            skipped++;
        else if (state == JOB_PASSED && !entry->comparison)
            measured++;
        else if (state == JOB_PASSED && entry->comparison->decision.verdict > VERDICT_PASS)
            excused++;
        else
            states[state]++;
    }

    struct buffer out = { 0 };
    add_tally(&out, states[JOB_REGRESSED], "regressed");
    add_tally(&out, states[JOB_BROKEN], "could not be measured");
    add_tally(&out, states[JOB_UNDECIDED] + states[JOB_WITHHELD], "undecided");
    add_tally(&out, excused, "only reported");
    add_tally(&out, states[JOB_PASSED], "passed");
    add_tally(&out, measured, "measured");
    add_tally(&out, skipped, "skipped");
    if (out.size == 0)
        buffer_puts(&out, "nothing was measured");
    if (job->plan.shard)
        buffer_printf(&out, " in shard %zu of %zu", job->plan.shard, job->plan.shard_count);
    return buffer_finish(&out, arena);
}

const char *words_entry_name(struct arena *arena, const struct job_entry *entry)
{
    const char *subject = words_subject(arena, entry->benchmark, entry->variant);
    if (!*subject)
        subject = "comparison";
    if (entry->against != AGAINST_PIN)
        return subject;
    const char *pin = words_revision(arena, entry->revision);
    return arena_printf(arena, "%s against %s", subject, *pin ? pin : "its pin");
}

const char *words_entry_verdict(struct arena *arena, const struct job_entry *entry)
{
    if (entry->error.message)
        return "error";
    if (entry->skipped)
        return "skipped";
    if (!entry->comparison)
        return entry->measured_runs ? "measured" : "no result";

    const struct decision *decision = &entry->comparison->decision;
    const char *verdict = words_verdict(decision->verdict);
    if (decision->report_only)
        return arena_printf(arena, "%s (report only)", verdict);
    return decision->accepted.reason ? arena_printf(arena, "%s (accepted)", verdict) : verdict;
}

const char *words_against(struct arena *arena, const struct job_entry *entry)
{
    static const char *const kinds[] = {
        [AGAINST_BASE] = "the base",
        [AGAINST_STORED] = "the stored baseline",
        [AGAINST_PIN] = "the pinned release",
    };
    const char *revision = words_revision(arena, entry->revision);
    const char *kind = kinds[entry->against];
    return kind && *revision ? arena_printf(arena, "%s, %s", kind, revision) : NULL;
}

static const char *change_sentence(struct arena *arena, const char *label,
                                   struct change_from change)
{
    return change.commit ? arena_printf(arena, " %s %s: %+.1f%% [%+.1f, %+.1f].", label,
                                        words_revision(arena, change.commit), change.percent.change,
                                        change.percent.low, change.percent.high)
                         : "";
}

static const char *measured_figures(struct arena *arena, const struct job_entry *entry)
{
    const struct frame_figures *frame = &entry->measured;
    return arena_printf(arena, "Mean frame time %s, median %s, p99 %s, over %zu run%s.%s%s",
                        words_ms(arena, frame->mean_ms), words_ms(arena, frame->median_ms),
                        words_ms(arena, frame->p99_ms), entry->measured_runs,
                        text_plural(entry->measured_runs),
                        change_sentence(arena, "From the reference", entry->from_reference),
                        change_sentence(arena, "A step, confirmed against", entry->step));
}

const char *words_cause(struct arena *arena, const struct job_entry *entry)
{
    const struct comparison *comparison = entry->comparison;
    const char *error = entry->error.message;
    if (error)
        return text_printable(arena, arena_copy(arena, error, strcspn(error, "\n")));
    if (entry->skipped)
        return "The change touches none of its paths.";
    if (!comparison)
        return entry->measured_runs ? measured_figures(arena, entry) : "";
    return words_reason(arena, &comparison->decision);
}

const char **words_error_details(struct arena *arena, const struct job_entry *entry, size_t *count)
{
    const char **lines = NULL;
    *count = 0;
    for (const char *at = entry->error.message; at && (at = strchr(at, '\n'));) {
        at += 1 + strspn(at + 1, " ");
        const char *line = text_printable(arena, arena_copy(arena, at, strcspn(at, "\n")));
        *arena_push(arena, lines, *count) = line;
    }
    return lines;
}

const char *words_link(const struct job_entry *entry)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789-._~:/?#&=%+,[]";
    const char *link = entry->link;
    if (!link || strlen(link) > MAX_LINK_BYTES || link[strspn(link, allowed)])
        return NULL;
    return text_starts_with(link, "https://") || text_starts_with(link, "http://") ? link : NULL;
}
