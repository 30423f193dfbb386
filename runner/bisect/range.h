/* The revisions from GOOD to BAD in one line: git's first parents, the numbers that have builds, or
 * else all numbers. */
#ifndef RUNNER_BISECT_RANGE_H
#define RUNNER_BISECT_RANGE_H

#include "runner/source/builds.h"
#include "runner/source/listing.h"

struct range {
    size_t last; /* BAD's position; the start's is 0 */

    const struct git_commit *commits; /* by position; NULL for numbers */
    int64_t first_number;
    struct listing listed; /* by position from 1, where `revisions` says which numbers there are */
    bool moved;            /* GOOD is off the line, which starts where the two part */
};

/* With `fetch`, two numbers are revision numbers. Otherwise this opens git, for the origin too. */
MUST_USE bool range_open(struct arena *arena, const struct config *config, struct origin *origin,
                         const char *good, const char *bad, struct range *range, struct error *err);

const char *range_revision(struct arena *arena, const struct range *range, size_t position);

/* Zeroed where nothing is known, as of GOOD. */
struct commit_details range_details(const struct range *range, size_t position);

#endif
