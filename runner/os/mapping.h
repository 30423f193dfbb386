/* A file as memory. Only the parts that are touched are read, so its size does not matter. */
#ifndef RUNNER_OS_MAPPING_H
#define RUNNER_OS_MAPPING_H

#include "core/base/error.h"

/* Refuses anything but an ordinary file. */
MUST_USE bool file_map(const char *path, struct bytes *contents, struct error *err);
void file_unmap(struct bytes contents);

#endif
