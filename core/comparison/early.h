/* The looks before the sixth pair. So few pairs cannot tell how far pairs differ, so that comes
 * from earlier comparisons. Private to core/comparison. */
#ifndef CORE_COMPARISON_EARLY_H
#define CORE_COMPARISON_EARLY_H

#include "core/comparison/steps.h"

/* For the whole, or for one section. */
struct early_look {
    /* The error that each metric's change is expected to have; NaN where that is not known. */
    struct estimate expected[METRIC_COUNT];
    size_t remembered_pairs;
    const struct comparison *alone; /* of the solo runs */
};

/* Whether the comparison is judged after two and four pairs with remembered noise. */
bool early_looks_apply(const struct comparison_input *input);

/* Whether this is a look before the sixth pair, with or without such noise. */
bool early_is_now(const struct comparison_input *input);

/* Compares the solo runs, if this look needs them. `*alone` is NULL otherwise. */
MUST_USE bool early_compare_solo_runs(struct arena *arena, const struct comparison_input *input,
                                      const struct comparison **alone, struct error *err);

/* A copy of the selection with its input's `early` set, if enough is remembered about it. */
struct selection early_select(const struct selection *selection, const struct comparison *alone);

/* What that expects of a metric; unknown at any other look. */
struct estimate early_expected(const struct selection *selection, enum metric_name name);

/* Of a comparison whose metrics are known. */
struct pair_spread early_spread_of(const struct selection *selection,
                                   const struct comparison *comparison);

/* Part of the decision: leaves unclear what the solo runs or the mean do not bear out; and says
 * whether a pass needs more pairs, whatever the intervals say. */
void early_check_metrics(const struct selection *selection, struct metric metrics[METRIC_COUNT]);
bool early_needs_more_pairs(const struct selection *selection, const struct comparison *comparison);

#endif
