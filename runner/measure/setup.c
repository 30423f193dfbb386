#include "runner/measure/setup.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#define POLL_S 0.005

static struct process *start(const struct workload *workload, const char *command,
                             struct error *err)
{
    const struct launch launch = { .shell = command,
                                   .folder = workload->launch.folder,
                                   .environment = workload->launch.environment };
    return process_start(&launch, err);
}

/* For a process that has ended, or run out of time. */
static bool check_outcome(const struct workload *workload, const char *key, const char *command,
                          struct process *process, struct error *err)
{
    struct arena arena = { 0 };
    struct outcome outcome = process_outcome(&arena, process);
    const char *what = arena_printf(&arena, "the %s %s", key, text_quote_command(&arena, command));
    bool ok = outcome_check(&arena, &outcome, ERR_MEASUREMENT, what, workload->timeout_s, err);
    arena_free(&arena);
    return ok;
}

/* A process ends together with all that it started. So the shell that ran the command stays, and
 * makes the file `done` to say that the command has succeeded. */
static const char *staying(struct arena *arena, const char *command, const char *done)
{
    if (SYSTEM_IS_WINDOWS)
        return command;
    return arena_printf(arena, "/bin/sh -c %s && : >%s && exec sleep 2147483647",
                        text_shell_word(arena, command), text_shell_word(arena, done));
}

static bool await_setup(const struct workload *workload, struct process *process, const char *done,
                        struct error *err)
{
    double deadline = clock_seconds() + workload->timeout_s;
    while (file_kind(done) == FILE_MISSING) {
        if (interrupt_pending()) {
            process_kill(process);
            return fail(err, ERR_MEASUREMENT, "interrupted");
        }
        if (clock_seconds() >= deadline || process_wait(process, clock_seconds() + POLL_S))
            return check_outcome(workload, "setup", workload->setup, process, err);
    }
    return true;
}

bool setup_begin(const struct workload *workload, const char *scratch, struct setup *setup,
                 struct error *err)
{
    *setup = (struct setup){ .begun = true };
    if (!workload->setup)
        return true;
    struct arena arena = { 0 };
    const char *done = file_join(&arena, scratch, "set-up");
    setup->process = start(workload, staying(&arena, workload->setup, done), err);
    bool ok = setup->process && await_setup(workload, setup->process, done, err);
    arena_free(&arena);
    return ok;
}

/* After an interrupt every wait returns at once. A second interrupt still ends the runner. */
static bool tear_down(const struct workload *workload, struct error *err)
{
    struct process *process = start(workload, workload->teardown, err);
    if (!process)
        return false;
    double deadline = clock_seconds() + workload->timeout_s;
    while (!process_wait(process, deadline) && clock_seconds() < deadline)
        continue;
    bool ok = check_outcome(workload, "teardown", workload->teardown, process, err);
    process_free(process);
    return ok;
}

bool setup_end(const struct workload *workload, struct setup *setup, struct error *err)
{
    bool ok = !setup->begun || !workload->teardown || tear_down(workload, err);
    process_free(setup->process);
    *setup = (struct setup){ 0 };
    return ok;
}
