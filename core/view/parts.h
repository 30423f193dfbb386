/* What the documents share. Private to core/view. */
#ifndef CORE_VIEW_PARTS_H
#define CORE_VIEW_PARTS_H

#include "core/base/json.h"
#include "core/run/run.h"

json_t *view_ms(int64_t ns);

/* How many frames a point stands for, if there may be `max_points`. */
size_t view_step(size_t frames, size_t max_points);

/* Which of the weights are the `limit` largest. NaN is never chosen, and `omitted` counts the
 * others that are not. */
bool *view_choose(struct arena *arena, const double *weights, size_t count, size_t limit,
                  size_t *omitted);

/* { "thread": ..., "path": ..., "wait": ... } */
json_t *view_block(const char *thread, const char *path, bool wait);

/* { "frame": ..., "thread": ..., "text": ... } */
json_t *view_log(const struct log_message *log);

#endif
