/* A job as Markdown for GitHub and GitLab. All its text stays text. */
#ifndef CORE_REPORT_MARKDOWN_H
#define CORE_REPORT_MARKDOWN_H

#include "core/base/buffer.h"
#include "core/report/job.h"

#include <jansson.h>

#define MARKDOWN_MIN_BYTES 4096
#define MARKDOWN_FILE_BYTES 1000000

/* Appends at most `max_bytes`, which is MARKDOWN_MIN_BYTES or more. The worst entries come first,
 * and the report says how many it left out. */
void report_markdown(struct buffer *out, const struct job *job, size_t max_bytes);

#endif
