/* The expected values are from SciPy 1.10.1: t.sf, t.isf, binom.sf, ttest_ind and sem. */
#include "core/stats/distribution.h"
#include "core/stats/estimate.h"
#include "tests/unit/harness/test.h"

TEST(student_tails_match_scipy)
{
    const struct {
        double t, freedom, tail;
    } cases[] = {
        { 0.5, 1, 0.352416382349567 },    { 2, 2.5, 0.078695747878983 },
        { -1.3, 7, 0.882616082303811 },   { 3.25, 9, 0.00499868454201078 },
        { 12, 5, 3.54474625858076e-05 },  { 40, 19, 4.15387859966925e-20 },
        { 4, 199, 4.46382793784126e-05 }, { 1.96, 100000, 0.0249992815971508 },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_NEAR(student_tail(cases[i].t, cases[i].freedom) / cases[i].tail, 1, 1e-9);
}

TEST(student_critical_values_match_scipy)
{
    const struct {
        double tail, freedom, t;
    } cases[] = {
        { 0.5, 3, -7.20376043257e-17 }, { 0.2, 9, 0.883403859686 },    { 0.025, 1, 12.7062047364 },
        { 0.05, 4.7, 2.04381109185 },   { 0.0033, 9, 3.51179271714 },  { 5e-05, 5, 11.1777100703 },
        { 1e-09, 2, 22360.6797414 },    { 1e-06, 199, 4.89804404867 },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_NEAR(student_critical(cases[i].tail, cases[i].freedom), cases[i].t,
                   1e-7 * (1 + cases[i].t));
}

TEST(binomial_tails_match_scipy)
{
    const struct {
        size_t successes, trials;
        double chance, tail;
    } cases[] = {
        { 0, 5, 0.3, 1 },
        { 1, 1, 0.25, 0.25 },
        { 6, 10, 0.15, 0.00138323521230469 },
        { 10, 10, 0.001, 1e-30 },
        { 3, 10, 0.9, 0.9999996264 },
        { 120, 200, 0.4, 9.1896257096992e-09 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        double tail = binomial_tail(cases[i].successes, cases[i].trials, cases[i].chance);
        CHECK_NEAR(tail / cases[i].tail, 1, 1e-9);
    }
    CHECK_NEAR(binomial_tail(3, 3, 1), 1, 0);
    CHECK_NEAR(binomial_tail(4, 3, 0.5), 0, 0);
}

TEST(fisher_tails_count_the_ways_to_deal_the_successes)
{
    CHECK_NEAR(fisher_tail(6, 6, 0, 6), 1.0 / 924, 1e-12);
    CHECK_NEAR(fisher_tail(3, 4, 1, 4), (4 * 4 + 1) / 70.0, 1e-12);
    CHECK_NEAR(fisher_tail(2, 2, 0, 3), 1 / 10.0, 1e-12);
    CHECK_NEAR(fisher_tail(0, 5, 3, 7), 1, 1e-12);
    CHECK_NEAR(fisher_tail(200, 200, 200, 200), 1, 1e-9);
}

TEST(means_and_welch_differences_match_scipy)
{
    const double from[] = { 8.1, 8.4, 7.9, 8.3, 8.0 };
    const double to[] = { 8.9, 8.2, 9.6, 8.8 };
    struct estimate mean = estimate_mean(from, COUNT(from));
    CHECK_NEAR(mean.error, 0.0927361849549571, 1e-12);
    CHECK_NEAR(mean.freedom, 4, 1e-12);

    struct estimate difference = estimate_difference(from, COUNT(from), to, COUNT(to));
    double t = difference.value / difference.error;
    CHECK_NEAR(t, 2.43795286925737, 1e-10);
    CHECK_NEAR(2 * student_tail(t, difference.freedom), 0.0778501183015803, 1e-10);
}
