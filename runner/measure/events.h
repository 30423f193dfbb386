/* What probes cannot say in the stream: that writing it failed, or that they were kept from it.
 * They add lines to a file beside it, which docs/raw-stream.md describes. */
#ifndef RUNNER_MEASURE_EVENTS_H
#define RUNNER_MEASURE_EVENTS_H

#include "runner/measure/workload.h"

/* Before the run. */
MUST_USE bool events_prepare(struct arena *arena, const char *stream, struct error *err);

/* Fails unless the recording is whole and is the game's. `run` is NULL if none could be read. The
 * message continues a sentence that begins with the command. */
MUST_USE bool events_check(struct arena *arena, const char *stream, const struct workload *workload,
                           const struct run *run, struct error *err);

#endif
