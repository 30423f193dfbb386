/* A workload's `setup` and `teardown`, which run around each of its runs and outside its time. They
 * get the run's folder, variables and time-out. */
#ifndef RUNNER_MEASURE_SETUP_H
#define RUNNER_MEASURE_SETUP_H

#include "runner/measure/workload.h"

struct setup {
    bool begun;
    struct process *process; /* holds what the command left running, such as a server */
};

/* `scratch` is the run's own folder. Call setup_end also if this fails. */
MUST_USE bool setup_begin(const struct workload *workload, const char *scratch, struct setup *setup,
                          struct error *err);

/* Runs `teardown`, even after an interrupt, and then ends what `setup` left running. Does nothing
 * unless it has begun. */
MUST_USE bool setup_end(const struct workload *workload, struct setup *setup, struct error *err);

#endif
