/* Findings go to the project's webhook once their track is quiet, and only if they are recent by
 * then. That keeps a back-fill silent in whichever order it is uploaded. */
#ifndef COLLECTOR_FINDINGS_ANNOUNCE_H
#define COLLECTOR_FINDINGS_ANNOUNCE_H

#include "collector/process/worker.h"
#include "collector/store/lines.h"

/* For a track that has just been scanned. `line` ends where its main branch does. */
MUST_USE bool announce_hold(struct store *store, const struct stored_line *stored,
                            struct error *err);

/* Sends one project's due findings, in one message. */
worker_job announce_next;

/* Sends a message that says it is a test. `failure` is NULL if the webhook took it. */
MUST_USE bool announce_test(struct store *store, const char **failure, struct error *err);

#endif
