#include "runner/ci/task.h"

#include "runner/ci/noise.h"
#include "runner/cli/html.h"
#include "runner/config/training.h"
#include "runner/config/workload.h"
#include "runner/os/system.h"

#include <math.h>

/* What a prebuilt base is filed under when nobody knows its revision. */
#define UNKNOWN_REVISION "unknown"

/* The least that ab_compare can be given: zero would ask for its default. */
#define NO_TIME_S 1e-3

static bool run_solo(struct task *task, struct error *err)
{
    size_t wanted = task->benchmark->runs;
    while (task->solo_count < wanted) {
        console_progress("%s · run %zu of %zu", task->benchmark->name, task->solo_count + 1,
                         wanted);
        struct run run;
        if (!measure_once(task->arena, task->head.workloads, &run, err))
            return false;
        *arena_push(task->arena, task->solo, task->solo_count) = run;
    }
    return true;
}

static struct comparison_input input_solo(const struct task *task,
                                          const struct ci_baseline *baseline)
{
    return (struct comparison_input){
        .benchmark = baseline->entry.benchmark,
        .variant = baseline->entry.variant,
        .base = { .commit = baseline->side.commit },
        .head = { .runs = task->solo,
                  .run_count = task->solo_count,
                  .commit = task->head.commit,
                  .benchmark_version = task->head.benchmark_version },
        .schedule = SCHEDULE_STORED,
        .policy = baseline->policy,
        .caveats = baseline->caveats,
    };
}

static struct job_upload upload_of(const struct ci *ci, enum submission_kind kind,
                                   struct comparison_input input)
{
    bool paired = kind == SUBMISSION_PAIRED;
    if (paired && !input.base.commit)
        input.base.commit = UNKNOWN_REVISION;
    return (struct job_upload){
        .kind = kind,
        .branch = ci->revisions.branch,
        .pull_request = ci->revisions.pull_request,
        .base_branch = ci->revisions.base_branch,
        .ancestry = ci->ancestry,
        .ancestry_count = paired ? 0 : ci->ancestry_count,
        .input = input,
    };
}

/* `input` is NULL if the collector compared the sides, and `stored` if it has no record of that. */
static void add_result(struct ci *ci, const struct ci_baseline *baseline,
                       const struct comparison *comparison, const struct comparison_input *input,
                       const json_t *stored)
{
    if (input)
        cli_html_keep(ci->cli, ci->job.entry_count, comparison, input);
    else
        cli_html_fetch(ci->cli, ci->job.entry_count, &ci->collector, stored);

    struct job_entry entry = baseline->entry;
    entry.comparison = comparison;
    entry.link = stored ? collector_comparison_link(&ci->collector, stored) : NULL;
    job_add(ci->cli->arena, &ci->job, &entry, NULL);
}

void task_set_time(const struct task *task, double max_time_s, struct ab_request *request)
{
    const struct ci *ci = task->ci;
    bool is_limited = ci->options.max_time_s > 0 || ci->gate.max_time_is_given;
    request->schedule = ci->gate.schedule;
    request->max_time_s = fmax(max_time_s, NO_TIME_S);
    request->limit_s = is_limited ? fmax(ci->time_left_s, NO_TIME_S) : 0;
    request->progress = console_progress;
}

bool task_build_revision(struct task *task, const char *revision, struct built *built,
                         struct ab_side *side, struct error *err)
{
    struct ci *ci = task->ci;
    struct config own;
    const struct config_variant *variant;
    *built = (struct built){ 0 };
    cli_lock_release(&ci->lock);
    if (!origin_variant(task->arena, &ci->origin, revision, &ci->gate, task->variant->name, &own,
                        &variant, err))
        return false;
    const struct config_variant fresh = training_afresh(task->arena, *variant);
    if (task->retrains && variant->with & WITH_PGO)
        variant = &fresh;
    if (!origin_build(task->arena, &ci->origin, revision, variant, built, err) ||
        !config_workloads(task->arena, task->benchmark, variant, built->folder, ci->origin.folder,
                          &ci->machine, side, err))
        return false;
    side->commit = revision;
    side->built = built->period;
    side->benchmark_version = config_version_in(&own, task->benchmark);
    return true;
}

static struct former_names former_names_of(const struct task *task)
{
    return (struct former_names){ task->benchmark->renamed_from, task->variant->renamed_from };
}

bool task_ask_history(const struct task *task, struct reference_reply *reply, struct error *err)
{
    struct ci *ci = task->ci;
    const struct submit_request request = {
        .benchmark = task->benchmark->name,
        .variant = task->variant->name,
        .machine = ci->machine.name,
        .commit = ci->revisions.commit,
        .branch = ci->revisions.branch,
        .ancestry = ci->ancestry,
        .ancestry_count = ci->ancestry_count,
        .extras.former = former_names_of(task),
    };
    return ci_ask_history(ci, &request, reply, err);
}

bool task_record(struct task *task, const struct job_entry *entry, const char *pinned,
                 struct error *err)
{
    const struct ci_baseline no_baseline = { .entry = *entry, .policy = task->benchmark->policy };
    struct summary summary;
    if (!run_solo(task, err) || !policy_summarise(task->arena, &no_baseline.policy, task->solo,
                                                  task->solo_count, &summary, err))
        return false;

    /* Carry on if the collector is down, but fail if it rejects the upload, since that will not
     * mend itself. */
    struct job_upload upload =
        upload_of(task->ci, SUBMISSION_HISTORY, input_solo(task, &no_baseline));
    upload.pinned = pinned;
    upload.extras =
        (struct history_extras){ former_names_of(task), task->ci->details,
                                 task->ci->revisions.on_main_branch, task_adjust(task) };
    if (interrupt_pending())
        return fail(err, ERR_MEASUREMENT, "interrupted");
    json_t *submission = ci_send(task->ci, &upload, err);
    if (!submission && err->kind != ERR_UNAVAILABLE)
        return false;
    json_decref(submission);

    struct job_entry measured = *entry;
    measured.measured = summary.frame;
    measured.measured_runs = task->solo_count;
    if (upload.extras.adjustment) {
        const struct adjustment *adjustment = upload.extras.adjustment;
        measured.from_reference =
            (struct change_from){ adjustment->reference.base, adjustment->reference.percent };
        measured.step = (struct change_from){ adjustment->step.base, adjustment->step.percent };
    }
    job_add(task->ci->cli->arena, &task->ci->job, &measured, NULL);
    return true;
}

bool task_check(struct task *task, const struct ci_baseline *baseline, const char **unfit,
                struct error *err)
{
    if (!run_solo(task, err))
        return false;
    struct job_upload upload =
        upload_of(task->ci, SUBMISSION_PULL_REQUEST, input_solo(task, baseline));
    json_t *stored = ci_send(task->ci, &upload, err);
    if (!stored)
        return fail_within(err, "the stored baseline cannot be had");
    const struct comparison *result =
        comparison_from_json(task->arena, json_object_get(stored, "result"));
    bool can_run_base = task->ci->origin.git || task->ci->origin.fetch;
    if (can_run_base && !result->compared)
        *unfit = result->decision.reason;
    else
        add_result(task->ci, baseline, result, NULL, stored);
    json_decref(stored);
    return true;
}

bool task_measure_head_only(struct task *task, const struct ci_baseline *baseline,
                            struct error *err)
{
    if (!run_solo(task, err))
        return false;
    struct comparison_input input = input_solo(task, baseline);
    input.schedule = SCHEDULE_UNPAIRED;
    input.policy.report_only = true;
    struct comparison comparison;
    if (!comparison_make(task->arena, &input, &comparison, err))
        return false;
    add_result(task->ci, baseline, &comparison, &input, NULL);
    return true;
}

static bool limits_time(const struct policy *policy)
{
    for (size_t i = 0; i < policy->rule_count; i++)
        if (rule_needs_solo_runs(&policy->rules[i]))
            return true;
    return false;
}

/* The failure may be head's, so the base has to show it again, alone. */
static bool lacks_probe(struct task *task, const struct ci_baseline *baseline,
                        const struct error *failure)
{
    struct run run;
    struct error why;
    return baseline->entry.against == AGAINST_BASE && failure->kind == ERR_NO_FRAMES &&
           !measure_once(task->arena, baseline->side.workloads, &run, &why) &&
           why.kind == ERR_NO_FRAMES;
}

bool task_compare(struct task *task, const struct ci_baseline *baseline, double max_time_s,
                  struct error *err)
{
    struct ci *ci = task->ci;
    double started = clock_seconds();
    bool budgets = limits_time(&baseline->policy) && ci->gate.schedule != AB_INTERLEAVED;
    if (budgets && !run_solo(task, err))
        return false;

    double spent_s = clock_seconds() - started;
    struct ab_request request = {
        .benchmark = baseline->entry.benchmark,
        .variant = baseline->entry.variant,
        .base = baseline->side,
        .head = task->head,
        .policy = baseline->policy,
        .caveats = baseline->caveats,
        .solo = task->solo,
        .solo_count = budgets ? task->solo_count : 0,
        .noise = task_recall_noise(task),
        .min_pairs = ci->gate.min_pairs,
        .explain = (enum ab_explain)(ci->options.explain == EXPLAIN_OF_FILE ? ci->gate.explain
                                                                            : ci->options.explain),
    };
    task_set_time(task, max_time_s - spent_s, &request);
    if (request.limit_s > 0)
        request.limit_s = fmax(request.limit_s - spent_s, NO_TIME_S);
    struct ab_outcome outcome;
    if (!ab_compare(task->arena, &request, &outcome, err)) {
        if (!lacks_probe(task, baseline, err))
            return false;
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_FIRST_PULL_REQUEST,
                    "The base records no frames in %s, so head was only measured. The gate starts "
                    "once this is merged.",
                    request.benchmark);
        return task_measure_head_only(task, baseline, err);
    }

    ci->time_left_s += outcome.sampling_s; /* or it could cost a later benchmark its verdict */
    task_learn_noise(task, &outcome);
    struct error why;
    struct job_upload upload = upload_of(ci, SUBMISSION_PAIRED, outcome.input);
    upload.judgement = json_pack("{s:o}", "result", comparison_to_json(&outcome.comparison));
    json_t *stored = ci_send(ci, &upload, &why);
    json_decref(upload.judgement);
    add_result(ci, baseline, &outcome.comparison, &outcome.input, stored);
    json_decref(stored);
    return true;
}
