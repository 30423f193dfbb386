#include "core/stats/changes.h"
#include "core/base/random.h"
#include "tests/unit/harness/test.h"

#include <math.h>

#define POINTS 200

/* Around 100, with a deviation of 1. */
static double *noise(struct arena *arena, uint64_t seed, size_t count)
{
    struct random random = { seed };
    double *values = arena_array(arena, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = 100 + random_normal(&random);
    return values;
}

static void add_step(double *values, size_t at, double size)
{
    for (size_t i = at; i < POINTS; i++)
        values[i] += size;
}

TEST(changes_are_rare_in_noise_with_outliers)
{
    size_t count = 20000;
    double *values = noise(arena, 1, count);
    struct random random = { 2 };
    for (size_t i = 0; i < count / 50; i++)
        values[random_below(&random, count)] += 30;
    CHECK(changes_find(arena, values, count, CHANGE_RISK).count <= 4);
}

TEST(changes_place_and_size_a_clear_step_anywhere)
{
    for (size_t at = CHANGE_MIN_POINTS; at <= POINTS - CHANGE_MIN_POINTS; at += 8) {
        double *values = noise(arena, at, POINTS), size = at % 16 == 4 ? 20 : -20;
        add_step(values, at, size);
        struct change_points found = changes_find(arena, values, POINTS, CHANGE_RISK / 100);
        CHECK_EQUAL(found.count, 1);
        CHECK(found.items[0].kind == CHANGE_STEP && found.items[0].to == at);
        CHECK_NEAR(found.items[0].after - found.items[0].before, size, 2);
    }
}

TEST(changes_wait_until_a_new_level_has_held)
{
    double *values = noise(arena, 3, POINTS);
    add_step(values, POINTS - CHANGE_MIN_POINTS + 1, 50);
    CHECK_EQUAL(changes_find(arena, values, POINTS, CHANGE_RISK).count, 0);
}

TEST(changes_tell_drift_from_a_step)
{
    double *values = noise(arena, 4, POINTS);
    for (size_t at = 50; at < 150; at++)
        add_step(values, at, 0.05);
    struct change_points found = changes_find(arena, values, POINTS, CHANGE_RISK);
    CHECK_EQUAL(found.count, 1);
    CHECK(found.items[0].kind == CHANGE_DRIFT);
    CHECK_NEAR(found.items[0].after - found.items[0].before, 5, 1);
}

TEST(changes_span_absent_points_and_need_no_noise)
{
    const double values[] = { 7, 7, NAN, 7, 7, 7, NAN, INFINITY, 8, 8, 8, 8 };
    struct change_points found = changes_find(arena, values, COUNT(values), CHANGE_RISK);
    CHECK_EQUAL(found.count, 1);
    CHECK(found.items[0].from == 5 && found.items[0].to == 8);
    CHECK_EQUAL(changes_find(arena, values, 0, CHANGE_RISK).count, 0);
}

TEST(changes_are_ordered_and_on_present_points_in_any_series)
{
    struct random random = { 5 };
    for (int round = 0; round < 200; round++) {
        size_t count = random_below(&random, 300), last = 0;
        double *values = arena_array(arena, double, count), level = 0;
        for (size_t i = 0; i < count; i++) {
            level += random_below(&random, 20) ? 0.1 * (round % 3) : 10 * random_normal(&random);
            double value = floor(level + (round % 2) * random_normal(&random));
            values[i] = random_below(&random, 10) ? value : NAN;
        }
        struct change_points found = changes_find(arena, values, count, CHANGE_RISK);
        for (size_t i = 0; i < found.count; i++) {
            struct change_point change = found.items[i];
            CHECK(last <= change.from && change.from < change.to);
            CHECK(change.earliest <= change.from && change.to <= change.latest);
            CHECK(change.latest < count && isfinite(values[change.from] + values[change.to]));
            last = change.to;
        }
    }
}
