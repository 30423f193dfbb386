/* Rules on blocks, counters and memory, and what an acceptance waives. */
#include "tests/unit/comparison/game.h"

#define CHECK_REASON(result, reason) CHECK_TEXT(text_at(result, "reason"), reason)
#define ACCEPTED "'accepted': {'reason': 'fog', 'up_to_pct': 5"

static struct game *slower(struct arena *arena, double pct)
{
    struct game *game = game_new(arena);
    game_add(game, PHYSICS, 0, GAME_MAX_FRAMES, 7 * pct / 100);
    return game;
}

TEST(an_acceptance_becomes_the_threshold)
{
    struct game *base = game_new(arena);
    const json_t *result = game_judged(arena, base, slower(arena, 4), "{" ACCEPTED "}}");
    CHECK_VERDICT(result, "pass");
    CHECK_REASON(result, "Mean frame time changed by +4.0%. Accepted up to 5%: fog");
    CHECK_NEAR(figure_at(result, "threshold_pct"), 5, 0);
    CHECK(json_is_null(value_at(game_judged(arena, base, base, "{" ACCEPTED "}}"), "accepted")));

    struct fixture *noisy = fixture_new(arena, 10, (struct disturbance){ .run_deviation = 0.02 });
    fixture_slow(noisy, 0, FIXTURE_FRAMES, 1.04);
    fixture_input(noisy, SCHEDULE_INTERLEAVED)->policy = policy_of(arena, "{" ACCEPTED "}}");
    result = judged(&noisy->input);
    CHECK(figure_at(result, "frame.change_pct") < 5 && figure_at(result, "frame.high_pct") > 5);
    CHECK_VERDICT(result, "pass");
}

TEST(an_acceptance_waives_only_what_it_names)
{
    struct game *base = game_new(arena), *hitching = slower(arena, 3),
                *different = slower(arena, 3);
    game_add(hitching, RENDER, 300, 301, 20);
    base->checksum = "01";
    different->checksum = "02";
    const struct {
        const struct game *head;
        const char *rules, *allowance;
    } cases[] = {
        { hitching, "", "hitches" },
        { different, "{'checksum': true}", "checksum" },
        { different, "{'block': 'physics', 'threshold_pct': 5}", "rules" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        for (size_t allowed = 0; allowed < COUNT(cases); allowed++) {
            const json_t *result =
                game_judged(arena, base, cases[i].head,
                            arena_printf(arena, "{'rules': [%s], " ACCEPTED ", 'allow': ['%s']}}",
                                         cases[i].rules, cases[allowed].allowance));
            CHECK_VERDICT(result, allowed == i ? "pass" : "regression");
            CHECK_EQUAL(json_is_object(value_at(result, "accepted")), allowed == i);
        }
    }
}

TEST(a_rule_whose_block_is_gone_withholds_a_pass_until_it_is_renamed)
{
#define RULE "'rules': [{'block': 'physics', 'threshold_pct': 2}]"
#define RENAME "'renames': [{'from': 'physics', 'to': 'debug/sim'}], 'ignore': ['debug/*']"
    struct game *base = game_new(arena), *head = slower(arena, 1.5);
    head->blocks[PHYSICS].path = "debug/sim";
    const json_t *result = game_judged(arena, base, head, "{" RULE "}");
    CHECK_VERDICT(result, "inconclusive");
    CHECK_REASON(result, "A rule names the block physics, which head does not have.");
    CHECK_CONTAINS(text_at(result, "next_step"), "renames");
    CHECK_REASON(game_judged(arena, base, head, "{" RULE "," RENAME "}"),
                 "debug/sim rose by 3.5%; the rule allows 2%.");

    /* While the old block is there, the rename cannot point the rule at another. */
    head = slower(arena, 1.5);
    head->blocks[EXTRA].path = "debug/sim";
    game_add(head, EXTRA, 0, GAME_MAX_FRAMES, 0.001);
    CHECK_REASON(game_judged(arena, base, head, "{" RULE "," RENAME "}"),
                 "physics rose by 3.5%; the rule allows 2%.");
}

TEST(a_gated_block_is_followed_through_a_rename)
{
    struct game *head = slower(arena, 3);
    head->blocks[PHYSICS].path = "sim";
    CHECK_VERDICT(game_judged(arena, game_new(arena), head, "{'gate': 'physics'}"), "incomparable");
    const json_t *result =
        game_judged(arena, game_new(arena), head,
                    "{'gate': 'main:physics', 'renames': [{'from': 'physics', 'to': 'sim'}]}");
    CHECK_NEAR(figure_at(result, "frame.change_pct"), 7, 0.1);
}

static struct game *counting(struct arena *arena, size_t step, double value)
{
    struct game *game = game_new(arena);
    game_count(game, "n", step, value);
    return game;
}

TEST(the_limits_of_a_counter_hold_in_every_frame)
{
    const char *rule = "{'rules': [{'counter': 'n', 'min': 40000000, 'max': 100000000}]}";
    struct game *base = counting(arena, 1, 5e7), *head = game_copy(arena, base);
    CHECK_VERDICT(game_judged(arena, base, head, rule), "pass");
    head->readings[400] = 4e8;
    CHECK_REASON(game_judged(arena, base, head, rule),
                 "n reaches 400000000 in frame 400; the rule allows 100000000.");
    head->readings[400] = 12;
    CHECK_REASON(game_judged(arena, base, head, rule),
                 "n reaches 12 in frame 400; the rule asks for 40000000 or more.");
}

TEST(rare_events_are_judged_by_their_whole_amount)
{
    const char *rule = "{'rules': [{'counter': 'n', 'threshold_pct': 10}]}";
    struct game *none = game_new(arena), *rare = counting(arena, 300, 1);
    const json_t *result = game_judged(arena, rare, counting(arena, 30, 1), rule);
    CHECK_REASON(result, "n rose by 900.0%; the rule allows 10%.");
    CHECK_NEAR(figure_at(result, "counters.0.base_total"), 2, 1e-9);
    CHECK_NEAR(figure_at(result, "counters.0.head_total"), 20, 1e-9);

    CHECK_REASON(game_judged(arena, none, rare, rule), "n rose from zero; the rule allows 10%.");
    CHECK_VERDICT(game_judged(arena, rare, none, rule), "pass");
    CHECK_VERDICT(game_judged(arena, rare, counting(arena, 600, 2), rule), "pass");
    CHECK_REASON(game_judged(arena, counting(arena, 1, 5), none, rule),
                 "A rule names the counter n, which head does not have.");
}

TEST(a_rate_can_be_kept_from_falling)
{
    const char *rule = "{'rules': [{'counter': 'n', 'max_fall_pct': 5}]}";
    struct game *base = counting(arena, 1, 100);
    CHECK_REASON(game_judged(arena, base, counting(arena, 1, 90), rule),
                 "n fell by 10.0%; the rule allows 5%.");
    CHECK_VERDICT(game_judged(arena, base, counting(arena, 1, 95), rule), "pass");
    CHECK_VERDICT(game_judged(arena, base, counting(arena, 1, 900), rule), "pass");
    CHECK_CONTAINS(text_at(game_judged(arena, base, base,
                                       "{'rules': [{'frame': 'low_1pct_fps', 'min': 200}]}"),
                           "reason"),
                   "low_1pct_fps is 142");
}

TEST(a_tiny_rise_is_not_rounded_to_nothing_or_to_its_limit)
{
    struct game *base = counting(arena, 1, 100000);
    CHECK_REASON(game_judged(arena, base, counting(arena, 1, 100002),
                             "{'rules': [{'counter': 'n', 'threshold_pct': 0}]}"),
                 "n rose by 0.002%; the rule allows 0%.");
    CHECK_REASON(game_judged(arena, base, counting(arena, 1, 105010),
                             "{'rules': [{'counter': 'n', 'threshold_pct': 5}]}"),
                 "n rose by 5.01%; the rule allows 5%.");
}

TEST(memory_is_reported_and_gates_only_by_a_rule)
{
    const char *rule = "{'rules': [{'frame': 'peak_memory_mib', 'threshold_pct': 10}]}";
    struct game *base = game_new(arena), *head = game_new(arena);
    head->peak_memory_mib = 206;
    CHECK_CONTAINS(text_at(game_judged(arena, base, head, rule), "reason"), "cannot be checked");

    base->peak_memory_mib = 6;
    const json_t *result = game_judged(arena, base, head, "{}");
    CHECK_VERDICT(result, "pass");
    CHECK_NEAR(figure_at(result, "memory.head_mib"), 206, 1e-6);
    CHECK_REASON(game_judged(arena, base, head, rule),
                 "peak_memory_mib rose by 3333.3%; the rule allows 10%.");

    struct comparison_input *input = game_input(arena, base, head, SCHEDULE_LOCKSTEP);
    input->policy = policy_of(arena, "{'rules': [{'frame': 'peak_memory_mib', 'max': 100}]}");
    CHECK_REASON(judged(input), "The frame's peak_memory_mib is 206; the rule allows 100.");
}

TEST(any_figure_takes_a_threshold_and_a_limit_names_its_frame)
{
    struct game *base = game_new(arena), *head = game_new(arena);
    game_add(head, RENDER, 300, 308, 3);
    game_add(head, RENDER, 304, 305, 1);
    CHECK_VERDICT(game_judged(arena, base, head, "{}"), "pass");
    const char *figures[] = { "p99_ms", "max_ms", "low_1pct_fps" };
    for (size_t i = 0; i < COUNT(figures); i++) {
        const char *rule =
            arena_printf(arena, "{'rules': [{'frame': '%s', 'threshold_pct': 10}]}", figures[i]);
        CHECK_VERDICT(game_judged(arena, base, head, rule), "regression");
        CHECK_VERDICT(game_judged(arena, base, base, rule), "pass");
    }
    CHECK_CONTAINS(
        text_at(game_judged(arena, base, head, "{'rules': [{'frame': 'max_ms', 'max': 9}]}"),
                "reason"),
        ", with frame 304 the slowest; the rule allows 9.");
}
