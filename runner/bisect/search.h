/* Which revision to try next, when some cannot be judged. Revisions are positions on a line. */
#ifndef RUNNER_BISECT_SEARCH_H
#define RUNNER_BISECT_SEARCH_H

#include "core/base/arena.h"

enum mark {
    MARK_GOOD,
    MARK_BAD,
    MARK_UNDECIDED, /* measured, without a clear answer */
    MARK_SKIPPED,   /* could not be got, built or run */
    MARK_COUNT,
};

/* Start with `good` and `bad`, and the rest zeroed. The change lies in (good, bad]. */
struct search {
    size_t good, bad;

    size_t *passed_over; /* ascending */
    size_t passed_over_count;
    size_t setbacks[MARK_COUNT]; /* since the range last shrank */
};

/* False when nothing is left to try, or when so many tries in a row have failed that more of them
 * would only cost time. */
bool search_next(const struct search *search, size_t *position);

void search_mark(struct arena *arena, struct search *search, size_t position, enum mark mark);

#endif
