/* A table of builds (core/builds/table.h) for people. Any JSON is safe here: the table may have
 * come from a collector of another release. */
#ifndef CORE_REPORT_BUILDS_H
#define CORE_REPORT_BUILDS_H

#include "core/report/sections.h"

#include <jansson.h>

void report_builds(struct buffer *out, const json_t *table, enum report_format format);

#endif
