/* Where a run was measured. */
#ifndef RUNNER_IDENTIFY_MACHINE_H
#define RUNNER_IDENTIFY_MACHINE_H

#include "core/run/run.h"

/* This machine, under the user's name for it or, if that is NULL, under machine_class. */
struct machine machine_detect(struct arena *arena, const char *name);

#endif
