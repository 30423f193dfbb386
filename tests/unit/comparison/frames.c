/* Which frames are compared: warmup, and runs of different lengths. */
#include "tests/unit/comparison/game.h"

static const enum schedule schedules[] = { SCHEDULE_UNPAIRED, SCHEDULE_INTERLEAVED,
                                           SCHEDULE_LOCKSTEP };

TEST(head_cannot_have_its_slow_opening_cut_as_warmup)
{
    struct game *base = game_new(arena), *head = game_new(arena);
    game_add(head, PHYSICS, 0, 140, 14);
    for (size_t i = 0; i < COUNT(schedules); i++) {
        const json_t *result = judged(game_input(arena, base, head, schedules[i]));
        CHECK_VERDICT(result, "regression");
        CHECK_NEAR(figure_at(result, "frame.change_pct"), 46.4, 0.3);
        CHECK_TEXT(text_at(result, "culprit.path"), "physics");
    }
}

TEST(a_rise_within_the_warmup_of_base_withholds_a_pass)
{
    struct game *base = game_new(arena);
    game_add(base, PHYSICS, 0, 140, 7);
    struct game *head = game_copy(arena, base);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "pass");

    game_add(head, PHYSICS, 0, 140, 7);
    for (size_t i = 0; i < COUNT(schedules); i++) {
        const json_t *result = judged(game_input(arena, base, head, schedules[i]));
        CHECK_VERDICT(result, "inconclusive");
        CHECK_TEXT(text_at(result, "reason"), "The first 140 frames are warmup, and those after "
                                              "the first one take 50.0% longer in head.");
        CHECK_CONTAINS(text_at(result, "next_step"), "--allow warmup");
    }
    CHECK_VERDICT(game_judged(arena, base, head, "{'accepted': {'up_to_pct': 5, 'reason': 'x'}}"),
                  "inconclusive");
    CHECK_VERDICT(game_judged(arena, base, head,
                              "{'accepted': {'up_to_pct': 0, 'allow': ['warmup'], 'reason': 'x'}}"),
                  "pass");
}

TEST(slower_loading_in_the_first_frame_is_only_reported)
{
    for (size_t warmup = 0; warmup <= 20; warmup += 20) {
        struct game *base = game_new(arena);
        game_add(base, PHYSICS, 0, warmup, 7);
        struct game *head = game_copy(arena, base);
        game_add(head, RENDER, 0, 1, 900);
        const json_t *result = game_judged(arena, base, head, "{}");
        CHECK_VERDICT(result, "pass");
        CHECK_TEXT(text_at(result, "warmup.status"), "slower");
        CHECK_TEXT(text_at(result, "warmup.path"), "render");
    }
}

TEST(quitting_before_the_heavy_scene_is_never_a_pass)
{
    struct game *base = game_new(arena);
    game_add(base, RENDER, 300, 600, 7);
    struct game *head = game_copy(arena, base);
    head->frames = 280;
    for (size_t i = 0; i < COUNT(schedules); i++) {
        const json_t *result = judged(game_input(arena, base, head, schedules[i]));
        CHECK_VERDICT(result, "inconclusive");
        CHECK_TEXT(text_at(result, "reason"),
                   "Head played 280 frames and base 600, so only the first 280 were compared.");
        CHECK_NEAR(figure_at(result, "frame.change_pct"), 0, 0.1);
    }
}

TEST(counts_within_two_percent_stay_comparable_unless_the_extra_frames_are_long)
{
    struct game *base = game_new(arena), *head = game_new(arena);
    for (head->frames = 589; head->frames <= 611; head->frames += 22)
        for (size_t i = 0; i < COUNT(schedules); i++)
            CHECK_VERDICT(judged(game_input(arena, base, head, schedules[i])), "pass");

    head->frames = 605;
    game_add(head, RENDER, 600, 605, 200);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "inconclusive");
}

TEST(runs_of_a_fixed_duration_are_compared_whole)
{
    struct game *slow = game_new(arena), *fast = game_new(arena);
    game_add(fast, RENDER, 0, GAME_MAX_FRAMES, -1.4);
    fast->frames = 750;
    const json_t *result = game_judged(arena, slow, fast, "{}");
    CHECK_VERDICT(result, "improvement");
    CHECK_NEAR(figure_at(result, "frame.change_pct"), -20, 0.1);
    CHECK_VERDICT(game_judged(arena, fast, slow, "{}"), "regression");
}

TEST(idle_frames_at_the_end_do_not_dilute_a_slowdown)
{
    const double added_ms[] = { 0.7, 0.105 };
    for (size_t i = 0; i < COUNT(added_ms); i++) {
        struct game *base = game_new(arena), *head = game_new(arena);
        game_add(head, PHYSICS, 0, 600, added_ms[i]);
        game_add(head, PHYSICS, 600, 900, -3);
        game_add(head, RENDER, 600, 900, -3.999);
        head->frames = 900;
        const json_t *result = game_judged(arena, base, head, "{'threshold_pct': 1}");
        CHECK_VERDICT(result, "regression");
        CHECK_NEAR(figure_at(result, "frame.change_pct"), 100 * added_ms[i] / 7, 0.1);
        CHECK_NEAR(figure_at(result, "blocks.0.change_ms"), added_ms[i], 0.01);
    }
}
