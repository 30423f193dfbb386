#include "runner/ci/task.h"

#include "runner/cli/html.h"
#include "runner/os/system.h"

#include <math.h>
#include <string.h>

/* What a prebuilt base is filed under when nobody knows its revision. */
#define UNKNOWN_REVISION "unknown"

/* The least that ab_compare can be given: zero would ask for its default. */
#define NO_TIME_S 1e-3

static bool run_alone(struct task *task, struct error *err)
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

static struct contest contest_alone(const struct task *task, const struct rival *rival)
{
    return (struct contest){
        .benchmark = rival->entry.benchmark,
        .variant = rival->entry.variant,
        .base = { .commit = rival->side.commit },
        .head = { .runs = task->solo,
                  .run_count = task->solo_count,
                  .commit = task->head.commit,
                  .benchmark_version = task->head.benchmark_version },
        .schedule = SCHEDULE_STORED,
        .policy = rival->policy,
        .caveats = rival->caveats,
        .caveat_count = rival->caveat_count,
    };
}

static struct parcel wrap(const struct ci *ci, enum submission_kind kind, struct contest contest)
{
    bool paired = kind == SUBMISSION_PAIRED;
    if (paired && !contest.base.commit)
        contest.base.commit = UNKNOWN_REVISION;
    return (struct parcel){
        .kind = kind,
        .branch = ci->situation.branch,
        .pull_request = ci->situation.pull_request,
        .base_branch = ci->situation.base_branch,
        .ancestry = ci->ancestry,
        .ancestry_count = paired ? 0 : ci->ancestry_count,
        .contest = contest,
    };
}

/* `contest` is NULL if the collector judged it, and `comparison` if that has no record of it. */
static void add_result(struct ci *ci, const struct rival *rival, json_t *result,
                       const struct contest *contest, const json_t *comparison)
{
    size_t place = json_array_size(json_object_get(ci->job, "benchmarks"));
    if (contest)
        cli_html_keep(ci->cli, place, result, contest);
    else
        cli_html_fetch(ci->cli, place, &ci->collector, comparison);

    struct job_entry entry = rival->entry;
    entry.result = result;
    entry.link = comparison ? collector_comparison_link(&ci->collector, comparison) : NULL;
    job_add(ci->job, &entry);
}

bool task_record(struct task *task, const struct job_entry *entry, const char *pinned,
                 struct error *err)
{
    const struct rival nobody = { .entry = *entry, .policy = task->benchmark->policy };
    struct summary summary;
    if (!run_alone(task, err) || !summary_make(task->arena, task->solo, task->solo_count,
                                               nobody.policy.warmup, &summary, err))
        return false;

    /* An outage passes. A refusal would go on, unseen, until the history is of no use. */
    struct parcel parcel = wrap(task->ci, SUBMISSION_HISTORY, contest_alone(task, &nobody));
    parcel.pinned = pinned;
    json_t *submission = ci_send(task->ci, &parcel, err);
    if (!submission && err->kind != ERR_UNAVAILABLE)
        return false;
    json_decref(submission);

    struct job_entry measured = *entry;
    measured.measured = &summary.frame;
    measured.run_count = task->solo_count;
    job_add(task->ci->job, &measured);
    return true;
}

bool task_check(struct task *task, const struct rival *rival, struct error *err)
{
    if (!run_alone(task, err))
        return false;
    struct parcel parcel = wrap(task->ci, SUBMISSION_PULL_REQUEST, contest_alone(task, rival));
    json_t *comparison = ci_send(task->ci, &parcel, err);
    if (!comparison)
        return fail_within(err, "the stored baseline cannot be had");
    add_result(task->ci, rival, json_object_get(comparison, "result"), NULL, comparison);
    json_decref(comparison);
    return true;
}

bool task_introduce(struct task *task, const struct rival *rival, struct error *err)
{
    if (!run_alone(task, err))
        return false;
    struct contest contest = contest_alone(task, rival);
    contest.schedule = SCHEDULE_UNPAIRED;
    contest.policy.report_only = true;
    json_t *result = verdict_judge(&contest, err);
    if (!result)
        return false;
    if (verdict_of(result) == VERDICT_NO_BASELINE) /* the engine would speak of stored history */
        json_object_set_new(result, "reason", json_string("The base cannot be measured yet."));
    add_result(task->ci, rival, result, &contest, NULL);
    json_decref(result);
    return true;
}

static bool limits_time(const struct policy *policy)
{
    for (const struct rule *rule = policy->rules; rule < policy->rules + policy->rule_count; rule++)
        if ((rule->kind == RULE_FRAME || rule->kind == RULE_BLOCK) && !isnan(rule->max))
            return true;
    return false;
}

/* The failure may be head's, whose output it quotes. So the base has to show it again, alone. */
static bool lacks_probe(struct task *task, const struct rival *rival, const struct error *failure)
{
    struct run run;
    struct error why;
    return rival->entry.against == AGAINST_BASE && strstr(failure->message, MEASURE_NO_FRAMES) &&
           !measure_once(task->arena, rival->side.workloads, &run, &why) &&
           strstr(why.message, MEASURE_NO_FRAMES);
}

bool task_compare(struct task *task, const struct rival *rival, double max_time_s,
                  struct error *err)
{
    struct ci *ci = task->ci;
    double deadline = clock_seconds() + max_time_s;
    bool budgets = limits_time(&rival->policy) && ci->gate.schedule != AB_INTERLEAVED;
    if (budgets && !run_alone(task, err))
        return false;

    const struct ab_request request = {
        .benchmark = rival->entry.benchmark,
        .variant = rival->entry.variant,
        .base = rival->side,
        .head = task->head,
        .policy = rival->policy,
        .caveats = rival->caveats,
        .caveat_count = rival->caveat_count,
        .solo = task->solo,
        .solo_count = budgets ? task->solo_count : 0,
        .schedule = ci->gate.schedule,
        .max_time_s = fmax(deadline - clock_seconds(), NO_TIME_S),
        .progress = console_progress,
    };
    struct ab_outcome outcome;
    if (!ab_compare(task->arena, &request, &outcome, err)) {
        if (!lacks_probe(task, rival, err))
            return false;
        ci_caveat(ci, "first_pull_request",
                  "The base records no frames in %s, so head was only measured. The gate starts "
                  "once this is merged.",
                  request.benchmark);
        return task_introduce(task, rival, err);
    }

    struct error why;
    struct parcel parcel = wrap(ci, SUBMISSION_PAIRED, outcome.contest);
    json_t *comparison = ci_send(ci, &parcel, &why);
    add_result(ci, rival, outcome.result, &outcome.contest, comparison);
    json_decref(comparison);
    json_decref(outcome.result);
    return true;
}
