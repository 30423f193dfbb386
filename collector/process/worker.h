/* A thread that takes jobs from the database, on a connection of its own. It polls, because
 * notifications do not pass through PgBouncer. */
#ifndef COLLECTOR_PROCESS_WORKER_H
#define COLLECTOR_PROCESS_WORKER_H

#include "collector/store/projects.h"

/* Does one job, if one is due, and says so in `worked`. The store comes without a project. */
typedef bool worker_job(struct store *store, bool *worked, struct error *err);

/* `activity` names the job in the log. It and `address` must outlast the worker. */
MUST_USE struct worker *worker_start(const char *activity, worker_job *job, const char *address,
                                     struct error *err);

/* Waits for the job in hand. Takes NULL. */
void worker_stop(struct worker *worker);

#endif
