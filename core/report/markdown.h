/* A job as Markdown for GitHub and GitLab. Any JSON is safe here, and all its text stays text. */
#ifndef CORE_REPORT_MARKDOWN_H
#define CORE_REPORT_MARKDOWN_H

#include "core/base/buffer.h"

#include <jansson.h>

#define MARKDOWN_MIN_BYTES 4096
#define MARKDOWN_FILE_BYTES 1000000

/* Appends at most `max_bytes`, which is MARKDOWN_MIN_BYTES or more. The worst entries come first,
 * and the report says how many it left out. */
void report_markdown(struct buffer *out, const json_t *job, size_t max_bytes);

#endif
