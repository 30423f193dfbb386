/* Walks through a trace in the order of time, and divides it into frames. */
#ifndef RUNNER_IMPORT_TRACES_SWEEP_H
#define RUNNER_IMPORT_TRACES_SWEEP_H

#include "runner/import/traces/trace.h"

/* Its thread becomes the main one, and other processes than that thread's are left out. */
struct marker {
    uint32_t name, thread;
};

/* For a trace whose events are sorted. Fills the run's frames, blocks and counters. */
MUST_USE bool sweep(struct arena *arena, struct trace *trace, struct marker marker, struct run *run,
                    struct error *err);

#endif
