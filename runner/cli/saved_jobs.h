/* Reading the jobs that `framegate ci` saved. */
#ifndef RUNNER_CLI_SAVED_JOBS_H
#define RUNNER_CLI_SAVED_JOBS_H

#include "core/report/shards.h"

#define SAVED_JOB_FILE "report.json"

MUST_USE bool saved_job_load(struct arena *arena, const char *path, struct job *job,
                             struct error *err);

/* The report in each folder or, where it has none, those in the folders directly inside it. A
 * folder without any counts as a report that cannot be read. What an earlier merge left in `out`,
 * which may be NULL, is passed over. */
struct shard_report *saved_shards_load(struct arena *arena, struct words folders, const char *out,
                                       size_t *count);

#endif
