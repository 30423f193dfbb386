/* Each child has a keeper: a copy of the runner that stands between the two. It adopts whatever
 * the child orphans, drains its output, and ends them all when the child exits or the runner hangs
 * up. It lives in a session of its own, so no signal meant for the runner's group reaches it.
 *
 * The keeper sends one byte once the child has started or failed to, and closes the connection
 * when nothing is left. The runner sends one byte to have everything killed.
 */
#ifndef RUNNER_OS_LINUX_KEEPER_H
#define RUNNER_OS_LINUX_KEEPER_H

#include "runner/os/native.h"

#include <sys/types.h>

/* Written by the keeper, in memory that it shares with the runner. */
struct keeper_report {
    pid_t child;
    int start_errno; /* 0 if the child started */
    bool finished, killed;
    int status; /* from waitpid */
    size_t stragglers, peak_memory_bytes;
    struct ring tail, captured;
};

/* To be called in a fresh fork. `launch` gives argv, and the child's whole environment. */
_Noreturn void keeper_main(const struct launch *launch, int runner, struct keeper_report *report);

/* A descriptor that is readable once the child has ended. */
int process_descriptor(const struct process *process);

#endif
