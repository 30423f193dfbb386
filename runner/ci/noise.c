#include "runner/ci/noise.h"

#include "core/base/text.h"
#include "runner/cli/noise.h"
#include "runner/console/console.h"
#include "runner/identify/digest.h"
#include "runner/os/system.h"

static struct noise_subject subject_of(const struct task *task)
{
    return (struct noise_subject){ task->benchmark->name, task->variant->name,
                                   task->ci->machine.name };
}

/* With another command or version it is another benchmark, whose noise is learnt afresh. */
static const char *definition_of(const struct task *task)
{
    const char *version = task->head.benchmark_version ? task->head.benchmark_version : "";
    struct digest digest =
        digest_of_text(arena_printf(task->arena, "%s\n%s", version, task->benchmark->command));
    return digest_text(task->arena, &digest);
}

static const char *subject_in_cache(const struct task *task)
{
    struct noise_subject subject = subject_of(task);
    return arena_printf(task->arena, "ci\n%s\n%s\n%s\n%s\n%s", task->ci->origin.folder,
                        subject.benchmark, subject.variant, subject.machine, definition_of(task));
}

static bool ask_collector(const struct task *task, struct noise *noise, struct error *err)
{
    if (!collector_noise(&task->ci->collector, subject_of(task), noise, err))
        return false;
    const char *definition = definition_of(task);
    if (!text_equal(noise->definition, definition))
        *noise = (struct noise){ .definition = definition };
    noise_expire(noise, clock_unix_seconds());
    return true;
}

/* A public project answers a fork, which has no token and so counts as offline. */
struct noise task_recall_noise(const struct task *task)
{
    const struct ci *ci = task->ci;
    struct noise noise;
    struct error why;
    bool may_answer = ci->collector.url && (!ci->offline || !ci->collector.token);
    if (may_answer && ask_collector(task, &noise, &why) && noise.count)
        return noise;
    return cli_noise_load(task->arena, subject_in_cache(task));
}

void task_learn_noise(const struct task *task, const struct ab_outcome *outcome)
{
    const struct ci *ci = task->ci;
    cli_noise_learn(task->arena, subject_in_cache(task), outcome);
    if (ci->offline || ci->forge.fork || !ci->revisions.history || !ci->revisions.on_main_branch ||
        !ab_can_teach(outcome))
        return;

    struct noise noise;
    struct error why;
    bool ok = ask_collector(task, &noise, &why);
    if (ok)
        ab_learn(task->arena, outcome, &noise);
    if (!ok || !collector_keep_noise(&ci->collector, subject_of(task), &noise, &why))
        console_warn("the noise of %s is remembered only on this machine: %s",
                     task->benchmark->name, why.message);
}
