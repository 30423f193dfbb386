/* Probability distributions, accurate far into the tails, where the gate's levels lie. */
#ifndef CORE_STATS_DISTRIBUTION_H
#define CORE_STATS_DISTRIBUTION_H

#include "core/base/base.h"

/* The chance that Student's t exceeds `t`. The degrees of freedom need not be whole. */
double student_tail(double t, double freedom);

/* The t that is exceeded with the chance `tail`, which is at most one half. */
double student_critical(double tail, double freedom);

/* The chance of `successes` or more in `trials`. */
double binomial_tail(size_t successes, size_t trials, double chance);

/* Fisher's exact test: the chance that the first group has so many of the successes of both, or
 * more, if the groups are alike. */
double fisher_tail(size_t successes, size_t trials, size_t other_successes, size_t other_trials);

#endif
