/* Several comparisons in one schedule. They advance in rounds, each with the same number of pairs
 * in every round, so that whatever the machine does in that time happens to all of them. Each one
 * is checked, and falls back on whole runs, as in ab_compare. Nothing is judged on the way. */
#ifndef RUNNER_AB_ROUNDS_H
#define RUNNER_AB_ROUNDS_H

#include "runner/ab/ab.h"

struct rounds_outcome {
    struct comparison_input input; /* ready to be judged once */

    /* Each side's runs with nothing beside them; at least one. */
    const struct run *base_alone, *head_alone;
    size_t alone_count;
};

/* The requests share one `max_time_s`, or one number of `pairs`. Two rounds are made however long
 * they take. Fails as ab_compare does, naming the benchmark and variant. */
MUST_USE bool rounds_measure(struct arena *arena, const struct ab_request *requests, size_t count,
                             struct rounds_outcome *outcomes, struct error *err);

#endif
