/* The runner's end of the two pipes over which a probe takes turns. See docs/raw-stream.md. */
#ifndef RUNNER_OS_TURNS_H
#define RUNNER_OS_TURNS_H

#include "runner/os/process.h"

struct turns;

/* What a probe says when it has finished a turn. */
struct turn_end {
    double parked_s, parked_cpu_s; /* of its wait before that turn */
};

enum turn_result {
    TURN_PARKED,
    TURN_PROCESS_ENDED,
    TURN_GAVE_UP,    /* at the deadline, or on an interrupt */
    TURN_NOT_FROZEN, /* it cannot stop itself, and we may not stop it */
};

/* Makes the pipes in `folder`, which the program is to be given as FRAMEGATE_LOCKSTEP. Its first
 * turn has `frames` frames. With `freeze`, the probe stops its whole process whenever it parks.
 * NULL on failure. */
MUST_USE struct turns *turns_open(const char *folder, size_t frames, bool freeze,
                                  struct error *err);

/* Lets a parked probe run `frames` frames, or to its end if that is 0. Its frame
 * thread wakes on the CPU where `leader` last parked, and so does every thread that is frozen.
 */
void turns_grant(struct turns *turns, size_t frames, const struct turns *leader);

/* Waits until the probe in `process` has parked, and has frozen if it is to. */
enum turn_result turns_await(struct turns *turns, struct process *process, double deadline,
                             struct turn_end *end);

/* NULL is allowed. */
void turns_close(struct turns *turns);

#endif
