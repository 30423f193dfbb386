/* A job as one web page that needs nothing else. The page's script draws it; this only packs. */
#ifndef CORE_REPORT_HTML_H
#define CORE_REPORT_HTML_H

#include "core/base/buffer.h"
#include "core/report/job.h"

#include <jansson.h>

/* The bundles of dashboard/src/report. The page may run and apply these two, and load nothing. */
struct html_parts {
    const char *script, *style;
};

/* `excerpts` is NULL or [{ "entry": an index into the job's benchmarks, "base", "head" }], where
 * each side is what view_excerpt gives. */
void report_html(struct buffer *out, const struct job *job, const json_t *excerpts,
                 struct html_parts parts);

#endif
