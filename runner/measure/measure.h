/* Runs a program, and reads what it recorded. */
#ifndef RUNNER_MEASURE_MEASURE_H
#define RUNNER_MEASURE_MEASURE_H

#include "core/run/run.h"
#include "runner/identify/build.h"
#include "runner/import/load.h"
#include "runner/os/process.h"

#define MEASURE_DEFAULT_TIMEOUT_S 600
#define MEASURE_MAX_TIMEOUT_S 1e6

/* How frames are found in a program without the probe. */
enum hook {
    HOOK_NONE,
    HOOK_GL,
    HOOK_COUNT,
};
extern const char *const hook_names[HOOK_COUNT];

/* What to measure. To give one run more variables or descriptors, change a copy. */
struct workload {
    struct launch launch;
    double timeout_s;
    const int *accepted_codes; /* exit codes that count as success, besides 0 */
    size_t accepted_code_count;
    struct build build;  /* of each run, unless the probe reports another program */
    struct build stated; /* by the user, which holds whatever ran */
    struct machine machine;
    int hook;      /* an enum hook */
    size_t frames; /* after which the program is ended; 0 lets it finish */

    /* A file that the program writes anew in each run, in any format we read; a relative path is
     * from launch.folder. If NULL, the file is the one that FRAMEGATE_STREAM names to it. */
    const char *capture;
    struct import_options import;
};

/* A run in progress. */
struct measurement {
    struct workload workload;
    struct process *process;
    double deadline; /* on clock_seconds */

    struct arena arena;
    const char *scratch, *stream_path, *started_at;
    const char *stale_stamp; /* of a capture that was there before the run */
};

/* The command as it could be typed into a shell. */
const char *workload_command(struct arena *arena, const struct workload *workload);

/* Sets `stated` and `build`, once the launch is set. */
MUST_USE bool workload_identify(struct arena *arena, struct workload *workload,
                                const struct build_options *options, struct error *err);

/* Whether the program exited with 0 or another accepted code. */
bool workload_accepts(const struct workload *workload, const struct outcome *outcome);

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
