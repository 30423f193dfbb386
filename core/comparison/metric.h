/* One gated figure: its change, its threshold and what follows from them. */
#ifndef CORE_COMPARISON_METRIC_H
#define CORE_COMPARISON_METRIC_H

#include "core/comparison/analysis.h"

/* A metric's second test takes this share of its risk. It looks for effects so plain that a
 * stricter level costs nothing. */
#define SECOND_TEST_SHARE 0.1

/* Whether the figure rose by the threshold, held below it, or neither is clear. */
enum movement movement_of(struct interval percent, double threshold_pct);

/* Compares a time by its logarithm in each run. `history` has the same for each stored job. */
struct metric metric_of_time(const struct analysis *analysis, const double *base,
                             const double *head, const double *history, double fail_risk);

/* The same for one of the frame figures. Not measured unless every run has it. */
struct metric metric_of_figure(const struct analysis *analysis, size_t figure, double fail_risk);

/* A percentage, with enough decimals to tell it from zero and from `limit`. */
const char *percent_text(struct arena *arena, double percent, double limit);

/* How many differently linked pairs of binaries the pairs of runs used. */
size_t metric_layout_count(const struct analysis *analysis);

#endif
