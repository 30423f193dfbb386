#include "core/stats/estimate.h"
#include "core/base/random.h"
#include "tests/unit/harness/test.h"

#include <math.h>

TEST(intervals_miss_no_more_often_than_they_claim)
{
    struct random random = { 1 };
    size_t misses = 0;
    for (int trial = 0; trial < 4000; trial++) {
        double values[8];
        for (size_t i = 0; i < COUNT(values); i++) {
            double noise = exp(random_normal(&random));
            values[i] = noise * random_normal(&random);
        }
        struct estimate mean = estimate_mean(values, COUNT(values));
        misses += mean.value > estimate_margin(mean, 0.05);
    }
    CHECK(misses > 100 && misses <= 200);
}

TEST(steps_and_drift_do_not_count_as_noise)
{
    struct random random = { 2 };
    double series[400];
    for (size_t i = 0; i < COUNT(series); i++) {
        size_t steps = i / 50;
        series[i] = random_normal(&random) + 0.05 * (double)i + 30 * (double)steps;
    }
    CHECK_NEAR(estimate_neighbour_noise(series, COUNT(series)).error, sqrt(2), 0.15);
}

TEST(one_value_has_no_known_error_unless_the_other_side_lends_one)
{
    const double one[] = { 5 };
    const double several[] = { 1, 2, 3 };
    CHECK(isnan(estimate_difference(one, 1, one, 1).error));

    struct estimate difference = estimate_difference(several, 3, one, 1);
    CHECK_NEAR(difference.value, 3, 1e-12);
    CHECK_NEAR(difference.error, sqrt(1 + 1.0 / 3), 1e-12);
}
