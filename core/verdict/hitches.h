/* Does head hitch more? Either at the same frames in most runs, or more often wherever they fall.
 */
#ifndef CORE_VERDICT_HITCHES_H
#define CORE_VERDICT_HITCHES_H

#include "core/verdict/metric.h"

struct hitches {
    struct metric metric; /* in percentage points of frames */
    size_t recurring;     /* new hitches that keep to their frames */
    json_t *examples;     /* an array that the caller owns; empty unless the metric fails */
};

struct hitches hitches_judge(const struct trial *trial);

#endif
