#include "core/stats/estimate.h"

#include "core/stats/distribution.h"
#include "core/stats/sample.h"

#include <math.h>

/* A difference this many deviations out is a step, not noise. */
#define STEP_DEVIATIONS 5.0

/* The chance that two values which vary as expected are taken to vary more. */
#define DISAGREEMENT_RISK 0.02

struct estimate estimate_mean(const double *values, size_t count)
{
    double mean = sample_mean(values, count), squares = 0;
    if (count < 2)
        return (struct estimate){ mean, NAN, NAN };
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    double freedom = (double)count - 1;
    return (struct estimate){ mean, sqrt(squares / freedom / (double)count), freedom };
}

struct estimate estimate_difference(const double *from, size_t from_count, const double *to,
                                    size_t to_count)
{
    struct estimate a = estimate_mean(from, from_count);
    struct estimate b = estimate_mean(to, to_count);
    double difference = b.value - a.value;
    if (from_count == 1 || to_count == 1) {
        struct estimate many = from_count == 1 ? b : a;
        double error = many.error * sqrt((double)(from_count + to_count));
        return (struct estimate){ difference, error, many.freedom };
    }

    double error = hypot(a.error, b.error);
    if (error == 0)
        return (struct estimate){ difference, 0, a.freedom + b.freedom };
    double freedom =
        1 / (pow(a.error / error, 4) / a.freedom + pow(b.error / error, 4) / b.freedom);
    return (struct estimate){ difference, error, freedom };
}

/* A step spoils one difference between neighbours, however long the new level lasts. So the noise
 * is the root mean square of the differences, less the few that tower over the median one. */
struct estimate estimate_neighbour_noise(const double *series, size_t count)
{
    if (count < 3)
        return (struct estimate){ 0, NAN, NAN };

    struct arena scratch = { 0 };
    size_t steps = count - 1;
    double *sizes = arena_array(&scratch, double, steps);
    for (size_t i = 0; i < steps; i++)
        sizes[i] = fabs(series[i + 1] - series[i]);
    double limit = STEP_DEVIATIONS * sample_median(sizes, steps) / NORMAL_MAD;

    double squares = 0;
    double kept = 0;
    for (size_t i = 0; i < steps; i++) {
        /* A series that mostly repeats itself exactly gives no scale to tell steps by. */
        if (sizes[i] <= limit || limit == 0) {
            squares += sizes[i] * sizes[i];
            kept++;
        }
    }
    arena_free(&scratch);

    /* Each point is in two differences, so three of them are worth two independent ones. */
    return (struct estimate){ 0, sqrt(squares / kept), fmax(kept * 2 / 3, 1) };
}

struct estimate estimate_with_expected(struct estimate own, struct estimate expected)
{
    if (!(own.error <= estimate_margin(expected, DISAGREEMENT_RISK / 2)))
        return own;
    return (struct estimate){ own.value, fmax(own.error, expected.error), expected.freedom };
}

double estimate_margin(struct estimate estimate, double risk)
{
    if (!(estimate.error > 0))
        return estimate.error;
    return student_critical(risk, estimate.freedom) * estimate.error;
}
