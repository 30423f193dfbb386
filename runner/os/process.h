/* Child processes. A child and everything it starts, however detached, end together: when the
 * child exits, when it is killed, and when the runner dies, even of SIGKILL.
 *
 * A child reads from nothing, has no terminal and inherits no token. Its output is drained all the
 * time, whether or not anyone waits, and only the end is kept.
 */
#ifndef RUNNER_OS_PROCESS_H
#define RUNNER_OS_PROCESS_H

#include "core/base/arena.h"
#include "core/base/error.h"

struct process;

struct launch {
    const char *const *argv; /* ends with NULL; the program is looked up in PATH */
    const char *shell;       /* or a command for the system's shell */
    const char *folder;      /* to start in; NULL for ours */

    /* "NAME=value" sets a variable and "NAME" removes it. Ends with NULL, and may be NULL. */
    const char *const *environment;

    size_t capture_bytes; /* above zero: keep up to this much standard output, apart */
    const char *scratch;  /* a folder to remove should the runner die before process_free */

    const char *limited_file; /* the child is ended soon after this file passes the size */
    uint64_t max_file_bytes;

    /* For a system on which the runner takes the samples, or 0. They go to `scratch`, each with the
     * size of `limited_file`. */
    int64_t sample_period_ns;

    /* For a system that preloads nothing by a variable: a library to load into the child. */
    const char *library;
};

/* The library that a program is given in order to be sampled. NULL where the runner does that. */
extern const char *const process_sampler_library;

enum ending {
    ENDED_BY_EXIT,
    ENDED_BY_SIGNAL,
    ENDED_BY_US, /* process_kill */
    ENDED_BY_FILE_SIZE,
};

struct outcome {
    enum ending ending;
    int code;                 /* the exit code, or the signal's number */
    double launched_at;       /* on clock_seconds */
    size_t stragglers;        /* descendants that outlived the child and were ended */
    size_t peak_memory_bytes; /* of the largest process in the tree, or more; 0 if unknown */
    bool peak_is_exact;       /* it is that process's own resident memory */

    const char *library_refusal; /* a sentence on why launch.library was not loaded, or NULL */

    const char *tail;    /* the last lines of output, quoted and safe to print; "" if none */
    struct bytes output; /* what was captured, followed by a zero byte */
    bool output_cut;     /* there was more than capture_bytes, and only its end is here */
};

/* Puts the tokens in our own environment out of children's reach, as far as the system allows.
 * environment_get still gives them. */
void process_hide_tokens(void);

/* Our environment, as "NAME=value", without tokens. Ends with NULL. */
const char *const *process_environment(struct arena *arena);

/* NULL if the program could not be started. */
MUST_USE struct process *process_start(const struct launch *launch, struct error *err);

/* True once the whole tree has ended; false at the deadline or on an interrupt. The deadline is on
 * clock_seconds, and one in the past only looks. */
bool process_wait(struct process *process, double deadline);

/* Ends the whole tree, frozen or not, and waits for that. Does nothing if it has ended. */
void process_kill(struct process *process);

/* Kills the process if it still runs. */
struct outcome process_outcome(struct arena *arena, struct process *process);

/* Kills the process if it still runs. NULL is allowed. */
void process_free(struct process *process);

/* All the steps in one. Fails only if the program cannot be started or on an interrupt; at the
 * time-out the ending is ENDED_BY_US. */
MUST_USE bool process_run(struct arena *arena, const struct launch *launch, double timeout_s,
                          struct outcome *outcome, struct error *err);

/* "exited with code 3", "was killed by SIGSEGV (segmentation fault)". */
const char *outcome_text(struct arena *arena, const struct outcome *outcome);

/* Fails with `what` the process is, then `problem`, then the end of its output. */
bool outcome_fail(const struct outcome *outcome, enum error_kind kind, const char *what,
                  const char *problem, struct error *err);

/* Fails in that way unless the process exited with 0. One that we ended ran past `timeout_s`. */
MUST_USE bool outcome_check(struct arena *arena, const struct outcome *outcome,
                            enum error_kind kind, const char *what, double timeout_s,
                            struct error *err);

#endif
