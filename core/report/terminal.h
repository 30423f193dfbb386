/* Comparisons and jobs as text for a terminal or a log. */
#ifndef CORE_REPORT_TERMINAL_H
#define CORE_REPORT_TERMINAL_H

#include "core/report/job.h"
#include "core/report/page.h"

/* `reproduce` (a command) and `link` (the dashboard's page) may be NULL. */
void report_terminal(const struct page *page, const struct comparison *comparison,
                     const char *reproduce, const char *link);

/* Each as a warning, after an empty line. */
void report_caveats(const struct page *page, const struct caveats *caveats);

/* One entry of a job; and all of them, worst first, followed by the job's conclusion. */
void report_terminal_entry(const struct page *page, const struct job_entry *entry);
void report_terminal_job(const struct page *page, const struct job *job);

#endif
