/* Frames that are held to a refresh rate. */
#include "tests/unit/comparison/game.h"

#include <math.h>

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

TEST(an_ordinary_block_that_shrinks_as_others_grow_withholds_a_pass)
{
    struct game *base = capped(arena, "present", false);
    const json_t *result = game_judged(arena, base, grown(arena, base, PHYSICS, 0.7), "{}");
    CHECK_VERDICT(result, "inconclusive");
    CHECK_CONTAINS(text_at(result, "reason"), "grown by 10.0%, but only if present is a wait");
    CHECK(caveat(result, "frame_rate_capped"));
}

TEST(frames_that_overrun_the_cap_do_not_hide_the_growth_of_the_others)
{
    struct game *base = capped(arena, NULL, false), *head = grown(arena, base, PHYSICS, 0.21);
    game_add(head, EXTRA, 100, 200, 11);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "inconclusive");
}

TEST(a_capped_frame_passes_only_if_the_gpu_held_too)
{
    for (int marked = 0; marked <= 1; marked++) {
        struct game *base = grown(arena, capped(arena, marked ? "vsync" : NULL, marked), GPU, 10);
        CHECK_VERDICT(game_judged(arena, base, base, "{}"), "pass");
        const json_t *result = game_judged(arena, base, grown(arena, base, GPU, 2), "{}");
        CHECK_VERDICT(result, "inconclusive");
        CHECK_CONTAINS(text_at(result, "reason"), "The work of the gpu thread grew by 20.0%.");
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
    CHECK_CONTAINS(text_at(game_judged(arena, base, head, "{}"), "reason"), "wait blocks differ");
    CHECK_VERDICT(game_judged(arena, base, head, "{'renames': [{'from': 'vsync', 'to': 'flip'}]}"),
                  "pass");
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
