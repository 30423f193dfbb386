/* What this job measures, and what it leaves to other shards. The plan depends on the gate, the two
 * commits and the options alone. Those are the same on every machine, whatever a collector says. */
#include "runner/ci/paths.h"

#include "core/base/text.h"
#include "core/report/shards.h"

#include <math.h>

bool ci_compares_with_pin(const struct ci *ci, const struct config_benchmark *benchmark)
{
    return benchmark->pin.revision && !ci->first && !ci->options.backfills;
}

bool ci_measures(const struct ci *ci, const struct config_benchmark *benchmark, const char *variant)
{
    const struct job_plan *plan = &ci->job.plan;
    if (!ci_selects(ci, benchmark, variant) || words_have(ci->untouched, benchmark->name))
        return false;
    for (const struct job_task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        if (text_equal(task->benchmark, benchmark->name) && text_equal(task->variant, variant))
            return task->shard == plan->shard;
    return true;
}

/* What is skipped takes no time. */
static double length_of(const struct ci *ci, const struct config_benchmark *benchmark)
{
    if (words_have(ci->untouched, benchmark->name))
        return 0;
    return benchmark->length_s > 0 ? benchmark->length_s * (1 + ci_compares_with_pin(ci, benchmark))
                                   : NAN;
}

static struct job_plan make_plan(const struct ci *ci)
{
    struct arena *arena = ci->cli->arena;
    struct job_plan plan = { MAX(ci->options.shard, 1),
                             .shard_count = MAX(ci->options.shard_count, 1) };
    double *lengths = NULL;
    size_t length_count = 0;
    for (size_t i = 0; i < ci->gate.benchmark_count; i++) {
        const struct config_benchmark *benchmark = &ci->gate.benchmarks[i];
        for (size_t j = 0; j < benchmark->variants.count; j++) {
            if (!ci_selects(ci, benchmark, benchmark->variants.items[j]))
                continue;
            *arena_push(arena, plan.tasks, plan.task_count) =
                (struct job_task){ benchmark->name, .variant = benchmark->variants.items[j] };
            *arena_push(arena, lengths, length_count) = length_of(ci, benchmark);
        }
    }
    shards_assign(arena, &plan, lengths);
    return plan;
}

bool ci_plan(struct ci *ci, struct error *err)
{
    struct arena *arena = ci->cli->arena;
    if (!paths_find_untouched(ci, &ci->untouched, err))
        return false;

    /* A comparison with a pin shares head's build and runs, so it stays with its benchmark. */
    struct job_plan plan = make_plan(ci);
    for (size_t i = 0, count = plan.task_count; i < count; i++) {
        struct job_task task = plan.tasks[i];
        bool skipped = words_have(ci->untouched, task.benchmark);
        if (skipped && task.shard == plan.shard)
            job_add(arena, &ci->job,
                    &(struct job_entry){ task.benchmark, task.variant, .skipped = true }, NULL);
        task.pinned = true;
        if (!skipped &&
            ci_compares_with_pin(ci, config_find_benchmark(&ci->gate, task.benchmark, NULL)))
            *arena_push(arena, plan.tasks, plan.task_count) = task;
    }
    if (ci->options.shard)
        ci->job.plan = plan;
    return true;
}
