/* Files that the build puts into the program. */
#ifndef COLLECTOR_BASE_EMBEDDED_H
#define COLLECTOR_BASE_EMBEDDED_H

#include "core/base/embedded.h"

extern const struct embedded_file embedded_migrations[];
extern const struct embedded_file embedded_pages[];

#endif
