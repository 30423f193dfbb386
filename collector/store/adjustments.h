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
    const char *reference, *reference_output, *overlay;
    struct interval percent;
    const char *compared_with; /* the commit before, if new runs held it against that one */
    bool is_step;              /* what those showed */
    double solo_ms;
};

/* An entry for each point. */
MUST_USE bool store_line_adjustments(struct store *store, struct line line,
                                     struct stored_adjustment **adjustments, struct error *err);

/* The submissions that stand for some references, and for theirs up to `hops` away. Each has its
 * place on the main line, or 0. */
MUST_USE bool store_references_find(struct store *store, int64_t track, struct words revisions,
                                    size_t hops, struct line *found, struct error *err);

/* For each of the line's commits, the first submission that was measured against it; or one with
 * the id 0. Places are as above. */
MUST_USE bool store_references_first_use(struct store *store, int64_t track, struct line references,
                                         struct line *found, struct error *err);

#endif
