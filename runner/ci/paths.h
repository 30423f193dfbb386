/* Which benchmarks a change leaves alone, by their `paths`. Whatever is in doubt runs. */
#ifndef RUNNER_CI_PATHS_H
#define RUNNER_CI_PATHS_H

#include "runner/ci/ci.h"

/* The names of those that need not run. */
MUST_USE bool paths_find_untouched(struct ci *ci, struct words *untouched, struct error *err);

#endif
