/* How a command that measures waits for its turn on this host. Programs started meanwhile are told
 * to take no lock, so a framegate inside a framegate does not wait for its own parent. */
#ifndef RUNNER_CLI_LOCK_H
#define RUNNER_CLI_LOCK_H

#include "runner/cli/cli.h"

/* Zeroed, it holds nothing. */
struct cli_lock {
    bool disabled;
    double max_wait_s; /* 0 for as long as it takes */
    struct lock *held;
    const char *setting; /* what FRAMEGATE_LOCK was before */
};

/* --no-lock. */
void cli_lock_option(struct cli *cli, struct cli_lock *lock);

/* Waits, and says for whom. FRAMEGATE_LOCK names another file, or is "off". Fails on an interrupt,
 * and if a file that the user named cannot be locked. After max_wait_s it fails with ERR_CONFLICT,
 * and the message is the holder's description. */
MUST_USE bool cli_lock_take(const struct cli *cli, struct cli_lock *lock, struct error *err);

/* Lets others measure; the lock can be taken again. Harmless if it is not held. */
void cli_lock_release(struct cli_lock *lock);

#endif
