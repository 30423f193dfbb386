/* What probes cannot say in the stream: that writing it failed, that they were kept from it, or
 * what happened before and after it. They add lines to a file beside it, which docs/raw-stream.md
 * describes. */
#ifndef RUNNER_MEASURE_EVENTS_H
#define RUNNER_MEASURE_EVENTS_H

#include "runner/measure/workload.h"

/* Before the run. */
MUST_USE bool events_prepare(struct arena *arena, const char *stream, struct error *err);

/* After it. */
MUST_USE bool events_read(struct arena *arena, const char *stream, struct words *events,
                          struct error *err);

/* Fails if the hook found frames in two processes, such as a launcher's splash screen and the game.
 * It sets `again` if the next run will know which of them to measure. */
MUST_USE bool events_check_launcher(struct arena *arena, struct words events,
                                    const struct workload *workload, bool *again,
                                    struct error *err);

/* Fails unless the recording is whole and is the game's. `run` is NULL if none could be read. The
 * message continues a sentence that begins with the command. */
MUST_USE bool events_check(struct arena *arena, struct words events, const char *stream,
                           const struct workload *workload, const struct run *run,
                           struct error *err);

/* Gives the run its start-up and shut-down, as far as the events tell them. `launched_at` is on
 * clock_seconds. */
void events_time_run(struct words events, double launched_at, struct run *run);

#endif
