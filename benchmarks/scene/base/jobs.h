/* A pool of threads that runs one batch of independent jobs at a time, for one submitter. */
#pragma once

#include <stdbool.h>

struct job_pool;
typedef void job_function(void *context, int index);

/* `role` names the threads in captures. Idle ones sleep unless they `spin`. */
struct job_pool *jobs_new(const char *role, int thread_count, bool spin);
void jobs_free(struct job_pool *pool);

/* Starts run(context, 0) to run(context, count - 1). A pool of no threads runs them here and now.
 * Call jobs_wait before starting another batch. */
void jobs_start(struct job_pool *pool, job_function *run, void *context, int count);

/* Returns once the batch is done. The time is recorded as a wait block. */
void jobs_wait(struct job_pool *pool);
