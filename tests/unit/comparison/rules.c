#include "core/base/text.h"
#include "tests/unit/comparison/fixture.h"
#include "tests/unit/harness/fuzz.h"

#include <string.h>

static const json_t *judged_by(struct fixture *fixture, const char *policy)
{
    fixture->input.policy = policy_of(fixture->arena, policy);
    return judged(&fixture->input);
}

/* Frames are `factor` times as long, and raster six times that much longer. */
static struct fixture *slowed(struct arena *arena, double factor, enum schedule schedule)
{
    struct fixture *fixture = fixture_new(arena, 6, no_noise);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, factor);
    fixture_input(fixture, schedule);
    return fixture;
}

TEST(a_block_gates_only_when_a_rule_names_it)
{
    struct fixture *fixture = slowed(arena, 1.015, SCHEDULE_LOCKSTEP);
    CHECK_TEXT(text_at(judged_by(fixture, "{}"), "verdict"), "pass");

    const json_t *result =
        judged_by(fixture, "{'rules': [{'block': 'main:r*', 'threshold_pct': 5}]}");
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK_TEXT(text_at(result, "reason"), "raster rose by 9.0%; the rule allows 5%.");
    CHECK_TEXT(text_at(result, "rules.0.rule.block"), "main:r*");

    result = judged_by(fixture,
                       "{'rules': [{'block': 'r*', 'threshold_pct': 5}], 'ignore': ['raster']}");
    CHECK(json_is_true(value_at(result, "withheld")));
    CHECK_EQUAL(json_array_size(value_at(result, "blocks")), SHEET_BLOCKS - 1);
    CHECK_CONTAINS(caveat(result, "rule_unmatched"), "\"r*\"");
}

TEST(budgets_never_use_lockstep_times)
{
    const char *tight = "{'rules': [{'frame': 'p99_ms', 'max': 2}, {'block': 'blur', 'max': 0.3}]}";
    struct fixture *fixture = slowed(arena, 1, SCHEDULE_LOCKSTEP);
    const json_t *result = judged_by(fixture, tight);
    CHECK_TEXT(text_at(result, "verdict"), "inconclusive");
    CHECK_CONTAINS(text_at(result, "reason"), "needs solo runs");

    struct run solo =
        sheet_to_run(arena, sheet_simulate(arena, &fixture->random, 120, 0.8, no_noise));
    fixture->input.solo = &solo;
    fixture->input.solo_count = 1;
    CHECK_TEXT(text_at(judged_by(fixture, tight), "verdict"), "pass");

    fixture_input(fixture, SCHEDULE_STORED)->base = (struct side){ 0 };
    result = judged_by(fixture, tight);
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK_CONTAINS(text_at(result, "reason"), "The frame's p99_ms is 2.2, with frame ");
    CHECK_CONTAINS(text_at(result, "rules.1.message"), "blur");
}

TEST(counter_and_checksum_rules_fail_a_change_that_costs_no_time)
{
    struct fixture *fixture = slowed(arena, 1, SCHEDULE_INTERLEAVED);
    CHECK_TEXT(text_at(judged_by(fixture, "{'rules': [{'checksum': true}]}"), "verdict"),
               "inconclusive");

    for (size_t run = 0; run < fixture->count; run++) {
        fixture_counter(arena, &fixture->base_runs[run], "draw_calls", 100);
        fixture_counter(arena, &fixture->head_runs[run], "draw_calls", 110);
        fixture->base_runs[run].checksum = "01";
        fixture->head_runs[run].checksum = "02";
    }
    const char *cases[][2] = {
        { "{'counter': 'draw_*', 'threshold_pct': 10, 'max': 110}",
          "A 2% regression is ruled out." },
        { "{'counter': 'draw_*', 'threshold_pct': 0}",
          "draw_calls rose by 10.0%; the rule allows 0%." },
        { "{'counter': '*calls', 'max': 105}", "draw_calls is 110; the rule allows 105." },
        { "{'checksum': true}", "Head's output differs from base's; the rule forbids it." },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_TEXT(text_at(judged_by(fixture, arena_printf(arena, "{'rules': [%s]}", cases[i][0])),
                           "reason"),
                   cases[i][1]);
}

TEST(an_acceptance_reaches_only_as_far_as_its_size)
{
    struct fixture *fixture = slowed(arena, 1.08, SCHEDULE_LOCKSTEP);
    const json_t *result =
        judged_by(fixture, "{'accepted': {'up_to_pct': 10, 'reason': 'shadows'}}");
    CHECK_TEXT(text_at(result, "verdict"), "pass");
    CHECK_TEXT(text_at(result, "accepted.reason"), "shadows");

    result = judged_by(fixture, "{'accepted': {'up_to_pct': 5, 'reason': 'shadows'}}");
    CHECK_TEXT(text_at(result, "verdict"), "regression");
    CHECK_CONTAINS(text_at(result, "reason"), "Only 5% was accepted.");

    result = judged_by(fixture, "{'report_only': true}");
    struct decision decision = decision_of(arena, result);
    CHECK(decision.verdict == VERDICT_REGRESSION && decision_enforced(&decision) == VERDICT_PASS);
}

TEST(a_renamed_block_meets_its_old_self)
{
    struct fixture *fixture = slowed(arena, 1.1, SCHEDULE_LOCKSTEP);
    for (size_t run = 0; run < fixture->count; run++)
        fixture->head_runs[run].blocks[4].path = "rasterise";
    CHECK_TEXT(text_at(judged_by(fixture, "{}"), "blocks.0.status"), "added");

    const json_t *result = judged_by(
        fixture,
        "{'renames': [{'from': 'raster', 'to': 'rasterise'}, {'from': 'blur', 'to': 'sort'}]}");
    CHECK_TEXT(text_at(result, "blocks.0.path"), "rasterise");
    CHECK_NEAR(figure_at(result, "blocks.0.change_pct"), 60, 0.01);
    CHECK_EQUAL(json_array_size(value_at(result, "blocks")), SHEET_BLOCKS);

    const struct rename renames[] = { { "ai", "brain" }, { "brain/paths", "nav" } };
    CHECK_TEXT(renames_apply(arena, renames, 2, "ai/paths/astar"), "nav/astar");
    CHECK_TEXT(renames_apply(arena, renames, 2, "aim"), "aim");
}

static bool matches_slowly(const char *pattern, const char *text)
{
    if (*pattern == '*')
        return matches_slowly(pattern + 1, text) || (*text && matches_slowly(pattern, text + 1));
    return *pattern == *text && (!*text || matches_slowly(pattern + 1, text + 1));
}

TEST(patterns_match_as_their_plain_definition_does)
{
    struct random random = { 6 };
    for (int round = 0; round < 20000; round++) {
        char pattern[8] = "", text[8] = "";
        for (size_t i = random_below(&random, sizeof pattern); i > 0; i--)
            pattern[i - 1] = "ab*"[random_below(&random, 3)];
        for (size_t i = random_below(&random, sizeof text); i > 0; i--)
            text[i - 1] = "ab"[random_below(&random, 2)];
        CHECK_EQUAL(text_matches(pattern, text), matches_slowly(pattern, text));
    }
}

TEST(a_wrong_policy_names_its_mistake)
{
    const char *cases[][2] = {
        { "{'treshold_pct': 2}", "unknown field \"treshold_pct\"" },
        { "{'threshold_pct': 0}", "cannot be 0" },
        { "{'warmup': -1}", "\"auto\" or a number of frames" },
        { "{'rules': [{'max': 1}]}", "rule 1: a rule names exactly one of" },
        { "{'rules': [{'frame': 'p98', 'max': 1}]}", "one of: mean_ms, median_ms" },
        { "{'rules': [{'block': 'a'}]}", "needs \"threshold_pct\" or \"max\"" },
        { "{'renames': [{'from': 'a/', 'to': 'b'}]}", "rename 1: block \"a/\" has an empty name" },
        { "{'rules': [{'block': 'a', 'max_fall_pct': 5}]}",
          "only a counter takes a limit on its fall" },
        { "{'rules': [{'counter': 'a', 'min': 5, 'max': 4}]}", "\"min\" is above \"max\"" },
        { "{'accepted': {'up_to_pct': 5, 'reason': 'x', 'allow': ['all']}}",
          "\"all\" cannot be allowed; choose from: hitches" },
        { "{'accepted': {'up_to_pct': 5}}", "\"reason\" is missing" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct policy policy;
        CHECK(!read_policy(arena, quoted(arena, cases[i][0]), &policy, err));
        CHECK_CONTAINS(err->message, cases[i][1]);
    }
}

static bool survives_the_wire(struct arena *arena, struct bytes text, struct error *err)
{
    struct policy sent, received;
    if (!read_policy(arena, text, &sent, err))
        return false;
    json_t *first = policy_to_json(&sent);
    CHECK(policy_from_json(arena, first, &received, err));
    json_t *second = policy_to_json(&received);
    CHECK(json_equal(first, second));
    CHECK(received.rule_count == sent.rule_count && received.rename_count == sent.rename_count);
    CHECK(received.ignored_count == sent.ignored_count && received.report_only == sent.report_only);
    json_decref(first);
    json_decref(second);
    return true;
}

TEST(a_policy_survives_the_wire_and_fuzzing)
{
    const char *full =
        "{'threshold_pct': 2.5, 'warmup': 20, 'budget_ms': 16.6, 'gate': 'update',"
        "'job_benchmarks': 3, 'report_only': true, 'ignore': ['debug/*'],"
        "'rules': [{'frame': 'p99_ms', 'max': 9}, {'block': '*', 'threshold_pct': 5},"
        "{'counter': 'hits', 'min': 1, 'max_fall_pct': 5}],"
        "'renames': [{'from': 'a', 'to': 'b'}],"
        "'stalls': false, 'stall_floor_ms': 4,"
        "'retrains': true, 'accepted': {'up_to_pct': 5, 'allow': ['hitches'], 'reason': "
        "'shadows'}}";
    CHECK(fuzz(survives_the_wire, quoted(arena, full), 2000) > 0);
}
