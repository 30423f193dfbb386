/* A job as JUnit XML, with a test case for each entry. Any JSON is safe here. */
#ifndef CORE_REPORT_JUNIT_H
#define CORE_REPORT_JUNIT_H

#include "core/base/buffer.h"

#include <jansson.h>

void report_junit(struct buffer *out, const json_t *job);

#endif
