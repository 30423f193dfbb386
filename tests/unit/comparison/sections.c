#include "core/run/sections.h"
#include "core/comparison/adjustment.h"
#include "core/report/terminal.h"
#include "tests/unit/comparison/game.h"

#include <math.h>

#define COMBAT 540

/* Marks end with one that has no name. */
static const struct section_mark usual[] = {
    { "harbour", true, 0, 0 }, { "flight", false, 0, 0 }, { "combat", false, COMBAT, 0 }, { 0 }
};

static void mark(struct arena *arena, const struct side *side, const struct section_mark *marks)
{
    struct error err;
    struct section_marks list = { (struct section_mark *)marks, 0 };
    while (marks[list.count].name)
        list.count++;
    for (size_t i = 0; i < side->run_count; i++)
        CHECK(run_set_sections(arena, (struct run *)&side->runs[i], list, &err));
}

static struct game *loading_game(struct arena *arena, double loading_ms)
{
    struct game *game = game_new(arena);
    game_add(game, EXTRA, 0, 1, loading_ms);
    return game;
}

static struct comparison_input *input_of(struct arena *arena, const struct game *base,
                                         const struct game *head,
                                         const struct section_mark *of_head, const char *policy)
{
    struct comparison_input *input = game_input(arena, base, head, SCHEDULE_INTERLEAVED);
    mark(arena, &input->base, usual);
    mark(arena, &input->head, of_head);
    input->policy = policy_of(arena, policy);
    return input;
}

static const json_t *judged_under(struct arena *arena, const struct game *head, const char *policy)
{
    return judged(input_of(arena, loading_game(arena, 300), head, usual, policy));
}

#define ALLOWED "{'accepted': {'reason': 'new level', 'up_to_pct': 0, 'allow': ['frame_count']}}"

TEST(a_short_section_that_slows_is_not_lost_in_a_long_one)
{
    struct game *head = loading_game(arena, 300);
    game_add(head, PHYSICS, COMBAT, GAME_MAX_FRAMES, 0.56);
    CHECK_VERDICT(game_judged(arena, loading_game(arena, 300), head, "{}"), "pass");

    const json_t *result = judged_under(arena, head, "{}");
    CHECK_VERDICT(result, "regression");
    CHECK_TEXT(text_at(result, "section"), "combat");
    CHECK_TEXT(text_at(result, "culprit.path"), "physics");
    CHECK_NEAR(figure_at(result, "culprit.change_ms"), 0.56, 0.01);
    CHECK_NEAR(figure_at(result, "frame.change_pct"), 0.8, 0.05);
    CHECK_NEAR(figure_at(result, "sections.1.frame.change_pct"), 8, 0.1);
    CHECK_TEXT(text_at(result, "sections.0.verdict"), "pass");

    /* As a saved result is shown. */
    struct buffer out = { 0 };
    report_terminal(&(struct page){ arena, &out, PAGE_PLAIN }, comparison_from_json(arena, result),
                    NULL, NULL);
    const char *text = buffer_finish(&out, arena);
    CHECK_CONTAINS(text, "599 frames in 2 sections");
    CHECK_CONTAINS(text, "Section \"combat\": Mean frame time rose by 8.0%");
    CHECK_CONTAINS(text, "physics          3.00 ms    3.56 ms");
}

TEST(a_slowdown_in_every_section_names_none)
{
    struct game *head = loading_game(arena, 300);
    game_add(head, PHYSICS, 0, GAME_MAX_FRAMES, 0.35);
    const json_t *result = judged_under(arena, head, "{}");
    CHECK_VERDICT(result, "regression");
    CHECK(json_is_null(value_at(result, "section")));
}

TEST(sections_share_one_risk_of_a_false_failure)
{
    struct game *game = loading_game(arena, 300);
    const json_t *result = judged_under(arena, game, "{}");
    double margin = figure_at(result, "sections.1.frame.change_pct") -
                    figure_at(result, "sections.1.frame.low_pct");

    /* The same frames as a benchmark of their own, in a job of four. */
    struct comparison_input *input = input_of(arena, game, game, usual, "{'job_benchmarks': 4}");
    struct words combat = { (const char *[]){ "combat" }, 1 };
    struct run *sides[] = { *runs_split(arena, input->base.runs, GAME_RUNS, combat),
                            *runs_split(arena, input->head.runs, GAME_RUNS, combat) };
    for (size_t i = 0; i < 2 * GAME_RUNS; i++)
        sides[i % 2][i / 2].section_count = 0;
    input->base.runs = sides[0];
    input->head.runs = sides[1];
    result = judged(input);
    CHECK_NEAR(figure_at(result, "frame.change_pct") - figure_at(result, "frame.low_pct"), margin,
               1e-6);
}

TEST(a_load_time_is_reported_and_fails_only_by_a_rule)
{
    struct game *head = loading_game(arena, 900);
    const char *const passing[] = { "{}", "{'warmup': 0}",
                                    "{'rules': [{'loading': '*', 'max': 1000}]}" };
    for (size_t i = 0; i < COUNT(passing); i++) {
        const json_t *result = judged_under(arena, head, passing[i]);
        CHECK_VERDICT(result, "pass");
        CHECK_TEXT(text_at(result, "loadings.0.status"), "rose");
        CHECK_NEAR(figure_at(result, "loadings.0.head_ms"), 907, 5);
    }
    CHECK_CONTAINS(
        text_at(judged_under(arena, head, "{'rules': [{'loading': 'harbour', 'max': 500}]}"),
                "reason"),
        "The time to load harbour, in ms, is 90");
    CHECK_CONTAINS(
        text_at(judged_under(arena, head, "{'rules': [{'loading': 'h*', 'threshold_pct': 50}]}"),
                "reason"),
        "The time to load harbour rose by 19");
    CHECK(caveat(judged_under(arena, head, "{'rules': [{'loading': 'cave', 'max': 1}]}"),
                 "rule_unmatched"));
}

TEST(each_section_has_its_own_warmup_and_head_cannot_hide_in_it)
{
    struct game *base = loading_game(arena, 300);
    game_add(base, RENDER, COMBAT, COMBAT + 8, 7);
    struct game *head = game_copy(arena, base);
    const json_t *result = judged(input_of(arena, base, head, usual, "{}"));
    CHECK_VERDICT(result, "pass");
    CHECK_EQUAL(figure_at(result, "sections.0.warmup_frames"), 1);
    CHECK_EQUAL(figure_at(result, "sections.1.warmup_frames"), 8);
    CHECK_NEAR(figure_at(result, "frame.base_ms"), 7, 0.01);

    /* Players see the first frame of a section that follows no loading. */
    game_add(head, PHYSICS, COMBAT, COMBAT + 1, 60);
    result = judged(input_of(arena, base, head, usual, "{}"));
    CHECK_VERDICT(result, "regression");
    CHECK_EQUAL(figure_at(result, "hitches.0.frame"), COMBAT);
    CHECK_TEXT(text_at(result, "hitches.0.path"), "physics");
}

TEST(a_section_within_a_given_warmup_gets_its_own_and_is_still_judged)
{
    struct game *head = loading_game(arena, 300);
    const json_t *result = judged_under(arena, head, "{'warmup': 60}");
    CHECK_VERDICT(result, "pass");
    CHECK_EQUAL(figure_at(result, "sections.0.warmup_frames"), 60);
    CHECK_EQUAL(figure_at(result, "sections.1.warmup_frames"), 0);
    CHECK_CONTAINS(caveat(result, "short_section"), "no frames of the section \"combat\"");
    CHECK(!caveat(judged_under(arena, head, "{'warmup': 59}"), "short_section"));

    game_add(head, PHYSICS, COMBAT, GAME_MAX_FRAMES, 0.56);
    CHECK_VERDICT(judged_under(arena, head, "{'warmup': 60}"), "regression");

    struct summary summary;
    const struct side *side = &input_of(arena, head, head, usual, "{}")->head;
    CHECK(summary_make(arena, side->runs, side->run_count, 60, &summary, err));
    CHECK(summary.sections[0].warmup_frames == 60 && summary.sections[1].frames == 60);
}

TEST(a_name_in_a_rule_covers_its_repeats_and_no_other_name)
{
    CHECK(section_name_matches("combat", "combat #2"));
    CHECK(section_name_matches("combat #2", "combat #2"));
    CHECK(!section_name_matches("combat #2", "combat"));
    CHECK(!section_name_matches("combat", "combat training"));
}

TEST(a_rule_can_hold_in_one_section)
{
    struct game *game = loading_game(arena, 300);
    game_add(game, RENDER, COMBAT, GAME_MAX_FRAMES, 3);
    const struct {
        const char *rule, *verdict, *reason;
    } cases[] = {
        { "'frame': 'mean_ms', 'max': 8", "pass", "ruled out" },
        { "'section': 'flight', 'frame': 'mean_ms', 'max': 8", "pass", "ruled out" },
        { "'section': '*', 'frame': 'mean_ms', 'max': 8", "regression",
          "Section \"combat\": The frame's mean_ms is" },
        { "'section': 'combat', 'block': 'render', 'max': 5", "regression", "The time in render" },
        { "'section': 'cave', 'frame': 'p99_ms', 'max': 8", "inconclusive",
          "the section \"cave\" matches nothing" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *policy = arena_printf(arena, "{'rules': [{%s}]}", cases[i].rule);
        const json_t *result = judged(input_of(arena, game, game, usual, policy));
        CHECK_VERDICT(result, cases[i].verdict);
        CHECK_CONTAINS(text_at(result, "reason"), cases[i].reason);
    }
    struct policy policy;
    CHECK(!read_policy(
        arena, quoted(arena, "{'rules': [{'section': 'a', 'frame': 'startup_ms', 'max': 1}]}"),
        &policy, err));
    CHECK_CONTAINS(err->message, "\"startup_ms\" is measured once a run");
}

TEST(other_marks_withhold_a_pass_until_allowed_and_hide_no_slowdown)
{
    const struct {
        struct section_mark marks[5];
        const char *reason;
    } cases[] = {
        { { usual[0], usual[1] }, "Head lacks the section \"combat\"" },
        { { usual[0], usual[1], { "combat", false, 590, 0 } }, "at frame 590, in place of 540" },
        { { usual[0], usual[1], usual[2], { "end", false, 560, 0 } }, "adds the section \"end\"" },
        { { usual[0], usual[1], { "fight", false, COMBAT, 0 } }, "lacks the section \"combat\"" },
        { { usual[0], usual[1], { "arena", true, COMBAT, 0 }, usual[2] },
          "adds the loading \"arena\"" },
        { { usual[0], { "flight", false, 5, 0 }, usual[2] },
          "Section \"flight\": Head played 535 frames" },
    };
    struct game *base = loading_game(arena, 300), *slower = game_copy(arena, base);
    game_add(slower, PHYSICS, COMBAT, GAME_MAX_FRAMES, 0.56);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const json_t *result = judged(input_of(arena, base, base, cases[i].marks, "{}"));
        CHECK(json_is_true(value_at(result, "withheld")));
        CHECK_CONTAINS(text_at(result, "reason"), cases[i].reason);
        CHECK_CONTAINS(text_at(result, "next_step"), "--allow frame_count");
        result = judged(input_of(arena, base, base, cases[i].marks, ALLOWED));
        CHECK_VERDICT(result, "pass");
        CHECK_TEXT(text_at(result, "accepted.reason"), "new level");
        CHECK_VERDICT(judged(input_of(arena, base, slower, cases[i].marks, ALLOWED)), "regression");
    }
}

TEST(a_long_loading_does_not_make_a_shorter_section_look_like_one_of_fixed_time)
{
    struct game *base = loading_game(arena, 100000);
    const struct section_mark later[] = { usual[0], { "flight", false, 100, 0 }, usual[2], { 0 } };
    CHECK(caveat(judged(input_of(arena, base, base, later, "{}")), "frame_counts_differ"));
}

TEST(the_first_marks_of_a_program_that_loads_leave_nothing_to_compare)
{
    struct game *game = game_new(arena);
    struct comparison_input *input = game_input(arena, game, game, SCHEDULE_INTERLEAVED);
    mark(arena, &input->head,
         (struct section_mark[]){ usual[0], { "flight", false, 40, 0 }, { 0 } });
    const json_t *result = judged(input);
    CHECK_VERDICT(result, "incomparable");
    CHECK_CONTAINS(text_at(result, "next_step"), "--allow incomparable");
}

TEST(a_gate_is_judged_in_the_sections_that_run_it)
{
    struct game *base = loading_game(arena, 300);
    base->blocks[EXTRA] = (struct game_block){ MAIN_THREAD, .path = "enemies" };
    game_add(base, EXTRA, COMBAT, GAME_MAX_FRAMES, 1);
    struct game *head = game_copy(arena, base);
    CHECK_VERDICT(judged(input_of(arena, base, head, usual, "{'gate': 'enemies'}")), "pass");
    game_add(head, EXTRA, COMBAT, GAME_MAX_FRAMES, 0.1);
    const json_t *result = judged(input_of(arena, base, head, usual, "{'gate': 'enemies'}"));
    CHECK_TEXT(text_at(result, "section"), "combat");
    CHECK_EQUAL(json_array_size(value_at(result, "sections")), 1);
}

TEST(history_gets_a_ratio_for_each_section_and_loading)
{
    struct game *head = loading_game(arena, 600);
    game_add(head, PHYSICS, COMBAT, GAME_MAX_FRAMES, 0.7);
    const json_t *result = judged_under(arena, head, "{}");
    struct ratios ratios = ratios_of(arena, comparison_from_json(arena, result));
    CHECK_NEAR(ratios.percent.change, 1, 0.05);
    CHECK_TEXT(ratios.blocks[0].name.thread, LOADING_ROLE);
    CHECK_NEAR(ratios.blocks[0].head_self / ratios.blocks[0].base_self, 607.0 / 307, 0.02);
    CHECK_TEXT(ratios.blocks[1].name.path, "combat");
    CHECK_NEAR(ratios.blocks[1].head_self / ratios.blocks[1].base_self, 1.1, 0.002);
}

TEST(a_cooldown_sets_the_last_frames_apart_and_no_others)
{
    struct game *base = game_new(arena), *head = game_new(arena);
    game_add(head, RENDER, 599, 600, 200);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "regression");
    CHECK_VERDICT(game_judged(arena, base, head, "{'cooldown': 1}"), "pass");
    game_add(head, RENDER, 598, 599, 200);
    CHECK_VERDICT(game_judged(arena, base, head, "{'cooldown': 1}"), "regression");

    head = game_new(arena);
    head->frames -= 3;
    CHECK(caveat(game_judged(arena, base, head, "{'cooldown': 5}"), "frame_counts_differ"));

    head = loading_game(arena, 300);
    game_add(head, RENDER, COMBAT - 1, COMBAT, 200);
    CHECK_VERDICT(judged_under(arena, head, "{'cooldown': 1}"), "pass");

    struct comparison comparison;
    CHECK(!comparison_make(arena, input_of(arena, head, head, usual, "{'cooldown': 60}"),
                           &comparison, err));
    CHECK_CONTAINS(
        err->message,
        "section \"combat\": base: run 1 has 60 frames, so a warmup of 0 with a cooldown of 60");
}
