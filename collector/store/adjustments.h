/* What history submissions say of their references. */
#ifndef COLLECTOR_STORE_ADJUSTMENTS_H
#define COLLECTOR_STORE_ADJUSTMENTS_H

#include "collector/store/history.h"
#include "core/comparison/adjustment.h"

MUST_USE bool store_adjustment_insert(struct store *store, int64_t track, int64_t submission,
                                      const struct adjustment *adjustment, struct error *err);

/* An adjustment without its blocks. */
struct stored_adjustment {
    bool adjusted, is_reference;
    const char *reference, *reference_output;
    struct interval percent;
    const char *step_json; /* struct ratios; NULL for none */
    double solo_ms;
};

/* An entry for each point. */
MUST_USE bool store_line_adjustments(struct store *store, struct line line,
                                     struct stored_adjustment **adjustments, struct error *err);

/* The submission that stands for a reference: the commit's newest, and an adjusted one if it has
 * any. If all were withdrawn, `*withdrawn` is set and it is the first that was measured against the
 * commit. It has its place on the main line, or 0. */
MUST_USE bool store_reference_find(struct store *store, int64_t track, const char *revision,
                                   struct measurement *found, bool *withdrawn, struct error *err);

#endif
