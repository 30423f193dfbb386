/* A measured value with Student's t uncertainty. */
#ifndef CORE_STATS_ESTIMATE_H
#define CORE_STATS_ESTIMATE_H

#include "core/base/base.h"

struct estimate {
    double value;
    double error; /* the standard error; NaN when the data cannot tell */
    double freedom;
};

/* The mean of independent values. */
struct estimate estimate_mean(const double *values, size_t count);

/* The mean of `to` less the mean of `from`, by Welch's method. A single value is taken to vary as
 * the other sample does. */
struct estimate estimate_difference(const double *from, size_t from_count, const double *to,
                                    size_t to_count);

/* How much two neighbours in a series differ by chance, as the error of a zero value. Real steps
 * and drift in the series do not count. */
struct estimate estimate_neighbour_noise(const double *series, size_t count);

/* For a mean of few values, when earlier ones tell what error to expect. The values' own error
 * counts where it is larger. Where chance does not explain that, or nothing is expected, the
 * estimate stays as it is. */
struct estimate estimate_with_expected(struct estimate own, struct estimate expected);

/* How far the truth lies on one side of the value with no more than the chance `risk`. */
double estimate_margin(struct estimate estimate, double risk);

#endif
