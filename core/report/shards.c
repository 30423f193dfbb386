#include "core/report/shards.h"

#include "core/base/text.h"
#include "core/report/words.h"

#include <math.h>
#include <stdlib.h>

struct load {
    double length;
    size_t task;
};

static int longest_first(const void *first, const void *second)
{
    const struct load *a = first, *b = second;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    return a->task < b->task ? -1 : 1;
}

static double usual_length(const double *lengths, size_t count)
{
    double sum = 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        sum += lengths[i] > 0 ? lengths[i] : 0;
        known += lengths[i] > 0;
    }
    return known > 0 ? sum / known : 1;
}

/* The longest task that is left goes to the shard that has least so far. No shard then gets more
 * than 4/3 of what the best split would give it. */
void shards_assign(struct arena *arena, struct job_plan *plan, const double *lengths)
{
    double usual = usual_length(lengths, plan->task_count);
    struct load *loads = arena_array(arena, struct load, plan->task_count);
    for (size_t i = 0; i < plan->task_count; i++)
        loads[i] = (struct load){ isnan(lengths[i]) ? usual : lengths[i], i };
    qsort(loads, plan->task_count, sizeof *loads, longest_first);

    double *totals = arena_array(arena, double, plan->shard_count);
    for (size_t i = 0; i < plan->task_count; i++) {
        size_t least = 0;
        for (size_t shard = 1; shard < plan->shard_count; shard++)
            least = totals[shard] < totals[least] ? shard : least;
        totals[least] += loads[i].length;
        plan->tasks[loads[i].task].shard = least + 1;
    }
}

struct merge {
    struct arena *arena;
    const struct shard_report *first;   /* the others are held against it */
    const struct shard_report **shards; /* by number; NULL for one that is missing */
    struct job job;
};

static void add_fault(struct merge *merge, const char *benchmark, const char *variant,
                      const char *message)
{
    *arena_push(merge->arena, merge->job.entries, merge->job.entry_count) =
        (struct job_entry){ benchmark, variant, .error = { error_code(ERR_INPUT), message } };
}

static bool same_plan(const struct job_plan *a, const struct job_plan *b)
{
    bool same = a->shard_count == b->shard_count && a->task_count == b->task_count;
    for (size_t i = 0; same && i < a->task_count; i++)
        same = text_equal(a->tasks[i].benchmark, b->tasks[i].benchmark) &&
               text_equal(a->tasks[i].variant, b->tasks[i].variant) &&
               a->tasks[i].pinned == b->tasks[i].pinned && a->tasks[i].shard == b->tasks[i].shard;
    return same;
}

/* NULL if it is some job's shard. */
static const char *why_no_shard(struct arena *arena, const struct shard_report *report)
{
    const struct job_plan *plan = &report->job.plan;
    if (report->unreadable)
        return report->unreadable;
    if (plan->shard == 0 || plan->shard > plan->shard_count || plan->shard_count > MAX_SHARDS ||
        plan->task_count == 0)
        return arena_printf(arena, "%s is not the report of a `framegate ci --shard`",
                            report->place);
    return NULL;
}

static const char *differing(const struct merge *merge, const struct shard_report *report,
                             const char *what, const char *own, const char *of_first)
{
    struct arena *arena = merge->arena;
    return arena_printf(arena, "%s has the %s %s, but %s has %s", report->place, what,
                        own ? words_revision(arena, own) : "none", merge->first->place,
                        of_first ? words_revision(arena, of_first) : "none");
}

/* NULL if it is one of this job's that has not been seen yet. */
static const char *why_refused(const struct merge *merge, const struct shard_report *report)
{
    const struct job *job = &report->job, *first = &merge->first->job;
    if (!text_equal(job->commit, first->commit))
        return differing(merge, report, "commit", job->commit, first->commit);
    if (!text_equal(job->base_commit, first->base_commit))
        return differing(merge, report, "base", job->base_commit, first->base_commit);
    if (!same_plan(&job->plan, &first->plan))
        return arena_printf(merge->arena,
                            "%s and %s split the job differently; give every shard the same "
                            "options and number of shards",
                            report->place, merge->first->place);
    if (merge->shards[job->plan.shard])
        return arena_printf(merge->arena, "shard %zu came twice, as %s and as %s", job->plan.shard,
                            merge->shards[job->plan.shard]->place, report->place);
    return NULL;
}

static void begin_with(struct merge *merge, const struct shard_report *first)
{
    const struct job *job = &first->job;
    merge->first = first;
    merge->shards =
        arena_array(merge->arena, const struct shard_report *, job->plan.shard_count + 1);
    merge->job.commit = job->commit;
    merge->job.branch = job->branch;
    merge->job.pull_request = job->pull_request;
    merge->job.head_commit = job->head_commit;
    merge->job.base_commit = job->base_commit;
}

static bool is_of_task(const struct job_entry *entry, const struct job_task *task)
{
    return text_equal(entry->benchmark, task->benchmark) &&
           text_equal(entry->variant, task->variant) &&
           (entry->against == AGAINST_PIN) == task->pinned;
}

/* Every shard tells of what is wrong with the job as a whole, such as a broken framegate.yml. */
static bool has_fault(const struct job *job, const struct job_entry *entry)
{
    for (size_t i = 0; entry->error.message && !entry->variant && i < job->entry_count; i++)
        if (text_equal(job->entries[i].error.message, entry->error.message))
            return true;
    return false;
}

static bool has_caveat(const struct job *job, const struct note *caveat)
{
    for (size_t i = 0; i < job->caveats.count; i++)
        if (text_equal(job->caveats.items[i].message, caveat->message))
            return true;
    return false;
}

static void take(struct merge *merge, const struct job *shard)
{
    struct job *job = &merge->job;
    job->strict |= shard->strict;
    for (size_t i = 0; i < shard->entry_count; i++)
        if (!has_fault(job, &shard->entries[i]))
            *arena_push(merge->arena, job->entries, job->entry_count) = shard->entries[i];
    for (size_t i = 0; i < shard->caveats.count; i++)
        if (!has_caveat(job, &shard->caveats.items[i]))
            caveats_append(merge->arena, &job->caveats, &shard->caveats.items[i], 1);
}

/* A missing shard is told once, with all that it should have measured. */
static void add_missing(struct merge *merge, size_t number)
{
    struct arena *arena = merge->arena;
    const struct job_plan *plan = &merge->first->job.plan;
    struct words names = { 0 };
    for (size_t i = 0; i < plan->task_count; i++)
        if (plan->tasks[i].shard == number && !plan->tasks[i].pinned)
            words_add(arena, &names,
                      words_subject(arena, plan->tasks[i].benchmark, plan->tasks[i].variant));
    add_fault(merge, arena_printf(arena, "shard %zu/%zu", number, plan->shard_count), NULL,
              arena_printf(arena, "its report is missing; see that job's log. It had to measure %s",
                           names.count ? text_list(arena, names) : "nothing"));
}

static void check_task(struct merge *merge, const struct job_task *task)
{
    if (task->shard && task->shard <= merge->first->job.plan.shard_count &&
        !merge->shards[task->shard])
        return;
    size_t found = 0;
    for (size_t i = 0; i < merge->job.entry_count; i++)
        found += is_of_task(&merge->job.entries[i], task);
    if (found != 1)
        add_fault(merge, task->benchmark, task->variant,
                  arena_printf(merge->arena,
                               "the shards have %zu results for it%s, in place of one", found,
                               task->pinned ? " against its pin" : ""));
}

struct job shards_merge(struct arena *arena, const struct shard_report *reports, size_t count)
{
    struct merge merge = { .arena = arena };
    for (const struct shard_report *report = reports; report < reports + count; report++) {
        const char *fault = why_no_shard(arena, report);
        if (!fault && !merge.first)
            begin_with(&merge, report);
        if (!fault)
            fault = why_refused(&merge, report);
        if (fault) {
            add_fault(&merge, "shards", NULL, fault);
        } else {
            merge.shards[report->job.plan.shard] = report;
            take(&merge, &report->job);
        }
    }
    if (count == 0)
        add_fault(&merge, "shards", NULL, "there is no shard's report");
    if (!merge.first)
        return merge.job;

    const struct job_plan *plan = &merge.first->job.plan;
    for (size_t i = 0; i < plan->task_count; i++)
        check_task(&merge, &plan->tasks[i]);
    for (size_t number = 1; number <= plan->shard_count; number++)
        if (!merge.shards[number])
            add_missing(&merge, number);
    return merge.job;
}
