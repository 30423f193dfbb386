#include "core/report/job.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>

#define MAX_VALUES 4000000

static const char *const against_names[] = {
    [AGAINST_BASE] = "base",
    [AGAINST_STORED] = "stored",
    [AGAINST_PIN] = "pin",
};

json_t *job_new(const struct job_facts *facts)
{
    json_t *job = json_object();
    json_object_set_new(job, "job_format", json_integer(JOB_FORMAT));
    json_object_set_new(job, "name", json_text(facts->name));
    json_object_set_new(job, "verdict", json_null());
    json_object_set_new(job, "strict", json_boolean(facts->strict));
    json_object_set_new(job, "commit", json_text(facts->commit));
    json_object_set_new(job, "branch", json_text(facts->branch));
    json_object_set_new(job, "pull_request", json_text(facts->pull_request));
    json_object_set_new(job, "head_commit", json_text(facts->head_commit));
    json_object_set_new(job, "base_commit", json_text(facts->base_commit));
    json_object_set_new(job, "caveats", json_array());
    json_object_set_new(job, "benchmarks", json_array());
    return job;
}

static void worsen_verdict(json_t *job, enum verdict verdict)
{
    if (!json_get_text(job, "verdict") || verdict > verdict_of(job))
        json_object_set_new(job, "verdict", json_string(verdict_names[verdict]));
}

static json_t *measured_to_json(const struct job_entry *entry)
{
    return json_pack("{s:o, s:o}", "runs", json_count(entry->run_count), "frame",
                     frame_figures_to_json(entry->measured));
}

void job_add(json_t *job, const struct job_entry *entry)
{
    json_t *object = json_object();
    json_object_set_new(object, "benchmark", json_text(entry->benchmark));
    json_object_set_new(object, "variant", json_text(entry->variant));
    json_object_set_new(object, "against", json_text(against_names[entry->against]));
    json_object_set_new(object, "reference", json_text(entry->reference));
    json_object_set_new(object, "reproduce", json_text(entry->reproduce));
    json_object_set_new(object, "link", json_text(entry->link));

    if (entry->error) {
        json_t *failure = json_from_error(entry->error);
        json_object_update(object, failure);
        json_object_update_missing(job, failure);
        json_decref(failure);
        worsen_verdict(job, VERDICT_INCONCLUSIVE);
    } else if (entry->result) {
        json_object_set(object, "result", entry->result);
        worsen_verdict(job, verdict_of(entry->result));
    } else if (entry->measured) {
        json_object_set_new(object, "measured", measured_to_json(entry));
    }
    json_array_append_new(json_object_get(job, "benchmarks"), object);
}

void job_add_caveat(json_t *job, const char *code, const char *message)
{
    json_t *caveats = json_object_get(job, "caveats");
    json_t *caveat =
        json_pack("{s:o, s:o}", "code", json_text(code), "message", json_text(message));
    bool said = false;
    for (size_t i = 0; i < json_array_size(caveats); i++)
        said = said || json_equal(json_array_get(caveats, i), caveat);
    if (!said)
        json_array_append(caveats, caveat);
    json_decref(caveat);
}

enum job_state job_entry_state(const json_t *entry)
{
    const json_t *result = json_object_get(entry, "result");
    if (json_is_object(json_object_get(entry, "error")))
        return JOB_BROKEN;
    if (!json_is_object(result))
        return json_is_object(json_object_get(entry, "measured")) ? JOB_PASSED : JOB_UNDECIDED;

    enum verdict verdict = verdict_enforced(result);
    if (verdict == VERDICT_REGRESSION)
        return JOB_REGRESSED;
    return verdict_is_undecided(verdict) ? JOB_UNDECIDED : JOB_PASSED;
}

enum job_state job_state(const json_t *job)
{
    const json_t *entries = json_object_get(job, "benchmarks");
    enum job_state worst = json_array_size(entries) ? JOB_PASSED : JOB_UNDECIDED;
    for (size_t i = 0; i < json_array_size(entries); i++)
        worst = MAX(worst, job_entry_state(json_array_get(entries, i)));
    return worst;
}

bool job_fails_on(const json_t *job, enum job_state state)
{
    if (state == JOB_UNDECIDED)
        return json_is_true(json_object_get(job, "strict"));
    return state != JOB_PASSED;
}

struct ranked {
    const json_t *entry;
    int urgency;
    double change_pct;
    size_t position;
};

static struct ranked rank(const json_t *entry, size_t position)
{
    static const int urgency[] = { [JOB_UNDECIDED] = 1, [JOB_BROKEN] = 2, [JOB_REGRESSED] = 3 };
    const json_t *frame = json_object_get(json_object_get(entry, "result"), "frame");
    double change_pct = json_get_figure(frame, "change_pct");
    return (struct ranked){ entry, urgency[job_entry_state(entry)],
                            isnan(change_pct) ? -INFINITY : change_pct, position };
}

static int worst_first(const void *first, const void *second)
{
    const struct ranked *a = first;
    const struct ranked *b = second;
    if (a->urgency != b->urgency)
        return b->urgency - a->urgency;
    if (a->change_pct != b->change_pct)
        return a->change_pct > b->change_pct ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

const json_t **job_entries(struct arena *arena, const json_t *job, size_t *count)
{
    const json_t *entries = json_object_get(job, "benchmarks");
    *count = json_array_size(entries);
    struct ranked *ranked = arena_array(arena, struct ranked, *count);
    for (size_t i = 0; i < *count; i++)
        ranked[i] = rank(json_array_get(entries, i), i);
    qsort(ranked, *count, sizeof *ranked, worst_first);

    const json_t **sorted = arena_array(arena, const json_t *, *count);
    for (size_t i = 0; i < *count; i++)
        sorted[i] = ranked[i].entry;
    return sorted;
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
    if (json_array_size(entries) > JOB_MAX_ENTRIES)
        return fail(err, ERR_LIMIT, "the job has more than %d benchmarks", JOB_MAX_ENTRIES);
    return true;
}

json_t *job_parse(struct bytes text, struct error *err)
{
    json_t *job = json_parse(text, MAX_VALUES, err);
    if (job && !check_job(job, err)) {
        json_decref(job);
        return NULL;
    }
    return job;
}
