/* The checks, and what they have in common. */
#ifndef RUNNER_DOCTOR_CHECKS_H
#define RUNNER_DOCTOR_CHECKS_H

#include "runner/doctor/doctor.h"
#include "runner/measure/measure.h"

/* For a program that should take a second or two. */
#define CHECK_TIMEOUT_S 20

struct diagnosis check_compiler(struct doctor *doctor);
struct diagnosis check_clock(struct doctor *doctor);
struct diagnosis check_quota(struct doctor *doctor);
struct diagnosis check_lockstep(struct doctor *doctor);
struct diagnosis check_hook(struct doctor *doctor);
struct diagnosis check_sampler(struct doctor *doctor);
struct diagnosis check_lines(struct doctor *doctor);
struct diagnosis check_collector(struct doctor *doctor);
struct diagnosis check_token(struct doctor *doctor);

/* `advice` may be NULL. */
struct diagnosis diagnose(struct arena *arena, enum check_result result, const char *advice,
                          const char *format, ...) PRINTF_LIKE(4, 5);

/* A failure: "WHAT: CAUSE." */
struct diagnosis diagnose_error(struct arena *arena, const char *advice, const char *what,
                                const struct error *cause);

/* A program as `framegate run` would measure it. */
MUST_USE bool check_workload(struct arena *arena, struct words command, struct workload *workload,
                             struct error *err);

/* The same for one of built_in.h. `argument` may be NULL. */
MUST_USE bool check_built_in(struct arena *arena, const char *name, const char *argument,
                             struct workload *workload, struct error *err);

/* The advice when one of the runner's libraries had no effect: to move it if its path is the cause,
 * and else `otherwise`. */
const char *check_preload_advice(struct arena *arena, const char *library, const char *otherwise);

/* The share of their frames' time in which the runs used a core. With less than QUIET_RAN_PCT,
 * something holds a program back that never waits. */
double check_ran_pct(const struct run *runs, size_t count);
#define QUIET_RAN_PCT 80

/* For a built-in program that cannot be measured at all. */
#define ADVICE_CANNOT_RUN                                                                          \
    "Check that the temporary folder has room, and that no sandbox or virus scanner keeps "        \
    "framegate from starting programs."

#endif
