/* Puts the hook into a program, and learns from its first runs where its frames come from. */
#ifndef RUNNER_MEASURE_HOOK_H
#define RUNNER_MEASURE_HOOK_H

#include "runner/measure/workload.h"

/* It keeps its files in the launch's scratch folder. Unless the workload asks for the hook by name,
 * a system without one is no failure. */
MUST_USE bool hook_inject(struct arena *arena, const struct workload *workload,
                          struct launch *launch, struct error *err);

/* Whether the frames are known to come from the hook. */
bool hook_finds_frames(const struct workload *workload);

/* What to do about a setting that may hide the hook from Vulkan's loader on Linux; or NULL. */
const char *hook_layer_advice(const char *temporary_folder);

/* Adds what the runner itself met to the events that the hook wrote. */
void hook_add_events(struct arena *arena, const struct outcome *outcome, struct words *events);

/* Fails if the events show a run that must not count. The message follows the command. */
MUST_USE bool hook_check(struct words events, struct error *err);

/* For a run without frames: why the hook could not enter the program and what to do, or NULL; and
 * the kind of program in which it finds frames. */
const char *hook_obstacle(struct arena *arena, struct words events);
const char *hook_needs(struct arena *arena, const struct workload *workload);

/* After a program has exited properly; `run` is NULL if it recorded no frames. True if its frames
 * were looked for in the wrong place, so that it must be run again. */
bool hook_learn(const struct workload *workload, struct words events, const struct run *run);

/* Notes what could not be seen of the run's GPU. */
void hook_note_losses(struct arena *arena, const struct workload *workload, struct words events,
                      const char *scratch, struct run *run);

#endif
