/* The loading screen of a program whose frames the hook finds. The hook turns vsync off, so a
 * screen that is shown for two seconds may have ten thousand frames, and no change to the game
 * would show in them. */
#ifndef RUNNER_MEASURE_LOADING_H
#define RUNNER_MEASURE_LOADING_H

#include "runner/measure/workload.h"

/* A clause that says so if the hook's loading never ended; or NULL. */
const char *loading_obstacle(const struct workload *workload, struct words events);

/* Fails for that, or if the workload describes a loading screen and has frames of its own. The
 * message follows the command. */
MUST_USE bool loading_check(const struct workload *workload, struct words events, bool has_frames,
                            struct error *err);

void loading_note(struct arena *arena, const struct workload *workload, struct words events,
                  struct run *run);

/* For how much longer than this run the program should go on once, to show what follows its last
 * frame; or 0 if there is no need. */
double loading_look_ahead_s(const struct workload *workload, const struct run *run);

/* Fails if that longer run goes on to much longer frames. The message follows the command. */
MUST_USE bool loading_check_longer_run(const struct workload *workload, const struct run *longer,
                                       struct error *err);

#endif
