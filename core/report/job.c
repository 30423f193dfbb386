#include "core/report/job.h"

#include "core/base/json.h"

#include <math.h>
#include <stdlib.h>

#define JOB_FORMAT 1
#define MAX_VALUES 4000000

static const char *const against_names[] = { NULL, "base", "stored", "pin" };

enum job_state job_state_of(enum verdict verdict)
{
    if (verdict == VERDICT_REGRESSION)
        return JOB_REGRESSED;
    return verdict_is_undecided(verdict) ? JOB_UNDECIDED : JOB_PASSED;
}

enum job_state job_entry_state(const struct job_entry *entry)
{
    if (entry->error.message)
        return JOB_BROKEN;
    if (!entry->comparison)
        return entry->measured_runs || entry->skipped ? JOB_PASSED : JOB_UNDECIDED;
    const struct decision *decision = &entry->comparison->decision;
    enum job_state state = job_state_of(decision_enforced(decision));
    return state == JOB_UNDECIDED && decision->withheld ? JOB_WITHHELD : state;
}

enum job_state job_state(const struct job *job)
{
    enum job_state worst = job->entry_count || job->plan.shard ? JOB_PASSED : JOB_UNDECIDED;
    for (size_t i = 0; i < job->entry_count; i++)
        worst = MAX(worst, job_entry_state(&job->entries[i]));
    return worst;
}

bool job_fails_on(const struct job *job, enum job_state state)
{
    return state == JOB_UNDECIDED ? job->strict : state != JOB_PASSED;
}

static double change_pct(const struct job_entry *entry)
{
    return entry->comparison ? fmax(entry->comparison->frame.percent.change, -INFINITY) : -INFINITY;
}

static int worst_first(const void *first, const void *second)
{
    static const int urgency[] = {
        [JOB_UNDECIDED] = 1, [JOB_WITHHELD] = 2, [JOB_BROKEN] = 3, [JOB_REGRESSED] = 4
    };
    const struct job_entry *a = *(const struct job_entry *const *)first;
    const struct job_entry *b = *(const struct job_entry *const *)second;
    if (job_entry_state(a) != job_entry_state(b))
        return urgency[job_entry_state(b)] - urgency[job_entry_state(a)];
    if (change_pct(a) != change_pct(b))
        return change_pct(a) > change_pct(b) ? -1 : 1;
    return a < b ? -1 : 1;
}

const struct job_entry **job_ranked(struct arena *arena, const struct job *job)
{
    const struct job_entry **ranked =
        arena_array(arena, const struct job_entry *, job->entry_count);
    for (size_t i = 0; i < job->entry_count; i++)
        ranked[i] = &job->entries[i];
    qsort((void *)ranked, job->entry_count, sizeof *ranked, worst_first);
    return ranked;
}

/* Whether the entry has that member. A document has only the one that applies. */
static bool has_outcome(struct codec codec, const char *name, bool present)
{
    return codec.arena ? json_is_object(json_object_get(codec.json, name)) : present;
}

static void error_field(struct codec codec, struct note *error)
{
    struct codec object = codec_object(codec, "error");
    codec_text(object, "code", &error->code);
    codec_text(object, "message", &error->message);
    if (codec.arena && !error->message)
        error->message = "";
}

static void change_fields(struct codec codec, const char *name, struct change_from *change)
{
    bool present = change->commit;
    struct codec object = codec_optional(codec, name, &present);
    codec_text(object, "commit", &change->commit);
    interval_fields(object, &change->percent);
}

static void entry_fields(struct codec codec, struct job_entry *entry)
{
    codec_text(codec, "benchmark", &entry->benchmark);
    codec_text(codec, "variant", &entry->variant);
    CODEC_ENUM(codec, "against", &entry->against, against_names, AGAINST_NOTHING);
    codec_text(codec, "reference", &entry->revision);
    codec_text(codec, "reproduce", &entry->reproduce);
    codec_text(codec, "link", &entry->link);
    if (codec.arena || entry->owners.count)
        codec_words(codec, "owners", &entry->owners);

    if (has_outcome(codec, "error", entry->error.message)) {
        error_field(codec, &entry->error);
    } else if (has_outcome(codec, "result", entry->comparison)) {
        if (codec.arena)
            entry->comparison =
                comparison_from_json(codec.arena, json_object_get(codec.json, "result"));
        else
            json_object_set_new(codec.json, "result", comparison_to_json(entry->comparison));
    } else if (has_outcome(codec, "measured", entry->measured_runs)) {
        struct codec measured = codec_object(codec, "measured");
        codec_count(measured, "runs", &entry->measured_runs);
        frame_figures_fields(codec_object(measured, "frame"), &entry->measured);
        change_fields(measured, "reference", &entry->from_reference);
        change_fields(measured, "step", &entry->step);
    } else if (codec.arena || entry->skipped) {
        codec_flag(codec, "skipped", &entry->skipped);
    }
}

void job_add(struct arena *arena, struct job *job, const struct job_entry *entry,
             const struct error *error)
{
    struct job_entry borrowed = *entry;
    if (error)
        borrowed.error = (struct note){ error_code(error->kind), error->message };
    struct codec writer = codec_writer();
    entry_fields(writer, &borrowed);
    entry_fields(codec_reader(arena, writer.json),
                 arena_push(arena, job->entries, job->entry_count));
    json_decref(writer.json);
}

/* The name of the worst verdict; NULL if nothing was compared. */
static const char *worst_verdict(const struct job *job)
{
    int worst = -1;
    for (size_t i = 0; i < job->entry_count; i++) {
        if (job->entries[i].error.message)
            worst = MAX(worst, VERDICT_INCONCLUSIVE);
        else if (job->entries[i].comparison)
            worst = MAX(worst, (int)job->entries[i].comparison->decision.verdict);
    }
    return worst < 0 ? NULL : verdict_names[worst];
}

static void plan_fields(struct codec codec, struct job_plan *plan)
{
    codec_count(codec, "number", &plan->shard);
    codec_count(codec, "count", &plan->shard_count);
    struct codec list = CODEC_LIST(codec, "plan", plan->tasks, plan->task_count);
    for (size_t i = 0; i < plan->task_count; i++) {
        struct codec task = codec_item(list, i);
        codec_text(task, "benchmark", &plan->tasks[i].benchmark);
        codec_text(task, "variant", &plan->tasks[i].variant);
        codec_flag(task, "pinned", &plan->tasks[i].pinned);
        codec_count(task, "shard", &plan->tasks[i].shard);
    }
}

static void job_fields(struct codec codec, struct job *job)
{
    codec_count(codec, "job_format", &(size_t){ JOB_FORMAT });
    codec_text(codec, "name", &job->name);
    codec_text(codec, "verdict", &(const char *){ worst_verdict(job) });
    codec_flag(codec, "strict", &job->strict);
    codec_text(codec, "commit", &job->commit);
    codec_text(codec, "branch", &job->branch);
    codec_text(codec, "pull_request", &job->pull_request);
    codec_text(codec, "head_commit", &job->head_commit);
    codec_text(codec, "base_commit", &job->base_commit);
    if (has_outcome(codec, "shard", job->plan.shard))
        plan_fields(codec_object(codec, "shard"), &job->plan);
    caveats_field(codec, &job->caveats);
    struct codec list = CODEC_LIST(codec, "benchmarks", job->entries, job->entry_count);
    for (size_t i = 0; i < job->entry_count; i++)
        entry_fields(codec_item(list, i), &job->entries[i]);
}

json_t *job_to_json(const struct job *job)
{
    struct codec writer = codec_writer();
    job_fields(writer, (struct job *)job);
    for (size_t i = 0; i < job->entry_count; i++) {
        if (job->entries[i].error.message) {
            error_field(writer, &job->entries[i].error);
            break;
        }
    }
    return writer.json;
}

static bool check_job(const json_t *job, struct error *err)
{
    double format = json_get_figure(job, "job_format");
    const json_t *entries = json_object_get(job, "benchmarks");
    if (format > JOB_FORMAT)
        return fail(err, ERR_INPUT, "a later framegate wrote this job (format %g); upgrade",
                    format);
    if (format != JOB_FORMAT || !json_is_array(entries))
        return fail(err, ERR_INPUT, "not a job: expected what `framegate ci --json` prints");
    const json_t *plan = json_object_get(json_object_get(job, "shard"), "plan");
    if (MAX(json_array_size(entries), json_array_size(plan)) > JOB_MAX_ENTRIES)
        return fail(err, ERR_LIMIT, "the job has more than %d benchmarks", JOB_MAX_ENTRIES);
    return true;
}

bool job_parse(struct arena *arena, struct bytes text, struct job *job, struct error *err)
{
    json_t *document = json_parse(text, MAX_VALUES, err);
    bool ok = document && check_job(document, err);
    *job = (struct job){ 0 };
    if (ok)
        job_fields(codec_reader(arena, document), job);
    json_decref(document);
    return ok;
}

const struct source_line *job_entry_suspect(const struct job_entry *entry)
{
    const struct source_line *line =
        entry->comparison ? &entry->comparison->decision.suspect : NULL;
    return line && line->line && line->file && line->file[0] != '/' ? line : NULL;
}
