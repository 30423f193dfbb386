/* Files that the build puts into the program. */
#ifndef COLLECTOR_EMBEDDED_H
#define COLLECTOR_EMBEDDED_H

#include "core/base/base.h"

struct embedded_file {
    const char *name; /* without its folder; NULL ends a table */
    size_t size;
    const char *text;
};

/* Each is ordered by name. */
extern const struct embedded_file embedded_migrations[];
extern const struct embedded_file embedded_pages[];

#endif
