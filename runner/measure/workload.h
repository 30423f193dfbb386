/* What to measure, and which build that is. */
#ifndef RUNNER_MEASURE_WORKLOAD_H
#define RUNNER_MEASURE_WORKLOAD_H

#include "core/run/run.h"
#include "runner/identify/build.h"
#include "runner/import/load.h"
#include "runner/os/process.h"
#include "runner/sample/samples.h"

/* By default the hook observes the GPU, and finds frames only in a program that marks none. Asked
 * for by name, it always finds them. */
enum hook {
    HOOK_DEFAULT,
    HOOK_GL,
    HOOK_VULKAN,
    HOOK_AUTO, /* every API */
    HOOK_NONE,
    HOOK_COUNT,
};
extern const char *const hook_names[HOOK_COUNT];

/* What is known of where a program's frames come from. It only ever moves down this list. */
enum frames_from {
    FRAMES_FROM_EITHER,
    FRAMES_FROM_PROBE, /* if that turns out to mark any */
    FRAMES_FROM_MARKS,
    FRAMES_FROM_HOOK,
    FRAMES_FROM_PRESENTS, /* the hook's, which infers none */
};

/* What the hook's first frames are, unless both are 0. It ends once both are passed. */
struct loading_screen {
    double seconds;
    double under_ms; /* its frames take less, and the game's more */
};

/* What a program's first runs have shown. */
struct learnt {
    enum frames_from frames_from;
    bool launcher_draws;   /* so no process but the stated binary's may record */
    bool has_looked_ahead; /* for a loading screen */
};

/* To give one run more variables or descriptors, change a copy. */
struct workload {
    struct launch launch;
    const char *setup, *teardown; /* shell commands around each run; may be NULL */
    double timeout_s;
    const int *accepted_codes; /* exit codes that count as success, besides 0 */
    size_t accepted_code_count;
    struct build build;  /* of each run, unless the probe reports another program */
    struct build stated; /* by the user, which holds whatever ran */
    const char
        *program; /* the stated binary, or else the command's; absolute, or NULL if unknown */
    bool program_is_stated, program_has_probe;
    bool trains; /* it must exit in the ordinary way, to write its profile for PGO */
    struct machine machine;
    struct sampling sampling;
    int hook;              /* an enum hook */
    struct learnt *learnt; /* shared by its copies; NULL leaves out the default hook */
    struct loading_screen loading;
    size_t frames; /* after which the program is ended; 0 lets it finish */

    /* A file that the program writes anew in each run, in any format we read; a relative path is
     * from launch.folder. If NULL, the file is the one that FRAMEGATE_STREAM names to it. */
    const char *capture;
    struct import_options import;
};

/* The command as it could be typed into a shell. */
const char *workload_command(struct arena *arena, const struct workload *workload);

/* Sets `stated`, `build`, `learnt` and what is known of `program`, once the launch is set. */
MUST_USE bool workload_identify(struct arena *arena, struct workload *workload,
                                const struct build_options *options, struct error *err);

/* Whether only the stated binary may record, and no other process that the command starts. */
bool workload_only_binary_records(const struct workload *workload);

/* Whether the program exited with 0 or another accepted code. */
bool workload_accepts(const struct workload *workload, const struct outcome *outcome);

/* The workload's build, corrected by what the probe reported. */
struct build workload_build_that_ran(struct arena *arena, const struct workload *workload,
                                     struct program_file program);

#endif
