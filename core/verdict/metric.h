/* One gated figure: its change, its threshold and what follows from them. */
#ifndef CORE_VERDICT_METRIC_H
#define CORE_VERDICT_METRIC_H

#include "core/verdict/trial.h"

/* A metric's second test takes this share of its risk. It looks for effects so plain that a
 * stricter level costs nothing. */
#define SECOND_TEST_SHARE 0.1

struct metric {
    const char *name;
    struct interval percent;
    double threshold_pct;
    enum verdict verdict;
    double detectable_pct; /* the change that would fail four times in five */
};

/* The rule itself: regression, pass or inconclusive. */
enum verdict metric_decide(struct interval percent, double threshold_pct);

/* Judges a time from its logarithm in each run. `history` has the same for each stored job. */
struct metric metric_of_time(const struct trial *trial, const char *name, const double *base,
                             const double *head, const double *history, double fail_risk);

/* How many differently linked pairs of binaries the pairs of runs used. */
size_t metric_layout_count(const struct trial *trial);

json_t *metric_to_json(const struct metric *metric);

#endif
