#include "runner/cli/lock.h"

#include "core/base/text.h"
#include "runner/os/lock.h"
#include "runner/os/system.h"

#define VARIABLE "FRAMEGATE_LOCK"
#define OFF "off"
#define RETRY_S 0.1

void cli_lock_option(struct cli *cli, struct cli_lock *lock)
{
    const struct cli_option options[] = {
        { "no-lock", NULL, "Do not wait for other measurements on this host",
          .flag = &lock->disabled },
    };
    cli_options(cli, options, COUNT(options));
}

static struct lock *await_lock(const struct cli *cli, const char *path, double max_wait_s,
                               struct error *err)
{
    double started = clock_seconds();
    const char *announced = NULL;
    while (!interrupt_pending()) {
        struct lock *lock = lock_try(path, cli->command->name, err);
        if (lock || err->kind != ERR_CONFLICT ||
            (max_wait_s > 0 && clock_seconds() - started > max_wait_s))
            return lock;
        if (!text_equal(announced, err->message)) {
            announced = arena_text(cli->arena, err->message);
            console_warn(
                "waiting for %s, which is measuring on this host; --no-lock starts at once",
                announced);
        }
        clock_sleep(RETRY_S);
    }
    fail(err, ERR_MEASUREMENT, "interrupted");
    return NULL;
}

bool cli_lock_take(const struct cli *cli, struct cli_lock *lock, struct error *err)
{
    if (lock->held || lock->disabled || text_equal(environment_get(VARIABLE), OFF))
        return true;

    lock->setting = arena_text(cli->arena, environment_get(VARIABLE));
    lock->held =
        await_lock(cli, lock->setting ? lock->setting : lock_default_path(), lock->max_wait_s, err);
    if (lock->held) {
        environment_set(VARIABLE, OFF);
        return true;
    }
    if (interrupt_pending() || err->kind == ERR_CONFLICT)
        return false;
    if (lock->setting)
        return fail_within(err, VARIABLE);
    console_warn("%s. Measuring without the lock; " VARIABLE " can name another file.",
                 err->message);
    return true;
}

void cli_lock_release(struct cli_lock *lock)
{
    if (!lock->held)
        return;
    environment_set(VARIABLE, lock->setting);
    lock_release(lock->held);
    lock->held = NULL;
}
