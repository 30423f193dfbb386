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
        CHECK_TEXT(text_at(result, "reason"), "The warmup of 140 frames takes longer in head, and "
                                              "with it the mean frame time rose by 18.8%.");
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
    for (size_t i = 0; i < COUNT(schedules); i++) {
        head->frames = 611;
        CHECK_VERDICT(judged(game_input(arena, base, head, schedules[i])), "pass");

        head->frames = 595; /* always, where base always plays 600 */
        struct comparison_input *input = game_input(arena, base, head, schedules[i]);
        CHECK_VERDICT(judged(input), "inconclusive");
        ((struct run *)input->base.runs)[2] = input->head.runs[2];
        CHECK_VERDICT(judged(input), "pass");
    }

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

TEST(runs_that_differ_in_length_on_both_sides_alike_are_compared_whole)
{
    const size_t lengths[GAME_RUNS] = { 600, 540, 660, 575, 630, 590 };
    const size_t cuts[] = { 0, 250 };
    for (size_t i = 0; i < COUNT(cuts); i++) {
        struct game *base = game_new(arena), *head = game_new(arena);
        struct comparison_input *input = game_input(arena, base, head, SCHEDULE_INTERLEAVED);
        for (size_t run = 0; run < GAME_RUNS; run++) {
            base->frames = lengths[run];
            head->frames = lengths[(run + 2) % GAME_RUNS] - cuts[i];
            const struct comparison_input *made = game_input(arena, base, head, input->schedule);
            ((struct run *)input->base.runs)[run] = made->base.runs[run];
            ((struct run *)input->head.runs)[run] = made->head.runs[run];
        }
        const json_t *result = judged(input);
        CHECK_VERDICT(result, cuts[i] ? "inconclusive" : "pass");
        CHECK_NEAR(figure_at(result, "shared_frames"), cuts[i] ? 290 : 0, 0);
        CHECK_TEXT(text_at(result, "conditions.same_work"), cuts[i] ? "no" : "yes");
    }
}

static const json_t *with_ends(struct arena *arena, double startup_ms, double shutdown_ms,
                               const char *policy)
{
    struct game *game = game_new(arena);
    struct comparison_input *input = game_input(arena, game, game, SCHEDULE_INTERLEAVED);
    for (size_t i = 0; i < GAME_RUNS; i++) {
        struct run *base = (struct run *)&input->base.runs[i];
        struct run *head = (struct run *)&input->head.runs[i];
        base->startup_ns = base->shutdown_ns = 10000000;
        head->startup_ns = (int64_t)(startup_ms * NS_PER_MS);
        head->shutdown_ns = (int64_t)(shutdown_ms * NS_PER_MS);
    }
    input->policy = policy_of(arena, policy);
    return judged(input);
}

TEST(work_that_is_left_for_the_shut_down_withholds_a_pass_as_a_share_of_the_frames)
{
    CHECK_VERDICT(with_ends(arena, 10, 50, "{}"), "pass");
    const json_t *result = with_ends(arena, 10, 430, "{}");
    CHECK_CONTAINS(caveat(result, "slower_shutdown"), "rose by 10.0%");
    CHECK(json_is_true(value_at(result, "withheld")));
}

TEST(a_slower_start_up_is_reported_and_fails_only_by_a_rule)
{
    const json_t *result = with_ends(arena, 600, 10, "{}");
    CHECK_VERDICT(result, "pass");
    CHECK_EQUAL(comparison_from_json(arena, result)->figures[FIGURE(startup_ms)].movement,
                MOVEMENT_ROSE);
    result = with_ends(arena, 600, 10, "{'rules': [{'frame': 'startup_ms', 'threshold_pct': 50}]}");
    CHECK_TEXT(text_at(result, "reason"), "startup_ms rose by 5900.0%; the rule allows 50%.");
    CHECK_CONTAINS(text_at(result, "next_step"), "--allow rules");
}
