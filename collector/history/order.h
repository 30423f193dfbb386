/* Keeps the stored lines in step with submissions and ancestry. The caller holds
 * store_project_lock. Points that are new or have moved are queued for a scan. */
#ifndef COLLECTOR_HISTORY_ORDER_H
#define COLLECTOR_HISTORY_ORDER_H

#include "collector/store/submissions.h"

/* Places a new history submission. The usual one, which follows the end of its line, costs the same
 * however long that is. */
MUST_USE bool order_add(struct store *store, const struct submission *submission,
                        struct error *err);

/* Whether the submission directly follows the end of its track's main line. */
MUST_USE bool order_continues_main(struct store *store, const struct submission *submission,
                                   bool *continues, struct error *err);

/* Makes a track's lines anew. Zero stands for every track. */
MUST_USE bool order_anew(struct store *store, int64_t track, struct error *err);

/* Makes the lines that a migration left to be made. It takes the locks itself. */
MUST_USE bool order_missing(struct arena *arena, struct db *db, struct error *err);

#endif
