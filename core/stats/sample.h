/* Descriptive statistics. Inputs are left as they are; an empty sample gives NaN. */
#ifndef CORE_STATS_SAMPLE_H
#define CORE_STATS_SAMPLE_H

#include "core/base/arena.h"

double sample_mean(const double *values, size_t count);
/* With n - 1 in the denominator; NaN for fewer than two values. */
double sample_variance(const double *values, size_t count);

/* These skip NaN, which stands for an absent value. */
double sample_median(const double *values, size_t count);
double sample_quantile(const double *values, size_t count, double share);
/* The median absolute deviation from the median, scaled to estimate a normal deviation. */
double sample_spread(const double *values, size_t count);

/* An ascending copy without NaNs; `count` is updated. */
double *sample_sorted(struct arena *arena, const double *values, size_t *count);
void sample_sort(double *values, size_t count);

/* Interpolates between neighbours, as NumPy and R do by default. */
double sorted_quantile(const double *sorted, size_t count, double share);
/* The mean without `trim` values at each end. */
double sorted_trimmed_mean(const double *sorted, size_t count, size_t trim);

#endif
