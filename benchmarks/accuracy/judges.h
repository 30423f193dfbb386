/* Puts one comparison to the engine and to two common rules, and keeps score. */
#ifndef BENCHMARKS_ACCURACY_JUDGES_H
#define BENCHMARKS_ACCURACY_JUDGES_H

#include "core/comparison/compare.h"

struct score {
    size_t trials;
    size_t failed, passed;
    size_t right_block; /* failures that put the planted block first */
    size_t percentage_failed, mann_whitney_failed;
};

/* Adds the trial to the score. `culprit` is the planted block, or NULL. */
void judges_score(const struct comparison_input *input, const char *culprit, struct score *score);

/* Whether the two common rules fail the input. Both look at each run's mean frame time after
 * `warmup`, against the same threshold. */
bool judges_percentage(const struct comparison_input *input, size_t warmup);
bool judges_mann_whitney(const struct comparison_input *input, size_t warmup);

/* A job's figures, as the collector keeps them for history. */
struct frame_figures judges_job_figures(const struct run *runs, size_t count);

#endif
