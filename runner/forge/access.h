/* What git needs in order to work in a CI system's checkout. */
#ifndef RUNNER_FORGE_ACCESS_H
#define RUNNER_FORGE_ACCESS_H

#include "runner/forge/detect.h"

/* For every git that the runner starts from now on. Builds and benchmarks get none of it. */
void forge_configure_git(struct arena *arena, const struct forge *forge);

/* If the error is that of a fetch, adds how this system's job is allowed one. Yields false. */
bool forge_explain_fetch(const struct forge *forge, struct error *err);

#endif
