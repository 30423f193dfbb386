/* Descriptive statistics. Inputs are left as they are; an empty sample gives NaN. */
#ifndef CORE_STATS_SAMPLE_H
#define CORE_STATS_SAMPLE_H

#include "core/base/arena.h"

/* The median absolute deviation of a normal distribution, in standard deviations. */
#define NORMAL_MAD 0.6744897501960817

/* The standard error of a median, over that of a mean. */
#define MEDIAN_ERROR 1.2533

double sample_mean(const double *values, size_t count);

/* These skip NaN, which stands for an absent value. */
double sample_mean_present(const double *values, size_t count);
double sample_median(const double *values, size_t count);
double sample_quantile(const double *values, size_t count, double share);
/* The median absolute deviation from the median, scaled to estimate a normal deviation. */
double sample_spread(const double *values, size_t count);

/* An ascending copy without NaNs; `count` is updated. */
double *sample_sorted(struct arena *arena, const double *values, size_t *count);
void sample_sort(double *values, size_t count);

/* Interpolates between neighbours, as NumPy and R do by default. */
double sorted_quantile(const double *sorted, size_t count, double share);

#endif
