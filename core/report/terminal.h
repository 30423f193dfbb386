/* A comparison's result as text for a terminal or a log. */
#ifndef CORE_REPORT_TERMINAL_H
#define CORE_REPORT_TERMINAL_H

#include "core/base/buffer.h"

#include <jansson.h>

struct terminal_options {
    bool colour;
    const char *reproduce; /* a command, or NULL */
    const char *link;      /* the dashboard's page, or NULL */
};

/* Any JSON is safe here: the result may have come from a collector of another release. */
void report_terminal(struct buffer *out, const json_t *result,
                     const struct terminal_options *options);

/* One entry of a job (job.h); and all of them, worst first, followed by the job's conclusion. */
void report_terminal_entry(struct buffer *out, const json_t *entry, bool colour);
void report_terminal_job(struct buffer *out, const json_t *job, bool colour);

#endif
