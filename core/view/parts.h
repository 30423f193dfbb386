/* What the documents share. Private to core/view. */
#ifndef CORE_VIEW_PARTS_H
#define CORE_VIEW_PARTS_H

#include "core/base/json.h"
#include "core/run/summary.h"

/* view_curve, with each section's warmup as the summary has it. */
json_t *view_summary_curve(const struct run *runs, size_t run_count, size_t first,
                           const struct summary *summary, size_t max_points);

json_t *view_ms(int64_t ns);

/* How many frames a point stands for, if there may be `max_points`. */
size_t view_step(size_t frames, size_t max_points);

/* Which of the weights are the `limit` largest. NaN is never chosen, and `omitted` counts the
 * others that are not. */
bool *view_choose(struct arena *arena, const double *weights, size_t count, size_t limit,
                  size_t *omitted);

/* { "thread": ..., "path": ..., "wait": ... } */
json_t *view_block(const char *thread, const char *path, bool wait);

/* The main thread's time outside any block in each of the summary's runs, from its mean frame and
 * its blocks' totals. It is zero where the blocks fill the frame, or the main thread has none. */
double *view_outside_ms(struct arena *arena, const struct summary *summary);

/* That time as an entry of "blocks". */
json_t *view_outside_block(double ms);

/* { "frame": ..., "thread": ..., "text": ... } */
json_t *view_log(const struct log_message *log);

#endif
