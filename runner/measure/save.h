/* A folder of runs: run-001.fgrun, run-002.fgrun and so on. Nothing in it is ever replaced. */
#ifndef RUNNER_MEASURE_SAVE_H
#define RUNNER_MEASURE_SAVE_H

#include "core/base/error.h"
#include "core/run/run.h"

/* Writes the run under the next number, also when other processes are saving there, and gives its
 * path. The folder must exist. NULL on failure. */
MUST_USE const char *save_run(struct arena *arena, const char *folder, const struct run *run,
                              struct error *err);

/* Moves the folder's runs into a new folder inside it, and gives that. NULL on failure. */
MUST_USE const char *save_set_aside(struct arena *arena, const char *folder, struct error *err);

/* The path of the run with the highest number, or NULL. */
const char *save_latest(struct arena *arena, const char *folder);

#endif
