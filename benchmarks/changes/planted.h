/* Steps of a known size, added to real noise. Nothing that chooses the noise or sizes the steps
 * uses the detector.
 *
 * The noise deviation comes from the differences between neighbours, without far outliers. The
 * median absolute deviation would grow with a real step, and overlook a second mode. */
#ifndef BENCHMARKS_CHANGES_PLANTED_H
#define BENCHMARKS_CHANGES_PLANTED_H

#include "benchmarks/changes/sets.h"

#define PLANTED_DEVIATIONS 3
#define PLANTED_TOLERANCE 2 /* commits */

struct tally {
    size_t points, false_findings, shuffled_findings;
    size_t steps, found;
};

/* Counts what is found in the stretch as it is, and then with each step of `size`, up and down. */
void tally_stretch(struct tally *tally, const double *values, size_t count, double size,
                   double risk);

typedef double noise_measure(const double *values, size_t count);

/* Von Neumann's standard deviation, from the differences between neighbours, without far outliers.
 * Unlike the median absolute deviation, it neither grows with a step nor overlooks a second mode.
 */
noise_measure successive_deviation;

/* Does that for each quiet stretch of the series. */
void tally_quiet_stretches(struct tally *tally, const struct labelled *series, noise_measure *noise,
                           double risk);

#endif
