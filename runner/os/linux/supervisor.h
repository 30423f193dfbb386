/* Each child has a supervisor: a copy of the runner that stands between the two. It adopts whatever
 * the child orphans, drains its output, and ends them all when the child exits or the runner hangs
 * up. It lives in a session of its own, so no signal meant for the runner's group reaches it.
 *
 * The supervisor sends one byte once the child has started or failed to, and closes the connection
 * when nothing is left. The runner sends one byte to have everything killed.
 */
#ifndef RUNNER_OS_LINUX_SUPERVISOR_H
#define RUNNER_OS_LINUX_SUPERVISOR_H

#include "runner/os/native.h"

#include <sys/types.h>

/* Written by the supervisor, in memory that it shares with the runner. */
struct supervisor_report {
    pid_t child;
    int start_errno; /* 0 if the child started */
    double launched_at;
    bool finished, killed, file_is_full;
    int status; /* from waitpid */
    size_t stragglers, peak_memory_bytes;
    size_t
        inherited_bytes; /* what the child held as a copy of the runner, which counts in its peak */
    struct ring tail, captured;
};

/* To be called in a fresh fork. `launch` gives argv, and the child's whole environment. */
_Noreturn void supervisor_main(const struct launch *launch, int runner,
                               struct supervisor_report *report);

/* A descriptor that is readable once the child has ended. */
int process_descriptor(const struct process *process);

#endif
