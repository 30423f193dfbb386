/* The options that say how a command is measured, and what is known of its build. */
#ifndef RUNNER_CLI_WORKLOAD_H
#define RUNNER_CLI_WORKLOAD_H

#include "runner/cli/groups.h"
#include "runner/measure/measure.h"

struct workload_options {
    double timeout_s;
    struct words exit_codes;
    const char *capture;
    int hook;
    size_t frames;
    struct loading_screen loading;
    struct import_options import;
    struct build_options build;
    const char *machine;
};

/* --timeout, whose default is described by `default_timeout`; --accept-exit, --capture, --hook,
 * --frames, --loading-under and --loading-time; and the import, build and machine options. */
void cli_workload_options(struct cli *cli, struct workload_options *options,
                          const char *default_timeout);

/* Without --binary, the program that the command starts is identified, if that can be told. */
MUST_USE bool cli_workload(struct arena *arena, const struct workload_options *options,
                           struct launch launch, struct workload *workload, struct error *err);

#endif
