/* The latest snapshots of runs in progress. A project keeps those of its last twenty. */
#ifndef COLLECTOR_STORE_LIVE_H
#define COLLECTOR_STORE_LIVE_H

#include "collector/store/projects.h"

MUST_USE bool store_live_put(struct store *store, int64_t id, const char *command,
                             const json_t *snapshot, struct error *err);

/* These give what the API shows. The list has those that were updated in the last minute. */
MUST_USE bool store_live_get(struct store *store, int64_t id, json_t **shown, struct error *err);
MUST_USE bool store_live_list(struct store *store, json_t **shown, struct error *err);

#endif
