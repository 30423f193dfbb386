/* Where a run was measured. */
#ifndef RUNNER_IDENTIFY_MACHINE_H
#define RUNNER_IDENTIFY_MACHINE_H

#include "core/run/run.h"

/* This machine, under the user's name for it or, if that is NULL, under machine_class. */
struct machine machine_detect(struct arena *arena, const char *name);

/* A name made of what is known of the CPU, cores, GPU and OS, such as
 * "amd-ryzen-9-7950x-32c-ubuntu-24.04"; NULL if nothing is. History is filed under it, so the way
 * it is made never changes. */
const char *machine_class(struct arena *arena, const struct machine *machine);

#endif
