/* The only code that deletes measurements. docs/operating.md says what is kept. */
#ifndef COLLECTOR_STORE_RETENTION_H
#define COLLECTOR_STORE_RETENTION_H

#include "collector/store/submissions.h"

/* A worker_job: expires a batch of one project's old data, if any project is due. */
MUST_USE bool store_expire_next(struct store *store, bool *worked, struct error *err);

/* Counts what these periods would expire now; see docs/openapi.yaml. Zero keeps for ever. */
MUST_USE bool store_expiry_count(struct store *store, size_t raw_days, size_t pull_request_days,
                                 json_t **counts, struct error *err);

/* Removes a submission, with the names and the pin that only it brought, and takes back a new name
 * that it gave its track. history/withdraw.c does the rest. */
MUST_USE bool store_submission_remove(struct store *store, const struct submission *submission,
                                      struct error *err);

#endif
