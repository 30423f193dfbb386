/* The functions that take most of the time in sampled runs. */
#ifndef RUNNER_VIEW_HOTTEST_H
#define RUNNER_VIEW_HOTTEST_H

#include "core/report/page.h"
#include "core/run/run.h"

/* A table, after an empty line. Every run has a profile. */
void hottest_write(const struct page *page, const struct run *runs, size_t count);

#endif
