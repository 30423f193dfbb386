/* Stalls are measured in milliseconds, against what base does at those frames. */
#include "tests/unit/comparison/game.h"

static struct game *with_stall(struct arena *arena, size_t first, size_t length, double ms)
{
    struct game *game = game_new(arena);
    game_add(game, RENDER, first, first + length, ms);
    return game;
}

TEST(frames_that_all_get_quicker_bring_no_stalls)
{
    struct game *base = game_new(arena);
    for (size_t frame = 30; frame < GAME_MAX_FRAMES; frame += 60)
        game_add(base, RENDER, frame, frame + 1, 6);
    struct game *head = game_copy(arena, base);
    game_add(head, RENDER, 0, GAME_MAX_FRAMES, -3);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "improvement");
}

TEST(spikes_that_are_smoothed_away_pass_although_typical_frames_rose)
{
    struct game *base = game_new(arena), *head = game_new(arena);
    for (size_t frame = 10; frame < GAME_MAX_FRAMES; frame += 20)
        game_add(base, RENDER, frame, frame + 1, 37);
    game_add(head, RENDER, 0, GAME_MAX_FRAMES, 0.28);
    for (enum schedule schedule = 0; schedule < SCHEDULE_STORED; schedule++) {
        const json_t *result = judged(game_input(arena, base, head, schedule));
        CHECK_VERDICT(result, "improvement");
        CHECK_NEAR(figure_at(result, "metrics.0.change_pct"), 4, 0.1);
    }
}

TEST(a_stall_fails_if_it_is_long_or_grew_and_passes_if_it_only_moved)
{
    const char *wide = "{'threshold_pct': 30}";
    const json_t *result = game_judged(arena, game_new(arena), with_stall(arena, 300, 6, 93), wide);
    CHECK_TEXT(text_at(result, "headline.figure"), "6");
    CHECK_EQUAL(json_array_size(value_at(result, "hitches")), 6);

    struct game *base = with_stall(arena, 300, 1, 18);
    CHECK_VERDICT(game_judged(arena, base, with_stall(arena, 301, 1, 493), wide), "regression");
    CHECK_VERDICT(game_judged(arena, base, with_stall(arena, 300, 1, 20), wide), "pass");
    CHECK_VERDICT(game_judged(arena, base, with_stall(arena, 450, 1, 18), wide), "pass");
    CHECK_VERDICT(game_judged(arena, base, with_stall(arena, 450, 2, 18), wide), "regression");
}

TEST(a_spike_that_just_crosses_the_limit_is_not_new)
{
    CHECK_VERDICT(
        game_judged(arena, with_stall(arena, 300, 5, 6.8), with_stall(arena, 300, 5, 7.2), "{}"),
        "pass");
}

static struct game *with_fixed_step(struct arena *arena, size_t period)
{
    struct game *game = game_new(arena);
    for (size_t frame = 0; frame < GAME_MAX_FRAMES; frame += period)
        game_add(game, PHYSICS, frame, frame + 1, 14);
    return game;
}

TEST(a_fixed_step_is_neither_a_warmup_nor_a_new_stall_nor_to_blame_for_one)
{
    for (size_t period = 2; period < 8; period++) {
        struct game *base = with_fixed_step(arena, period), *head = game_copy(arena, base);
        const json_t *result = game_judged(arena, base, with_fixed_step(arena, period + 1), "{}");
        CHECK_VERDICT(result, "improvement");
        CHECK(figure_at(result, "warmup_frames") <= 2);

        game_add(head, RENDER, 30 * period, 30 * period + 1, 25);
        CHECK_TEXT(text_at(game_judged(arena, base, head, "{}"), "hitches.0.path"), "render");
    }
}

TEST(a_stall_that_is_spread_over_several_frames_passes)
{
    CHECK_VERDICT(
        game_judged(arena, with_stall(arena, 300, 1, 430), with_stall(arena, 300, 10, 40), "{}"),
        "pass");
}

TEST(the_policy_sets_a_floor_for_stalls_or_turns_them_off)
{
    struct game *base = game_new(arena), *head = with_stall(arena, 300, 1, 12);
    CHECK_VERDICT(game_judged(arena, base, head, "{'stall_floor_ms': 10}"), "regression");
    CHECK_VERDICT(game_judged(arena, base, head, "{'stall_floor_ms': 15}"), "pass");
    CHECK_VERDICT(game_judged(arena, base, head, "{'stalls': false}"), "pass");
}

/* Twelve frames each stall in half of the runs, on both sides. */
TEST(stalls_that_come_in_some_runs_rarely_fail_a_clean_change)
{
    struct fixture *fixture = fixture_new(arena, 14, no_noise);
    int failures = 0;
    for (int job = 0; job < 300; job++) {
        struct arena scratch = { 0 };
        for (size_t i = 0; i < 2 * fixture->count; i++) {
            struct sheet sheet = sheet_simulate(&scratch, &fixture->random, FIXTURE_FRAMES, 1,
                                                (struct disturbance){ .frame_deviation = 0.005 });
            for (size_t frame = 5; frame < FIXTURE_FRAMES; frame += 10)
                sheet_slow(sheet, frame, RASTER, random_below(&fixture->random, 2) ? 3 : 1);
            (i % 2 ? fixture->head_runs : fixture->base_runs)[i / 2] =
                sheet_to_outline(&scratch, sheet);
        }
        const json_t *result = judged(&(struct comparison_input){
            .base = { .runs = fixture->base_runs, .run_count = fixture->count },
            .head = { .runs = fixture->head_runs, .run_count = fixture->count },
            .schedule = SCHEDULE_INTERLEAVED,
            .policy = policy_default(),
        });
        failures += decision_of(&scratch, result).verdict == VERDICT_REGRESSION;
        arena_free(&scratch);
    }
    CHECK(failures <= 3);
}
