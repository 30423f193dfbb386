/* What fails, what passes and what stays open. */
#include "benchmarks/accuracy/simulated.h"
#include "tests/unit/comparison/fixture.h"

#include <math.h>

static const json_t *slowed_by(struct arena *arena, double factor, enum schedule schedule)
{
    struct fixture *fixture = fixture_new(arena, 10, busy_machine);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, factor);
    return judged(fixture_input(fixture, schedule));
}

TEST(three_percent_fails_in_lockstep_and_its_block_comes_first)
{
    const json_t *result = slowed_by(arena, 1.03, SCHEDULE_LOCKSTEP);
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK(figure_at(result, "frame.low_pct") < 3 && figure_at(result, "frame.high_pct") > 3);
    CHECK_TEXT(text_at(result, "blocks.0.path"), "raster");
    CHECK_TEXT(text_at(result, "blocks.0.status"), "slower");
    CHECK_NEAR(figure_at(result, "blocks.0.change_ms"), 0.06, 0.01);
    CHECK_TEXT(text_at(result, "blocks.1.status"), "unclear");
}

TEST(no_change_and_a_change_below_the_threshold_pass)
{
    CHECK_TEXT(text_at(slowed_by(arena, 1, SCHEDULE_LOCKSTEP), "verdict"), "pass");
    struct fixture *fixture =
        fixture_new(arena, 10, (struct disturbance){ .frame_deviation = 0.02 });
    fixture_slow(fixture, 0, FIXTURE_FRAMES, 1.015);
    CHECK_TEXT(text_at(judged(fixture_input(fixture, SCHEDULE_LOCKSTEP)), "verdict"), "pass");
}

TEST(a_clear_gain_is_an_improvement)
{
    struct fixture *fixture =
        fixture_new(arena, 10, (struct disturbance){ .frame_deviation = 0.02 });
    fixture_slow(fixture, 0, FIXTURE_FRAMES, 0.95);
    CHECK_TEXT(text_at(judged(fixture_input(fixture, SCHEDULE_LOCKSTEP)), "verdict"),
               "improvement");
}

TEST(noise_wider_than_the_threshold_is_inconclusive_and_says_what_would_show)
{
    struct fixture *fixture = fixture_new(arena, 24, (struct disturbance){ .run_deviation = 0.1 });
    const json_t *result = judged(fixture_input(fixture, SCHEDULE_INTERLEAVED));
    CHECK_TEXT(text_at(result, "verdict"), "inconclusive");
    CHECK_CONTAINS(text_at(result, "reason"), "would have caught");

    /* With 23 degrees of freedom, t is 2.98 to fail and 0.86 more to do so four times in five. */
    double change = log1p(figure_at(result, "metrics.0.change_pct") / 100);
    double error = (change - log1p(figure_at(result, "metrics.0.low_pct") / 100)) / 2.98;
    CHECK_NEAR(figure_at(result, "detectable_pct"), 100 * expm1(3.84 * error), 0.05);
}

TEST(a_slow_stretch_fails_although_typical_frames_hold)
{
    struct fixture *fixture = fixture_new(arena, 10, busy_machine);
    fixture_slow(fixture, 60, 78, 1.4);
    const json_t *result = judged(fixture_input(fixture, SCHEDULE_LOCKSTEP));
    CHECK_TEXT(text_at(result, "metrics.0.verdict"), "pass");
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK_NEAR(figure_at(result, "frame.change_pct"), 6, 1);
}

TEST(long_stalls_that_fall_elsewhere_in_each_run_are_not_taken_for_noise)
{
    struct fixture *fixture = fixture_new(arena, 10, busy_machine);
    for (size_t run = 0; run < fixture->count; run++)
        for (size_t frame = 0; frame < 12; frame++)
            sheet_slow(fixture->head[run], 10 * run + 10 + frame, RASTER, 3);
    const json_t *result = judged(fixture_input(fixture, SCHEDULE_LOCKSTEP));
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK_NEAR(figure_at(result, "frame.change_pct"), 20, 4);
    CHECK_TEXT(text_at(result, "blocks.0.path"), "raster");
}

TEST(one_new_hitch_fails_with_its_frame_and_block_in_every_schedule)
{
    for (int schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
        struct fixture *fixture = fixture_new(arena, 10, busy_machine);
        fixture_slow(fixture, 77, 78, 2.6);
        fixture_input(fixture, schedule)->policy.warmup = 10;
        fixture_history(fixture, 20, 0.05);

        const json_t *result = judged(&fixture->input);
        CHECK_CONTAINS(text_at(result, "reason"),
                       "Head has 1 new stall, at the same frame run after run. Frame 77 takes 4.");
        CHECK_CONTAINS(text_at(result, "reason"), " ms in place of 1.8, in raster.");
        CHECK_EQUAL(json_array_size(value_at(result, "hitches")), 1);
        CHECK(figure_at(result, "metrics.2.low_pct") > 0);
        CHECK_NEAR(figure_at(result, "hitches.0.frame"), 77, 0);
        CHECK_TEXT(text_at(result, "hitches.0.path"), "raster");
    }
}

TEST(a_hitch_that_both_sides_have_or_that_only_moved_passes)
{
    for (size_t base_frame = 76; base_frame <= 77; base_frame++) {
        struct fixture *fixture = fixture_new(arena, 10, no_noise);
        fixture_slow(fixture, 77, 78, 5);
        for (size_t run = 0; run < fixture->count; run++)
            sheet_slow(fixture->base[run], base_frame, RASTER, 5);
        CHECK_TEXT(text_at(judged(fixture_input(fixture, SCHEDULE_LOCKSTEP)), "verdict"), "pass");
    }
}

TEST(hitches_at_random_frames_fail)
{
    struct fixture *fixture = fixture_new(arena, 20, busy_machine);
    for (size_t run = 0; run < fixture->count; run++)
        for (int hitch = 0; hitch < 4; hitch++)
            sheet_slow(fixture->head[run], 5 + random_below(&fixture->random, 110), RASTER, 3);
    const json_t *result = judged(fixture_input(fixture, SCHEDULE_LOCKSTEP));
    CHECK_TEXT(text_at(result, "metrics.2.verdict"), "regression");
    CHECK_TEXT(text_at(result, "blocks.0.path"), "raster");
}

TEST(a_slower_warmup_of_a_stated_length_is_reported_apart_and_fails_nothing)
{
    struct fixture *fixture = fixture_new(arena, 10, busy_machine);
    fixture_slow(fixture, 0, 15, 3);
    fixture_input(fixture, SCHEDULE_LOCKSTEP)->policy.warmup = 15;
    const json_t *result = judged(&fixture->input);
    CHECK_TEXT(text_at(result, "verdict"), "pass");
    CHECK_TEXT(text_at(result, "warmup.status"), "slower");
    CHECK_TEXT(text_at(result, "warmup.path"), "raster");
    CHECK_NEAR(figure_at(result, "warmup.change_pct"), 200, 30);
}

static const json_t *stored(struct arena *arena, size_t jobs, double deviation, double factor)
{
    struct fixture *fixture = fixture_new(arena, 1, no_noise);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, factor);
    fixture_input(fixture, SCHEDULE_STORED);
    fixture_history(fixture, jobs, deviation);
    return judged(&fixture->input);
}

TEST(a_stored_baseline_is_held_to_the_noise_between_jobs_even_with_one_run_each)
{
    CHECK_TEXT(text_at(stored(arena, 30, 0.003, 1.05), "verdict"), "regression");
    CHECK_TEXT(text_at(stored(arena, 30, 0.003, 1), "verdict"), "pass");
    CHECK_TEXT(text_at(stored(arena, 30, 0.2, 1.3), "verdict"), "inconclusive");
}

TEST(with_under_eight_jobs_of_history_only_a_tripling_fails)
{
    CHECK_TEXT(text_at(stored(arena, 8, 0.001, 1.5), "verdict"), "regression");
    CHECK_TEXT(text_at(stored(arena, 7, 0.001, 3.01), "verdict"), "regression");
    CHECK_TEXT(text_at(stored(arena, 7, 0.001, 1), "verdict"), "inconclusive");

    const json_t *result = stored(arena, 7, 0.001, 2.9);
    CHECK_TEXT(text_at(result, "verdict"), "inconclusive");
    CHECK(json_is_null(value_at(result, "frame.low_pct")));
    CHECK_TEXT(text_at(result, "blocks.0.status"), "slower");
    CHECK_CONTAINS(caveat(result, "short_history"), "has 7 jobs of history");
}

/* Head's binaries are each `offsets` slower, through nothing but their layout. */
static struct comparison_input *layouts(struct arena *arena, const double offsets[6], bool told)
{
    struct fixture *fixture =
        fixture_new(arena, 24, (struct disturbance){ .frame_deviation = 0.005 });
    for (size_t run = 0; run < fixture->count; run++)
        for (size_t frame = 0; frame < FIXTURE_FRAMES; frame++)
            sheet_slow(fixture->head[run], frame, RASTER, 1 + offsets[run % 6] / 100);
    fixture_input(fixture, SCHEDULE_LOCKSTEP);
    for (size_t run = 0; told && run < fixture->count; run++)
        fixture->head_runs[run].build.sha256 = arena_printf(arena, "%zu", run % 6);
    return &fixture->input;
}

TEST(layouts_count_once_each_however_many_pairs_ran_them)
{
    const double luck[] = { 3.6, -0.5, 3.4, 3.5, 3.3, -0.3 };
    const json_t *result = judged(layouts(arena, luck, false));
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK_CONTAINS(caveat(result, "code_layout"), "-falign-functions=64");
    CHECK_TEXT(text_at(judged(layouts(arena, luck, true)), "verdict"), "inconclusive");

    result = judged(layouts(arena, (const double[]){ 3.1, 2.8, 3.3, 2.9, 3, 3.2 }, true));
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK(!caveat(result, "code_layout"));
}

TEST(more_looks_and_more_benchmarks_ask_for_more_evidence)
{
    struct comparison_input *input =
        fixture_input(fixture_new(arena, 10, busy_machine), SCHEDULE_LOCKSTEP);
    double once = figure_at(judged(input), "frame.low_pct");
    input->sequential = true;
    double repeatedly = figure_at(judged(input), "frame.low_pct");
    input->policy.job_benchmarks = 5;
    CHECK(figure_at(judged(input), "frame.low_pct") < repeatedly && repeatedly < once);

    CHECK_EQUAL(compare_next_look(0), 6);
    CHECK_EQUAL(compare_next_look(10), 14);
    CHECK_EQUAL(compare_next_look(SUBMISSION_MAX_RUNS), 0);
}

TEST(clean_jobs_that_stop_early_rarely_fail)
{
    struct score score = simulate_clean_jobs(11, 30);
    CHECK_EQUAL(score.failed, 0);
    CHECK(score.passed > 0 && score.percentage_failed > 10);
}

TEST(swapping_the_sides_mirrors_the_estimate)
{
    for (int schedule = 0; schedule < SCHEDULE_COUNT; schedule++) {
        struct fixture *fixture = fixture_new(arena, 7, busy_machine);
        fixture_slow(fixture, 50, 90, 1.3);
        struct comparison_input *input = fixture_input(fixture, schedule);
        double forward = log1p(figure_at(judged(input), "metrics.1.change_pct") / 100);
        input->base.runs = fixture->head_runs;
        input->head.runs = fixture->base_runs;
        CHECK_NEAR(log1p(figure_at(judged(input), "metrics.1.change_pct") / 100), -forward, 1e-9);
    }
}
