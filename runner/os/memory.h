/* How much memory programs started from here can have. */
#ifndef RUNNER_OS_MEMORY_H
#define RUNNER_OS_MEMORY_H

#include "core/base/base.h"

/* Bytes that can be used without swapping, within the limits of our control groups; SIZE_MAX if
 * that is unknown. `root` is put before the system's paths, and is "" except in tests. */
size_t memory_available(const char *root);

#endif
