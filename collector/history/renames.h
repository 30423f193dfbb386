/* A track's blocks under today's names. What was stored keeps its old ones. */
#ifndef COLLECTOR_HISTORY_RENAMES_H
#define COLLECTOR_HISTORY_RENAMES_H

#include "collector/store/lines.h"
#include "collector/store/summaries.h"

/* store_series_list, with the place of the series that continues each: usually its own. */
MUST_USE bool renamed_series_successors(struct store *store, int64_t track, struct series **series,
                                        size_t **successors, size_t *count, struct error *err);

/* store_series_list, without the names that live on under another. */
MUST_USE bool renamed_series_list(struct store *store, int64_t track, struct series **series,
                                  size_t *count, struct error *err);

/* store_line_spreads, with a block's gaps filled from its other names. */
MUST_USE bool renamed_line_spreads(struct store *store, struct line line,
                                   const struct trend_subject *subject, struct spread **spreads,
                                   struct error *err);

struct series_values {
    struct series series;
    double *values; /* for each point; NaN where it is absent */
};

/* store_line_readings by series, in the order of renamed_series_list. Those that no point has are
 * left out. */
MUST_USE bool renamed_line_values(struct store *store, int64_t track, struct line line,
                                  bool self_time, struct series_values **rows, size_t *count,
                                  struct error *err);

#endif
