#include "core/stats/frames.h"
#include "core/base/random.h"
#include "tests/unit/harness/test.h"

#include <math.h>

#define FRAMES 600

static size_t warmup_of(double (*shape)(double frame))
{
    struct random random = { 3 };
    double times[FRAMES];
    for (size_t frame = 0; frame < FRAMES; frame++)
        times[frame] = shape((double)frame) * (1 + 0.01 * random_normal(&random));
    return frames_warmup(times, FRAMES);
}

static double level(double frame)
{
    return frame == 100 ? 80 : 8;
}

static double shaders(double frame)
{
    return frame < 20 ? 14 : 8;
}

static double loading_after_a_quick_frame(double frame)
{
    return frame == 1 ? 900 : 8;
}

static double caches(double frame)
{
    return 8 + 8 * exp(-frame / 10);
}

static double heavier(double frame)
{
    return 8 + frame / 50;
}

static double lighter(double frame)
{
    return 20 - frame / 50;
}

static double waves(double frame)
{
    return 8 + 2 * cos(frame / 30);
}

TEST(warmup_ends_where_frames_settle)
{
    CHECK_EQUAL(warmup_of(shaders), 20);
    CHECK_EQUAL(warmup_of(loading_after_a_quick_frame), 2);
    CHECK_NEAR((double)warmup_of(caches), 30, 6); /* where the excess falls to 5% */
}

TEST(warmup_shows_through_frames_that_vary_as_much_as_it_adds)
{
    struct random random = { 4 };
    size_t found = 0;
    size_t imagined = 0;
    for (int trial = 0; trial < 100; trial++) {
        double times[FRAMES];
        for (size_t frame = 0; frame < FRAMES; frame++)
            times[frame] = 8 * exp(0.2 * random_normal(&random));
        imagined += frames_warmup(times, FRAMES) > 10;
        for (size_t frame = 0; frame < 30; frame++)
            times[frame] *= 1.6;
        found += fabs((double)frames_warmup(times, FRAMES) - 30) <= 5;
    }
    CHECK(found >= 90);
    CHECK_EQUAL(imagined, 0);
}

TEST(a_scene_that_changes_is_not_warming_up)
{
    CHECK_EQUAL(warmup_of(level), 0);
    CHECK_EQUAL(warmup_of(heavier), 0);
    CHECK_EQUAL(warmup_of(lighter), 0);
    CHECK_EQUAL(warmup_of(waves), 0);
}

TEST(a_hitch_towers_over_its_neighbours_and_a_slow_stretch_does_not)
{
    const double times[] = { 8, 8, 30, 8, 8, 8, 8, 8, 30, 30, 30, 30, 30, 30, 30, 30, 30, 8, 8 };
    CHECK_NEAR(frames_excess(times, COUNT(times), 2), 3.75, 0);
    CHECK_NEAR(frames_excess(times, COUNT(times), 12), 1, 0);
    CHECK_NEAR(frames_excess(times, 1, 0), 1, 0);
}
