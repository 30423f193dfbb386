/* Sides whose times look comparable, and are not. */
#include "core/run/sections.h"
#include "tests/unit/comparison/game.h"

#define GATE_DRAW "{'gate': 'gpu:draw', 'warmup': 10}"

/* Its GPU takes 2 ms a frame, and every `step`-th frame has no time for it. */
static struct game *game_with_gaps(struct arena *arena, size_t step)
{
    struct game *game = game_new(arena);
    for (size_t frame = 0; frame < game->frames; frame++)
        game->blocks[GPU].ms[frame] = frame % step == step - 1 ? 0 : 2;
    return game;
}

TEST(a_gated_gpu_block_must_go_untimed_about_as_much_on_both_sides)
{
    const struct game *never = game_with_gaps(arena, SIZE_MAX), *often = game_with_gaps(arena, 4);
    const json_t *result = game_judged(arena, never, often, GATE_DRAW);
    CHECK_VERDICT(result, "incomparable");
    CHECK_CONTAINS(text_at(result, "reason"), "for 0% of base's time, and for 25% of head's");
    CHECK_VERDICT(game_judged(arena, often, never, GATE_DRAW), "incomparable");

    CHECK_VERDICT(game_judged(arena, often, often, GATE_DRAW), "pass");
    CHECK_VERDICT(game_judged(arena, never, game_with_gaps(arena, 100), GATE_DRAW), "pass");
    CHECK_VERDICT(game_judged(arena, never, often, "{}"), "pass");
}

TEST(a_gated_block_that_runs_only_in_the_warmup_does_not_pass)
{
    const char *policy = "{'gate': 'main:physics', 'warmup': 10}";
    struct game *early = game_new(arena);
    game_add(early, PHYSICS, 10, GAME_MAX_FRAMES, -3);
    const json_t *result = game_judged(arena, early, early, policy);
    CHECK_VERDICT(result, "incomparable");
    CHECK_CONTAINS(text_at(result, "reason"), "takes no time after the warmup");
}

/* The first frame holds a loading of 2 s. After it, each frame is `slope_ms` longer than the last.
 */
static const json_t *judged_after_loading(struct arena *arena, double slope_ms, bool by_clock)
{
    struct section_mark marks[] = { { "start", true, 0, 0 }, { "play", false, 0, 0 } };
    struct game *game = game_new(arena);
    game_add(game, EXTRA, 0, 1, 2000);
    for (size_t frame = 0; frame < game->frames; frame++)
        game->blocks[RENDER].ms[frame] += slope_ms * (double)frame;

    struct comparison_input *input = game_input(arena, game, game, SCHEDULE_INTERLEAVED);
    for (size_t i = 0; i < (size_t)2 * GAME_RUNS; i++) {
        struct error err;
        struct run *run = (struct run *)&(i % 2 ? &input->head : &input->base)->runs[i / 2];
        CHECK(run_set_sections(arena, run, (struct section_marks){ marks, COUNT(marks) }, &err));
        if (by_clock)
            run_note(arena, run, NOTE_LOADED_BY_CLOCK, "ended by the clock");
    }
    return judged(input);
}

TEST(a_loading_that_the_clock_ends_needs_a_steady_scene)
{
    const json_t *result = judged_after_loading(arena, 0.005, true);
    CHECK_VERDICT(result, "incomparable");
    CHECK_CONTAINS(text_at(result, "reason"), "may begin at different places in the scene");
    CHECK_TEXT(text_at(result, "sections.0.verdict"), "incomparable");
    CHECK_VERDICT(judged_after_loading(arena, 0, true), "pass");
    CHECK_VERDICT(judged_after_loading(arena, 0.005, false), "pass");
}
