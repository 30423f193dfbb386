/* Runs a program, and reads what it recorded. */
#ifndef RUNNER_MEASURE_MEASURE_H
#define RUNNER_MEASURE_MEASURE_H

#include "runner/measure/capture.h"
#include "runner/measure/workload.h"

#define MEASURE_DEFAULT_TIMEOUT_S 600
#define MEASURE_MAX_TIMEOUT_S 1e6

/* A run in progress. */
struct measurement {
    struct workload workload;
    struct process *process;
    double deadline; /* on clock_seconds */

    struct arena arena;
    const char *scratch, *stream_path, *started_at;
    struct capture capture;
};

/* Starts the program. On success, end with exactly one of measure_collect and measure_abandon. */
MUST_USE bool measure_start(const struct workload *workload, struct measurement *measurement,
                            struct error *err);

/* measure_start in two steps, for a caller that puts files in `scratch` between them. `variable` is
 * one more change to the environment, as in struct launch. */
MUST_USE bool measure_prepare(const struct workload *workload, struct measurement *measurement,
                              struct error *err);
MUST_USE bool measure_launch(struct measurement *measurement, const char *variable,
                             struct error *err);

/* Waits for the program until the deadline, and reads its run. A crash, a hang, an exit code that
 * is not accepted, a run without frames and an interrupt all fail with the cause and the end of the
 * program's output. */
MUST_USE bool measure_collect(struct arena *arena, struct measurement *measurement, struct run *run,
                              struct error *err);

/* Kills the program and forgets what it recorded. Harmless on one that is zeroed or has ended. */
void measure_abandon(struct measurement *measurement);

/* measure_start, then measure_collect. */
MUST_USE bool measure_once(struct arena *arena, const struct workload *workload, struct run *run,
                           struct error *err);

#endif
