/* A table of builds, for people. */
#ifndef CORE_REPORT_BUILDS_H
#define CORE_REPORT_BUILDS_H

#include "core/builds/table.h"
#include "core/report/page.h"

/* `link` is the dashboard's page, or NULL. */
void report_builds(const struct page *page, const struct builds_table *table, const char *link);

#endif
