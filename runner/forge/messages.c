/* Commands that CI systems read from a job's log. */
#include "runner/forge/systems.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/job.h"
#include "core/report/markup.h"
#include "core/report/words.h"
#include "runner/forge/publish.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

#define MAX_ANNOTATIONS 10 /* of each level; GitHub drops the rest */
#define MAX_TITLE_LENGTH 200
#define MAX_FILE_BYTES 1000
#define MAX_CAUSE_LENGTH 800
#define MAX_COMMAND_LENGTH 1500 /* with the cause and a link, under both systems' 4,000 or so */
#define IDENTITY_BYTES 16       /* in hex and with a prefix, under TeamCity's 60 characters */

static const char *description_of(struct arena *arena, const struct job_entry *entry)
{
    struct buffer out = { 0 };
    const char *reproduce = text_printable(arena, entry->reproduce);
    const char *cause =
        arena_printf(arena, "%s: %s", words_entry_verdict(arena, entry), words_cause(arena, entry));
    buffer_puts(&out, text_head(arena, cause, MAX_CAUSE_LENGTH));
    if (*reproduce && strlen(reproduce) <= MAX_COMMAND_LENGTH)
        buffer_printf(&out, "\nreproduce: %s", reproduce);
    if (words_link(entry))
        buffer_printf(&out, "\ndashboard: %s", words_link(entry));
    return buffer_finish(&out, arena);
}

static const char *title_of(struct arena *arena, const struct job_entry *entry)
{
    return arena_printf(arena, "framegate: %s",
                        text_head(arena, words_entry_name(arena, entry), MAX_TITLE_LENGTH));
}

/* As properties of an annotation, each followed by a comma. */
static const char *location_of(struct arena *arena, const struct job_entry *entry)
{
    const struct source_line *suspect = job_entry_suspect(entry);
    if (!suspect || strlen(suspect->file) > MAX_FILE_BYTES)
        return "";
    return arena_printf(arena, "file=%s,line=%zu,",
                        markup_workflow_property(arena, text_printable(arena, suspect->file)),
                        suspect->line);
}

static void annotate(struct buffer *out, const struct job *job, bool failures)
{
    struct arena arena = { 0 };
    const char *level = failures ? "error" : "warning";
    size_t count = job->entry_count;
    size_t chosen = 0;
    const struct job_entry **entries = job_ranked(&arena, job);
    for (size_t i = 0; i < count; i++) {
        enum job_state state = job_entry_state(entries[i]);
        if (state != JOB_PASSED && job_fails_on(job, state) == failures)
            entries[chosen++] = entries[i];
    }

    size_t shown = chosen > MAX_ANNOTATIONS ? MAX_ANNOTATIONS - 1 : chosen;
    for (size_t i = 0; i < shown; i++)
        buffer_printf(out, "::%s %stitle=%s::%s\n", level, location_of(&arena, entries[i]),
                      markup_workflow_property(&arena, title_of(&arena, entries[i])),
                      markup_workflow_message(&arena, description_of(&arena, entries[i])));
    if (shown < chosen)
        buffer_printf(out, "::%s title=framegate::%zu more are in the job's summary\n", level,
                      chosen - shown);
    arena_free(&arena);
}

void github_annotations(struct buffer *out, const struct job *job)
{
    annotate(out, job, true);
    annotate(out, job, false);
}

static void put_statistic(struct arena *arena, struct buffer *out, const struct job_entry *entry,
                          const char *name, double value)
{
    if (fabs(value) < 1e12) /* TeamCity keeps 13 digits and 6 decimals */
        buffer_printf(out, "##teamcity[buildStatisticValue key='framegate.%s.%s' value='%.6f']\n",
                      markup_teamcity(arena, words_entry_name(arena, entry)), name, value);
}

static void put_statistics(struct arena *arena, struct buffer *out, const struct job_entry *entry)
{
    const struct comparison *comparison = entry->comparison;
    if (comparison)
        put_statistic(arena, out, entry, "change_pct", comparison->frame.percent.change);

    /* Lockstep's times are for ratios only, and TeamCity would chart them. */
    if (comparison ? comparison->schedule == SCHEDULE_LOCKSTEP : !entry->measured_runs)
        return;
    const struct frame_figures *frame = comparison ? &comparison->head.frame : &entry->measured;
    put_statistic(arena, out, entry, "mean_ms", frame->mean_ms);
    put_statistic(arena, out, entry, "median_ms", frame->median_ms);
    put_statistic(arena, out, entry, "p99_ms", frame->p99_ms);
}

/* The same from build to build, so that TeamCity can tell a new problem from a known one. */
static const char *identity_of(struct arena *arena, const struct job_entry *entry)
{
    const char *name = words_entry_name(arena, entry);
    uint8_t hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const uint8_t *)name, strlen(name));
    return text_hex(arena, hash, IDENTITY_BYTES);
}

json_t *gitlab_code_quality(const struct job *job)
{
    struct arena arena = { 0 };
    json_t *findings = json_array();
    for (const struct job_entry *entry = job->entries; entry < job->entries + job->entry_count;
         entry++) {
        const struct source_line *suspect = job_entry_suspect(entry);
        if (!suspect)
            continue;
        const char *text =
            arena_printf(&arena, "%s: %s", title_of(&arena, entry), words_cause(&arena, entry));
        json_array_append_new(
            findings,
            json_pack("{s:s, s:s, s:s, s:s, s:{s:s, s:{s:o}}}", "check_name", "framegate",
                      "description", text, "fingerprint", identity_of(&arena, entry), "severity",
                      job_fails_on(job, job_entry_state(entry)) ? "major" : "minor", "location",
                      "path", suspect->file, "lines", "begin", json_count(suspect->line)));
    }
    arena_free(&arena);
    return findings;
}

void teamcity_messages(struct buffer *out, const struct job *job)
{
    struct arena arena = { 0 };
    size_t count = job->entry_count;
    const struct job_entry **entries = job_ranked(&arena, job);
    for (size_t i = 0; i < count; i++) {
        enum job_state state = job_entry_state(entries[i]);
        const char *text =
            markup_teamcity(&arena, arena_printf(&arena, "%s: %s", title_of(&arena, entries[i]),
                                                 description_of(&arena, entries[i])));
        if (job_fails_on(job, state))
            buffer_printf(out,
                          "##teamcity[buildProblem description='%s' identity='framegate_%s']\n",
                          text, identity_of(&arena, entries[i]));
        else if (state == JOB_UNDECIDED)
            buffer_printf(out, "##teamcity[message text='%s' status='WARNING']\n", text);
        put_statistics(&arena, out, entries[i]);
    }
    arena_free(&arena);
}
