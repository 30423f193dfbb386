/* Frames whose work can grow while they do not. */
#include "tests/unit/comparison/game.h"

#include <math.h>
#include <stdlib.h>

static struct game *capped(struct arena *arena, const char *block, bool marked)
{
    struct game *game = game_new(arena);
    game->cap_ms = 16.68;
    game->cap_block = block;
    game->cap_is_marked = marked;
    return game;
}

static struct game *grown(struct arena *arena, const struct game *base, size_t block, double ms)
{
    struct game *head = game_copy(arena, base);
    game_add(head, block, 0, GAME_MAX_FRAMES, ms);
    return head;
}

TEST(work_that_grows_under_a_cap_fails_whether_or_not_a_block_marks_the_wait)
{
    const struct game *bases[] = { capped(arena, "vsync", true), capped(arena, NULL, false) };
    for (size_t i = 0; i < COUNT(bases); i++) {
        const json_t *result = game_judged(arena, bases[i], bases[i], "{}");
        CHECK_VERDICT(result, "pass");
        CHECK_EQUAL(json_array_size(value_at(result, "caveats")), 0);

        result = game_judged(arena, bases[i], grown(arena, bases[i], PHYSICS, 0.7), "{}");
        CHECK_TEXT(text_at(result, "reason"),
                   "Frame time without waits rose by 10.0%; the threshold is 2%.");
        CHECK_TEXT(text_at(result, "headline.figure"), "+10.0%");
        CHECK_TEXT(text_at(result, "culprit.path"), "physics");
        CHECK_CONTAINS(caveat(result, "frame_rate_capped"), "60 Hz");
        CHECK_VERDICT(game_judged(arena, bases[i], grown(arena, bases[i], PHYSICS, -0.7), "{}"),
                      "pass");
    }
}

/* Under a cap, it works for `ms` a frame in one run, and up to twenty times as long in others. */
static const json_t *judged_with_little_work(struct arena *arena, double ms, double head_adds_ms)
{
    static const double factors[2][GAME_RUNS] = { { 1, 20, 8, 1, 16, 9 },
                                                  { 18, 1, 20, 19, 1, 17 } };
    struct comparison_input *input = NULL;
    struct run *runs = arena_array(arena, struct run, (size_t)2 * GAME_RUNS);
    for (size_t i = 0; i < (size_t)2 * GAME_RUNS; i++) {
        size_t is_head = i / GAME_RUNS, run = i % GAME_RUNS;
        struct game *game = capped(arena, NULL, false);
        game->frames = 60;
        game_add(game, RENDER, 0, game->frames, -4);
        game_add(game, PHYSICS, 0, game->frames,
                 ms * factors[is_head][run] + (is_head ? head_adds_ms : 0) - 3);
        input = game_input(arena, game, game, SCHEDULE_INTERLEAVED);
        runs[i] = input->base.runs[run];
    }
    input->base.runs = runs;
    input->head.runs = runs + GAME_RUNS;
    return judged(input);
}

TEST(noise_in_a_few_microseconds_of_work_withholds_no_pass)
{
    CHECK_VERDICT(judged_with_little_work(arena, 0.001, 0), "pass");
    const json_t *result = judged_with_little_work(arena, 0.001, 0.5);
    CHECK_VERDICT(result, "regression");
    CHECK_NEAR(figure_at(result, "work.head_ms"), 0.51, 0.01);
}

TEST(an_ordinary_block_that_shrinks_as_others_grow_withholds_a_pass)
{
    struct game *base = capped(arena, "present", false);
    const json_t *result = game_judged(arena, base, grown(arena, base, PHYSICS, 0.7), "{}");
    CHECK_VERDICT(result, "inconclusive");
    CHECK_CONTAINS(text_at(result, "reason"), "grown by 10.0%, but only if present is a wait");
    CHECK(json_is_true(value_at(result, "withheld")));
}

TEST(frames_that_overrun_the_cap_do_not_hide_the_growth_of_the_others)
{
    struct game *base = capped(arena, NULL, false), *head = grown(arena, base, PHYSICS, 0.21);
    game_add(head, EXTRA, 100, 200, 11);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "regression");
}

TEST(a_cap_that_many_of_bases_frames_miss_still_hides_no_work)
{
    for (int skips = 0; skips <= 1; skips++) {
        struct game *base = capped(arena, NULL, false);
        base->cap_skips = skips;
        game_add(base, EXTRA, 330, 600, skips ? 16 : 600);
        struct game *head = game_copy(arena, base);
        game_add(head, PHYSICS, 0, 330, 6);
        CHECK_VERDICT(game_judged(arena, base, head, "{'threshold_pct': 1}"), "regression");
    }

    struct game *bare = capped(arena, NULL, false);
    bare->cap_skips = true;
    for (size_t frame = 0; frame < GAME_MAX_FRAMES; frame += 10)
        game_add(bare, PHYSICS, frame, frame + 1, 16);
    bare->blocks[PHYSICS].path = bare->blocks[RENDER].path = NULL;
    CHECK(caveat(game_judged(arena, bare, bare, "{}"), "cap_hides_change"));
}

TEST(a_gpu_that_is_the_busiest_in_one_scene_counts_there)
{
    struct game *base = grown(arena, capped(arena, "vsync", true), GPU, 2);
    game_add(base, GPU, 400, 600, 4);
    struct game *head = game_copy(arena, base);
    game_add(head, GPU, 400, 600, 6);
    const json_t *result = game_judged(arena, base, head, "{}");
    CHECK_VERDICT(result, "regression");
    CHECK_NEAR(strtod(text_at(result, "headline.figure"), NULL), 100 * 5.0 / 3 / 7, 2);
}

TEST(a_capped_frame_passes_only_if_the_gpu_held_too)
{
    for (int marked = 0; marked <= 1; marked++) {
        struct game *base = grown(arena, capped(arena, marked ? "vsync" : NULL, marked), GPU, 10);
        CHECK_VERDICT(game_judged(arena, base, base, "{}"), "pass");
        const json_t *result = game_judged(arena, base, grown(arena, base, GPU, 2), "{}");
        CHECK_VERDICT(result, "regression");
        CHECK_CONTAINS(text_at(result, "reason"), "Work on gpu rose by 20.0%");
    }

    struct game *idle = grown(arena, capped(arena, "vsync", true), GPU, 0.05);
    CHECK_VERDICT(game_judged(arena, idle, grown(arena, idle, GPU, 0.02), "{}"), "pass");
}

TEST(a_steady_seven_milliseconds_is_no_cap)
{
    struct game *base = game_new(arena), *renamed = game_new(arena);
    renamed->blocks[PHYSICS].path = "simulation";
    const struct game *heads[] = { base, renamed, grown(arena, base, PHYSICS, 0.1) };
    for (size_t i = 0; i < COUNT(heads); i++) {
        const json_t *result = game_judged(arena, base, heads[i], "{}");
        CHECK_VERDICT(result, "pass");
        CHECK(!caveat(result, "frame_rate_capped"));
    }
}

TEST(head_does_not_choose_what_counts_as_waiting)
{
    struct game *base = capped(arena, "vsync", true), *head = grown(arena, base, PHYSICS, 2);
    head->blocks[PHYSICS].wait = true;
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "regression");

    head->cap_ms = 0;
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "inconclusive");

    head = game_copy(arena, base);
    head->cap_block = "flip";
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "pass");
    head->cap_is_marked = false;
    CHECK_CONTAINS(text_at(game_judged(arena, base, head, "{}"), "reason"), "lacks a wait block");
}

TEST(marking_the_wait_as_advised_passes)
{
    CHECK_VERDICT(
        game_judged(arena, capped(arena, NULL, false), capped(arena, "vsync", true), "{}"), "pass");
}

TEST(a_cap_at_any_rate_hides_neither_work_nor_a_stall)
{
    const double rates_hz[] = { 20, 23.7, 64, 128 };
    for (size_t i = 0; i < 2 * COUNT(rates_hz); i++) {
        struct game *base = capped(arena, i % 2 ? "sleep" : NULL, i % 2);
        base->cap_ms = 1000 / rates_hz[i / 2];
        game_add(base, PHYSICS, 0, GAME_MAX_FRAMES, -2.5);
        game_add(base, RENDER, 0, GAME_MAX_FRAMES, -2.5);
        CHECK_VERDICT(game_judged(arena, base, base, "{}"), "pass");
        CHECK_VERDICT(game_judged(arena, base, grown(arena, base, PHYSICS, 4), "{}"), "regression");

        struct game *head = game_copy(arena, base);
        game_add(head, RENDER, 300, 301, 5);
        CHECK_CONTAINS(text_at(game_judged(arena, base, head, "{}"), "reason"),
                       "The work of frame 300 takes 7.0 ms in place of 2.0, in render.");
    }
}

TEST(frame_times_alone_at_a_displays_rate_never_pass)
{
    struct game *base = capped(arena, NULL, false);
    base->blocks[PHYSICS].path = base->blocks[RENDER].path = NULL;
    const json_t *result = game_judged(arena, base, base, "{}");
    CHECK_CONTAINS(text_at(result, "reason"), "Every run averages 60 frames a second");
    CHECK_TEXT(text_at(result, "conditions.free"), "no");
    CHECK_VERDICT(game_judged(arena, base, base,
                              "{'accepted': {'up_to_pct': 0, 'allow': ['cap'], 'reason': 'x'}}"),
                  "pass");
}

TEST(work_that_rises_on_a_resource_with_slack_passes_and_is_said_first)
{
    struct game *base = grown(arena, game_new(arena), GPU, 3);
    CHECK_TEXT(text_at(game_judged(arena, base, grown(arena, base, GPU, 1.5), "{}"), "reason"),
               "Work on gpu rose by 50.0%, most of all in draw, without lengthening frames here; "
               "other hardware may feel "
               "it. A 2% regression is ruled out.");
}

TEST(work_that_only_moves_between_threads_or_into_a_block_passes)
{
    struct game *base = game_new(arena);
    base->blocks[EXTRA] = (struct game_block){ MAIN_THREAD, "join", .wait = true };
    base->blocks[GPU].thread = "worker";
    base = grown(arena, grown(arena, base, EXTRA, 5), GPU, 5);
    struct game *head =
        grown(arena, grown(arena, grown(arena, base, EXTRA, -2), GPU, -2), PHYSICS, 2);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "pass");
    CHECK_VERDICT(game_judged(arena, head, base, "{}"), "pass");

    base = grown(arena, game_new(arena), EXTRA, 5);
    head = grown(arena, grown(arena, base, EXTRA, -2), PHYSICS, 2);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "pass");
}

/* The frame's own history is flat under a cap, however much the work in it varies. */
TEST(work_under_a_cap_is_held_to_its_own_history)
{
    struct game *base = capped(arena, "vsync", true);
    struct comparison_input *input =
        game_input(arena, base, grown(arena, base, PHYSICS, 0.7), SCHEDULE_STORED);
    struct frame_figures frames[30] = { 0 };
    double waits_ms[COUNT(frames)];
    input->history = frames;
    input->history_count = COUNT(frames);
    input->block_histories = &(struct block_history){ MAIN_THREAD, "vsync", waits_ms, waits_ms };
    input->block_history_count = 1;

    const double deviations[] = { 0.005, 0.1 };
    const char *verdicts[] = { "regression", "inconclusive" };
    for (size_t i = 0; i < COUNT(deviations); i++) {
        struct random random = { 3 };
        for (size_t job = 0; job < COUNT(frames); job++) {
            frames[job].mean_ms = frames[job].median_ms = base->cap_ms;
            waits_ms[job] = base->cap_ms - 7 * exp(deviations[i] * random_normal(&random));
        }
        CHECK_VERDICT(judged(input), verdicts[i]);
    }
}
