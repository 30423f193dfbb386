/* Sides that are odd, thin or unlike each other. */
#include "core/run/builder.h"
#include "tests/unit/comparison/fixture.h"

#include <math.h>
#include <string.h>

TEST(without_variance_the_threshold_itself_decides)
{
    for (int schedule = 0; schedule < SCHEDULE_STORED; schedule++) {
        const double factors[] = { 1, 1.0199, 1.0201 };
        const char *verdicts[] = { "pass", "pass", "regression" };
        for (size_t i = 0; i < COUNT(factors); i++) {
            struct fixture *fixture = fixture_new(arena, 5, no_noise);
            fixture_slow(fixture, 0, FIXTURE_FRAMES, factors[i]);
            CHECK_TEXT(text_at(judged(fixture_input(fixture, schedule)), "verdict"), verdicts[i]);
        }
    }
}

TEST(one_run_a_side_is_never_a_pass)
{
    for (int schedule = 0; schedule < SCHEDULE_STORED; schedule++) {
        struct fixture *fixture = fixture_new(arena, 1, no_noise);
        const json_t *result = judged(fixture_input(fixture, schedule));
        CHECK_TEXT(text_at(result, "verdict"), "inconclusive");
        CHECK_CONTAINS(caveat(result, "few_runs"), "One run a side");

        fixture_slow(fixture, 0, FIXTURE_FRAMES, 4);
        CHECK_TEXT(text_at(judged(fixture_input(fixture, schedule)), "verdict"), "regression");
    }
}

TEST(a_rise_from_zero_fails_and_has_no_percentage)
{
    struct fixture *fixture = fixture_new(arena, 5, no_noise);
    struct comparison_input *input = fixture_input(fixture, SCHEDULE_UNPAIRED);
    for (size_t run = 0; run < fixture->count; run++)
        fixture->base_runs[run].frame_ns = arena_array(arena, int64_t, FIXTURE_FRAMES);

    const json_t *result = judged(input);
    CHECK_TEXT(text_at(result, "reason"), "Mean frame time rose from zero.");
    CHECK(json_is_null(value_at(result, "frame.change_pct")));
    CHECK_NEAR(figure_at(result, "frame.head_ms"), 2, 0.05);

    input->head = input->base;
    CHECK_TEXT(text_at(judged(input), "verdict"), "pass");
}

TEST(a_missing_base_leaves_the_frame_null)
{
    struct comparison_input *input =
        fixture_input(fixture_new(arena, 3, no_noise), SCHEDULE_STORED);
    input->base = (struct side){ 0 };
    const json_t *result = judged(input);
    CHECK_TEXT(text_at(result, "verdict"), "no_baseline");
    CHECK(json_is_null(value_at(result, "frame")) && json_is_null(value_at(result, "base")));
    CHECK_NEAR(figure_at(result, "head.frame.mean_ms"), 2, 0.05);
}

static void check_incomparable(struct fixture *fixture, const char *reason)
{
    const json_t *result = judged(&fixture->input);
    CHECK_TEXT(text_at(result, "verdict"), "incomparable");
    CHECK_CONTAINS(text_at(result, "reason"), reason);
    fixture_input(fixture, SCHEDULE_UNPAIRED);
}

TEST(unlike_sides_are_incomparable_and_say_why)
{
    struct fixture *fixture = fixture_new(arena, 3, no_noise);
    fixture_input(fixture, SCHEDULE_UNPAIRED)->head.benchmark_version = "2";
    check_incomparable(fixture, "version changed from none to 2");

    fixture->base_runs[0].machine.name = "laptop";
    fixture->input.head.machine = "ci";
    check_incomparable(fixture, "Base ran on machine \"laptop\" and head on \"ci\"");

    fixture->base_runs[0].source.frame_time = "presents";
    fixture->head_runs[0].source.frame_time = "marks";
    check_incomparable(fixture, "\"presents\" in base");

    fixture->head_runs[0].schedule = SCHEDULE_LOCKSTEP;
    check_incomparable(fixture, "Only one side ran in lockstep");
}

TEST(what_cannot_be_judged_is_an_error)
{
    struct comparison_input *input =
        fixture_input(fixture_new(arena, 3, no_noise), SCHEDULE_INTERLEAVED);
    input->policy.gate = "rastre";
    CHECK(!comparison_make(arena, input, &(struct comparison){ 0 }, err));
    CHECK_CONTAINS(err->message, "there is no block \"rastre\"");

    input->policy = policy_default();
    input->policy.warmup = FIXTURE_FRAMES;
    CHECK(!comparison_make(arena, input, &(struct comparison){ 0 }, err));
    CHECK_CONTAINS(err->message, "base: run 1 has 120 frames, so a warmup of 120 leaves none");

    input->base.run_count = 2;
    CHECK(!comparison_make(arena, input, &(struct comparison){ 0 }, err));
    CHECK_TEXT(err->message, "paired runs must match, but base has 2 and head has 3");
}

TEST(differences_besides_the_change_travel_as_caveats)
{
    struct fixture *fixture = fixture_new(arena, 2, no_noise);
    for (size_t i = 0; i < fixture->count; i++)
        fixture->head[i].count -= 10;
    struct comparison_input *input = fixture_input(fixture, SCHEDULE_LOCKSTEP);
    for (size_t i = 0; i < fixture->count; i++) {
        struct run *base = &fixture->base_runs[i];
        struct run *head = &fixture->head_runs[i];
        base->build = (struct build){ .compiler = "gcc 12", .sha256 = "aa", .profile_sha256 = "1" };
        head->build = (struct build){ .compiler = "gcc 13", .sha256 = "aa", .profile_sha256 = "2" };
        base->checksum = "01";
        head->checksum = "02";
        run_note(arena, head, "dropped", "3 records were dropped");
    }
    input->baseline_distance = 4;

    const json_t *result = judged(input);
    CHECK_CONTAINS(caveat(result, "toolchain_changed"), "from \"gcc 12\" to \"gcc 13\"");
    CHECK_CONTAINS(caveat(result, "distant_baseline"), "4 commits before");
    CHECK_TEXT(caveat(result, "dropped"), "In head: 3 records were dropped");
    CHECK(caveat(result, "profile_changed") && caveat(result, "identical_binaries"));
    CHECK(caveat(result, "checksum_differs") && caveat(result, "few_runs"));
    CHECK(caveat(result, "frame_counts_differ"));
    CHECK_EQUAL(json_array_size(value_at(result, "caveats")), 8);
}

TEST(vsync_hides_a_change_that_gating_a_block_shows)
{
    struct fixture *fixture = fixture_new(arena, 6, no_noise);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, 1.1);
    for (size_t run = 0; run < fixture->count; run++)
        for (size_t frame = 0; frame < FIXTURE_FRAMES; frame++)
            fixture->base[run].frames[frame].frame_ms = fixture->head[run].frames[frame].frame_ms =
                16.68;

    struct comparison_input *input = fixture_input(fixture, SCHEDULE_INTERLEAVED);
    input->policy.budget_ms = 16.6;
    const json_t *result = judged(input);
    CHECK_CONTAINS(caveat(result, "frame_rate_capped"), "60 Hz");
    CHECK_NEAR(figure_at(result, "head.over_budget_pct"), 100, 0);

    input->policy.gate = "main:raster";
    result = judged(input);
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK_NEAR(figure_at(result, "frame.change_pct"), 60, 0.01);
    CHECK(!caveat(result, "frame_rate_capped"));
}

struct steady_block {
    const char *thread, *path;
    uint32_t calls;
    int64_t self_us;
};

/* A run of 10 ms frames that are all alike. A block named "wait" is a wait block. */
static struct run steady_run(struct arena *arena, const struct steady_block *blocks)
{
    struct builder *builder = builder_new();
    struct error err;
    for (uint32_t frame = 0; frame < 20; frame++) {
        CHECK(builder_frame(builder, 10000000, -1, &err));
        for (const struct steady_block *at = blocks; at->path; at++) {
            size_t block;
            struct cell cell = { frame, .calls = at->calls, at->self_us * 1000,
                                 at->self_us * 1000 };
            CHECK(builder_block(builder, at->thread, at->path, strcmp(at->path, "wait") == 0,
                                &block, &err));
            CHECK(builder_cell(builder, block, cell, &err));
        }
    }
    struct run run = { 0 };
    CHECK(builder_finish(builder, arena, &run, &err));
    builder_free(builder);
    return run;
}

TEST(blocks_that_appear_vanish_move_or_multiply_are_told_apart)
{
    struct run base =
        steady_run(arena, (const struct steady_block[]){ { "main", "ai/paths", 1, 900 },
                                                         { "main", "fog", 1, 300 },
                                                         { "main", "wait", 1, 2000 },
                                                         { "render", "draw", 100, 8000 },
                                                         { 0 } });
    struct run head =
        steady_run(arena, (const struct steady_block[]){ { "main", "jobs/paths", 1, 950 },
                                                         { "main", "haze", 1, 200 },
                                                         { "main", "wait", 1, 5000 },
                                                         { "render", "draw", 300, 9500 },
                                                         { 0 } });
    fixture_counter(arena, &base, "draw_calls", 100);
    fixture_counter(arena, &head, "draw_calls", 300);
    const json_t *result = judged(&(struct comparison_input){
        .base = { .runs = (struct run[]){ base, base }, .run_count = 2 },
        .head = { .runs = (struct run[]){ head, head }, .run_count = 2 },
        .policy = policy_default(),
    });

    const char *expected[][2] = { { "draw", "slower" },
                                  { "haze", "added" },
                                  { "jobs/paths", "moved" },
                                  { "fog", "removed" },
                                  { OUTSIDE_ANY_BLOCK, "faster" },
                                  { "wait", "slower" } };
    for (size_t i = 0; i < COUNT(expected); i++) {
        const json_t *block = json_array_get(value_at(result, "blocks"), i);
        CHECK_TEXT(text_at(block, "path"), expected[i][0]);
        CHECK_TEXT(text_at(block, "status"), expected[i][1]);
    }
    CHECK(json_is_true(value_at(result, "blocks.0.calls_changed")));
    CHECK(json_is_null(value_at(result, "blocks.1.base_ms")));
    CHECK_TEXT(text_at(result, "blocks.2.moved_from"), "ai/paths");
    CHECK_NEAR(figure_at(result, "blocks.2.change_ms"), 0.05, 1e-9);
    CHECK_NEAR(figure_at(result, "counters.0.change_pct"), 200, 1e-9);
    CHECK_TEXT(text_at(result, "limiting_thread"), "render");
}

TEST(a_stored_summary_stands_in_for_expired_blocks)
{
    struct fixture *fixture = fixture_new(arena, 3, no_noise);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, 1.2);
    struct comparison_input *input = fixture_input(fixture, SCHEDULE_STORED);
    fixture_history(fixture, 20, 0.005);
    double with_blocks = figure_at(judged(input), "blocks.0.change_ms");

    struct summary summary;
    CHECK(summary_make(arena, fixture->base_runs, 3, 1, &summary, err));
    input->base.summary = &summary;
    for (size_t run = 0; run < fixture->count; run++)
        fixture->base_runs[run] = run_outline(&fixture->base_runs[run]);
    const json_t *result = judged(input);
    CHECK_TEXT(text_at(result, "blocks.0.status"), "slower");
    CHECK_NEAR(figure_at(result, "blocks.0.change_ms"), with_blocks, 1e-12);
}

/* Whatever the times, a verdict agrees with the interval that is shown beside it. */
TEST(any_frame_times_get_a_consistent_verdict)
{
    struct random random = { 5 };
    for (int round = 0; round < 1500; round++) {
        size_t count = 1 + random_below(&random, 5);
        size_t frames = 1 + random_below(&random, 24);
        size_t bits = 1 + random_below(&random, 49);
        struct run *runs = arena_array(arena, struct run, 2 * count);
        for (struct run *run = runs; run < runs + 2 * count; run++) {
            int64_t *times = arena_array(arena, int64_t, frames);
            for (size_t frame = 0; frame < frames; frame++)
                times[frame] =
                    (int64_t)(random_next(&random) >> (63 - random_below(&random, bits)));
            *run = (struct run){ .frame_count = frames, .frame_ns = times };
        }
        const json_t *result = judged(&(struct comparison_input){
            .base = { .runs = runs, .run_count = count },
            .head = { .runs = runs + count, .run_count = count },
            .schedule = (enum schedule)random_below(&random, SCHEDULE_COUNT),
            .policy = policy_default(),
        });
        double change = figure_at(result, "frame.change_pct");
        double high = figure_at(result, "metrics.1.high_pct");
        CHECK(!(figure_at(result, "frame.low_pct") > change) && !(high < change));
        CHECK(decision_of(arena, result).verdict > VERDICT_PASS || high < 2);
        CHECK(!strstr(text_at(result, "reason"), "nan"));
    }
}
