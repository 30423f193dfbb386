/* What a submission's blocks and counters came to. */
#ifndef COLLECTOR_STORE_SUMMARIES_H
#define COLLECTOR_STORE_SUMMARIES_H

#include "collector/store/runs.h"
#include "collector/store/series.h"

MUST_USE bool store_summary_insert(struct store *store, const struct submission *submission,
                                   const struct summary *summary, struct error *err);

/* Blocks come back in single precision, and of a section only its name, warmup and mean. */
MUST_USE bool store_summary_load(struct store *store, const struct submission *submission,
                                 const struct stored_run *runs, struct summary *summary,
                                 struct error *err);

#endif
