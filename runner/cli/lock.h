/* How a command that measures waits for its turn on this host. Programs started meanwhile are told
 * to take no lock, so a framegate inside a framegate does not wait for its own parent. */
#ifndef RUNNER_CLI_LOCK_H
#define RUNNER_CLI_LOCK_H

#include "runner/cli/cli.h"

/* Zeroed, it holds nothing. */
struct cli_lock {
    bool disabled;
    struct lock *held;
    const char *setting; /* what FRAMEGATE_LOCK was before */
};

/* --no-lock. */
void cli_lock_option(struct cli *cli, struct cli_lock *lock);

/* Waits for as long as it takes, and says for whom. FRAMEGATE_LOCK names another file, or is "off".
 * Fails on an interrupt, and if a file that the user named cannot be locked. */
MUST_USE bool cli_lock_take(const struct cli *cli, struct cli_lock *lock, struct error *err);

/* Lets others measure; the lock can be taken again. Harmless if it is not held. */
void cli_lock_release(struct cli_lock *lock);

#endif
