/* A job as JUnit XML, with a test case for each entry. */
#ifndef CORE_REPORT_JUNIT_H
#define CORE_REPORT_JUNIT_H

#include "core/base/buffer.h"
#include "core/report/job.h"

#include <jansson.h>

void report_junit(struct buffer *out, const struct job *job);

#endif
