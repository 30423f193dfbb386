/* A job that is measured in parts, on several machines. Nothing passes between the shards: each
 * makes the whole plan, and reports it beside its own results. */
#ifndef CORE_REPORT_SHARDS_H
#define CORE_REPORT_SHARDS_H

#include "core/report/job.h"

#define MAX_SHARDS 1000

/* Sets each task's `shard`, by the lengths and their order alone. A length that is NaN is taken to
 * be the mean of those above zero. */
void shards_assign(struct arena *arena, struct job_plan *plan, const double *lengths);

struct shard_report {
    const char *place; /* where it was found, for messages */
    struct job job;
    const char *unreadable; /* why there is no job; or NULL */
};

/* The whole job, which borrows from the reports. Whatever keeps it from showing that each task of
 * one plan was done exactly once becomes an entry with an error. */
struct job shards_merge(struct arena *arena, const struct shard_report *reports, size_t count);

#endif
