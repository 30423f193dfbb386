#include "runner/ab/calibration.h"
#include "tests/unit/harness/test.h"

#include <math.h>

static struct advice advise(size_t pairs, double detectable_pct)
{
    struct ability ability = { .pairs = pairs, .pair_s = 1, .detectable_pct = detectable_pct };
    return calibration_advise(&ability, 2);
}

TEST(halving_what_is_detectable_takes_four_times_the_pairs)
{
    CHECK_NEAR(advise(25, 2).max_time_s, 80, 0);
    CHECK_NEAR(advise(25, 4).max_time_s, 300, 0);
    CHECK_NEAR(advise(25, 4).threshold_pct, 2, 0);
}

TEST(a_threshold_out_of_reach_is_raised)
{
    CHECK_NEAR(advise(50, 9.6).threshold_pct, 5, 0);
}

TEST(too_few_pairs_give_no_advice)
{
    CHECK(isnan(advise(4, 1).threshold_pct));
}
