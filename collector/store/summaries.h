/* What a submission's blocks and counters came to, and their names. */
#ifndef COLLECTOR_STORE_SUMMARIES_H
#define COLLECTOR_STORE_SUMMARIES_H

#include "collector/store/runs.h"

struct series {
    const char *thread; /* NULL for a counter */
    const char *name;
};

int64_t series_id(struct series series);
json_t *series_to_json(struct series series);

/* The blocks and then the counters that the track's history has held, each in their usual order. */
MUST_USE bool store_series_list(struct store *store, int64_t track, struct series **series,
                                size_t *count, struct error *err);

MUST_USE bool store_summary_insert(struct store *store, const struct submission *submission,
                                   const struct summary *summary, struct error *err);

/* Blocks come back in single precision. */
MUST_USE bool store_summary_load(struct store *store, const struct submission *submission,
                                 const struct stored_run *runs, struct summary *summary,
                                 struct error *err);

#endif
