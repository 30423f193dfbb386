/* Finds the revision that made a benchmark slower; docs/bisect.md describes how. The caller calls
 * interrupt_catch first. */
#ifndef RUNNER_BISECT_BISECT_H
#define RUNNER_BISECT_BISECT_H

#include "runner/bisect/range.h"
#include "runner/bisect/search.h"
#include "runner/cli/lock.h"

enum step_role {
    STEP_ENDS,
    STEP_SEARCH,
    STEP_CONFIRM,
    STEP_ROLE_COUNT,
};

/* One comparison, or the attempt at one. */
struct step {
    enum step_role role;
    size_t base, head; /* positions in the range */
    enum mark mark;
    struct interval percent;              /* of the metric that is followed; NaN if unknown */
    const struct counter_change *counter; /* if one is followed, and either side has it */
    const char *reason;                   /* why it is undecided or skipped */
};

enum bisect_outcome {
    BISECT_FOUND,
    BISECT_NARROWED, /* the step lies among several revisions that could not be told apart */
    BISECT_GRADUAL,  /* where the search ended, there is no step */
    BISECT_NO_REGRESSION,
    BISECT_INCONCLUSIVE,
    BISECT_OUTCOME_COUNT,
};

struct bisection {
    /* The caller sets these. */
    struct cli *cli;
    struct cli_lock lock; /* held only while measuring */
    struct origin origin;
    struct range range;
    struct config config;
    struct config_benchmark benchmark; /* with the policy to judge by */
    const char *variant;
    const char *counter; /* to follow in place of time; or NULL */
    double max_time_s;   /* for each comparison; 0 for the default */
    void (*stepped)(const struct bisection *bisection, const struct step *step); /* may be NULL */

    /* bisect_run sets these. */
    enum bisect_outcome outcome;
    struct search search;
    bool is_searching;       /* the ends differ */
    enum metric_name metric; /* the time that showed it; METRIC_COUNT if none did */
    struct step *steps;
    size_t step_count;
    const struct comparison *overall,
        *closest; /* of the ends and for the search's last two; or NULL */
};

/* The followed counter in a result; NULL if neither side has it. */
const struct counter_change *bisect_counter(const struct bisection *bisection,
                                            const struct comparison *result);

/* Fails if either end cannot be measured, and on an interrupt. */
MUST_USE bool bisect_run(struct bisection *bisection, struct error *err);

#endif
