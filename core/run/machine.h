/* Classes of comparable machines. */
#ifndef CORE_RUN_MACHINE_H
#define CORE_RUN_MACHINE_H

#include "core/run/run.h"

/* A name made of what is known of the CPU, cores, CPU quota, GPU and OS, such as
 * "amd-ryzen-9-7950x-32c-ubuntu-24.04"; NULL if nothing is. History is filed under it, so the way
 * it is made never changes. */
const char *machine_class(struct arena *arena, const struct machine *machine);

#endif
