/* Storing an upload, and taking one back. Each is one transaction. */
#ifndef COLLECTOR_HISTORY_RECORD_H
#define COLLECTOR_HISTORY_RECORD_H

#include "collector/store/submissions.h"

/* Creates the project and the track if need be, and fills in the ids. */
MUST_USE bool record_upload(struct store *store, struct upload *upload, struct error *err);

/* Removes a submission and what it caused. Comparisons that name it stay. In withdraw.c. */
MUST_USE bool record_withdraw(struct store *store, const struct submission *submission,
                              struct error *err);

#endif
