/* Lockstep on a machine where nearly every other frame loses its core. */
#include "tests/unit/comparison/fixture.h"

#include <string.h>

static const struct disturbance crowded_machine = { .frame_deviation = 0.02, .preemption = 0.45 };

TEST(calm_frames_show_a_regression_that_contention_buries)
{
    struct fixture *fixture = fixture_new(arena, 20, crowded_machine);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, 1.04);
    const json_t *result = judged(fixture_input(fixture, SCHEDULE_LOCKSTEP));
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK_NEAR(figure_at(result, "frame.change_pct"), 4, 0.5);
    CHECK_TEXT(text_at(result, "blocks.0.path"), "raster");
}

/* The calm frames alone would pass them all. */
TEST(contention_leaves_clean_changes_undecided)
{
    struct fixture *fixture = fixture_new(arena, 8, crowded_machine);
    int failures = 0, passes = 0;
    for (int job = 0; job < 100; job++) {
        for (size_t run = 0; run < fixture->count; run++) {
            struct random *random = &fixture->random;
            fixture->base[run] = sheet_simulate(arena, random, FIXTURE_FRAMES, 1, crowded_machine);
            fixture->head[run] = sheet_simulate(arena, random, FIXTURE_FRAMES, 1, crowded_machine);
        }
        const json_t *result = judged(fixture_input(fixture, SCHEDULE_LOCKSTEP));
        failures += strcmp(text_at(result, "verdict"), "regression") == 0;
        passes += strcmp(text_at(result, "verdict"), "pass") == 0;
    }
    CHECK(failures <= 1);
    CHECK(passes <= 25);
}
