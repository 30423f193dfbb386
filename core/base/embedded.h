/* Files that the build puts into a program, as tables made by core/embed.sh. */
#ifndef CORE_BASE_EMBEDDED_H
#define CORE_BASE_EMBEDDED_H

#include "core/base/base.h"

struct embedded_file {
    const char *name; /* without its folder; NULL ends a table, which is ordered by name */
    size_t size;
    const char *text; /* followed by a zero byte */
};

#endif
