/* What the runner puts into a program as it starts: variables, and its own libraries. */
#ifndef RUNNER_MEASURE_INJECT_H
#define RUNNER_MEASURE_INJECT_H

#include "runner/measure/workload.h"

/* A change is NAME=VALUE, or a NAME to remove. */
void inject_change(struct arena *arena, struct launch *launch, const char *change);

/* NULL removes the variable. */
void inject_variable(struct arena *arena, struct launch *launch, const char *name,
                     const char *value);

/* As the program would get it; NULL if it is not set. */
const char *inject_value_of(const struct launch *launch, const char *name);

/* Preloads one of the runner's own libraries. */
MUST_USE bool inject_library(struct arena *arena, struct launch *launch, const char *name,
                             struct error *err);

/* It keeps its files in the launch's scratch folder. */
MUST_USE bool inject_sampler(struct arena *arena, struct launch *launch,
                             const struct sampling *sampling, struct error *err);

#endif
