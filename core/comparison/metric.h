/* The third step: one estimator for every figure. Private to core/comparison.
 *
 * A figure's *values* are one array: a number for each of base's runs, then for each of head's, and
 * then for each job of history, where NaN marks a job that lacks the figure. */
#ifndef CORE_COMPARISON_METRIC_H
#define CORE_COMPARISON_METRIC_H

#include "core/comparison/selection.h"
#include "core/stats/estimate.h"

/* Where noise cannot be measured, only this fails. Unchanged jobs on a shared machine have differed
 * by up to 2.7 times. */
#define BEYOND_ANY_NOISE_PCT 200.0

/* Equal builds have differed by up to 3.6% through the order of their code alone. */
#define LAYOUT_REACH_PCT 4.0

/* What chance alone does less often than this is a suspicion. It costs more runs, and fails
 * nothing, so it is not divided among looks and benchmarks. */
#define SUSPICION_RISK 0.05

/* Risks add up, whatever the tests have in common. So these are the percentages that each gets of a
 * comparison's risk of a false failure. */
enum risk_share {
    RISK_TYPICAL = 33,
    RISK_MEAN = 15,
    RISK_FILTERED = 12,
    RISK_WITH_DELAYS = 2,
    RISK_RECURRING_STALLS = 18,
    RISK_SCATTERED_STALLS = 10,
    RISK_WORK = 10,

    /* On top of those. With rules, all shrink to make room. */
    RISK_RULES = 33,
    RISK_WITHHOLD = 10, /* for each test that can only withhold a pass, or name a change */
};

/* The chance at this look that such a test blames a clean change. */
double metric_risk(const struct selection *selection, enum risk_share share);

/* Zeros. */
double *values_new(const struct selection *selection);
size_t values_count(const struct selection *selection);

/* The run that one of the first values is of, and its side. */
const struct run *values_run(const struct selection *selection, size_t index);
const struct selected_side *values_side(const struct selection *selection, size_t *index);

/* From each side's numbers; NULL and NaN count as zero. Without `history`, no job has the figure.
 */
double *values_of(const struct selection *selection, const double *base, const double *head,
                  const double *history);

/* One of the frame's figures. NULL unless every run has it. */
double *values_of_figure(const struct selection *selection, size_t figure);

/* a + factor × b; and the larger of the two. */
double *values_add(const struct selection *selection, const double *a, double factor,
                   const double *b);
double *values_larger(const struct selection *selection, const double *a, const double *b);

/* Times are compared as logarithms, which treat both sides alike. Zero counts as a nanosecond. */
double log_time(double ms);
double *values_log(const struct selection *selection, const double *ms);

/* Base's median. */
double values_base(const struct selection *selection, const double *values);

/* Head less base, with the noise that these runs show: by pairs, where there are pairs. */
struct estimate values_difference(const struct selection *selection, const double *values);

/* The same with all the noise there is, which against a stored baseline is that between jobs. */
struct estimate values_change(const struct selection *selection, const double *values);

/* The bounds of an estimate: at `fail_risk` below, and at the risk of a wrong pass above. */
struct interval metric_interval(const struct selection *selection, struct estimate estimate,
                                double fail_risk);

/* Holds a time, given by the logarithms of its values, to a threshold. */
struct metric metric_of(const struct selection *selection, const double *logs, double threshold_pct,
                        double fail_risk);

/* The same, with the error that earlier comparisons lead one to expect. */
struct metric metric_with_expected(const struct selection *selection, const double *logs,
                                   struct estimate expected, double threshold_pct,
                                   double fail_risk);

/* How many differently linked pairs of binaries the pairs of runs used. */
size_t metric_layout_count(const struct selection *selection);

/* A percentage, with enough decimals to tell it from zero and from `limit`. */
const char *percent_text(struct arena *arena, double percent, double limit);

#endif
