/* What the runner puts into a program as it starts: variables, and its own libraries. */
#ifndef RUNNER_MEASURE_INJECT_H
#define RUNNER_MEASURE_INJECT_H

#include "runner/measure/workload.h"

/* A change is NAME=VALUE, or a NAME to remove. */
void inject_change(struct arena *arena, struct launch *launch, const char *change);

/* NULL removes the variable. */
void inject_variable(struct arena *arena, struct launch *launch, const char *name,
                     const char *value);

/* Both keep their files in the launch's scratch folder. */
MUST_USE bool inject_hook(struct arena *arena, struct launch *launch, enum hook hook,
                          struct error *err);
MUST_USE bool inject_sampler(struct arena *arena, struct launch *launch,
                             const struct sampling *sampling, struct error *err);

#endif
