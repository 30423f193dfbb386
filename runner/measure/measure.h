/* Runs a program, and reads what it recorded. */
#ifndef RUNNER_MEASURE_MEASURE_H
#define RUNNER_MEASURE_MEASURE_H

#include "runner/measure/capture.h"
#include "runner/measure/setup.h"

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
    struct setup setup;
};

/* These start the program in two steps, so that a caller can put files in `scratch` between them.
 * `variable` is one more change to the environment, as in struct launch. On success, end with
 * exactly one of measure_collect and measure_abandon. */
MUST_USE bool measure_prepare(const struct workload *workload, struct measurement *measurement,
                              struct error *err);
MUST_USE bool measure_launch(struct measurement *measurement, const char *variable,
                             struct error *err);

/* Waits for the program until the deadline, and reads its run. A crash, a hang, an exit code that
 * is not accepted, a run without frames and an interrupt all fail with the cause and the end of the
 * program's output. */
MUST_USE bool measure_collect(struct arena *arena, struct measurement *measurement, struct run *run,
                              struct error *err);

/* Kills the program, runs `teardown` and forgets what was recorded. Harmless on one that is zeroed
 * or has ended. */
void measure_abandon(struct measurement *measurement);

/* Is called once the program has started, and may wait for it or bring its deadline forward. */
struct watcher {
    void (*watch)(struct measurement *measurement, void *context);
    void *context;
    double *learning_s; /* may be NULL; gains the time of the runs that were not kept */
};

/* All the steps, for a program that runs alone. A workload's first run must be one of these, since
 * it is repeated if it shows that the frames are to be found in another way, and may be
 * followed by a longer one, as loading.h describes. */
MUST_USE bool measure_watched(struct arena *arena, const struct workload *workload,
                              struct watcher watcher, struct run *run, struct error *err);
MUST_USE bool measure_once(struct arena *arena, const struct workload *workload, struct run *run,
                           struct error *err);

#endif
