#include "runner/config/gate.h"

#include "tests/unit/config/example.h"
#include "tests/unit/harness/test.h"

static const char *changes(struct arena *arena, const char *base_text, const char *head_text)
{
    struct config base = parsed(arena, base_text), head = parsed(arena, head_text);
    struct words sentences = config_changes(arena, &base, &head);
    const char *text = "";
    for (size_t i = 0; i < sentences.count; i++)
        text = arena_printf(arena, "%s%s\n", text, sentences.items[i]);
    return text;
}

TEST(a_config_under_a_gate_decides_only_how_it_is_built)
{
    struct config gate = parsed(arena, example_text);
    struct config head = parsed(arena, SMALLEST "    report_only: true\n"
                                                "threshold: 99\n"
                                                "variants: { o2: { build: ninja }, o0: }\n");
    struct config config = config_under_gate(arena, &gate, &head);
    CHECK(config.strict && !config.benchmarks->policy.report_only);
    CHECK_EQUAL(config.benchmark_count, 2);
    CHECK_NEAR(config.benchmarks->policy.threshold_pct, 3, 0);
    CHECK_TEXT(config.benchmarks->command, gate.benchmarks->command);

    CHECK_EQUAL(config.variant_count, 2);
    CHECK_TEXT(config.variants[0].build, "ninja");
    CHECK_TEXT(config.variants[1].build, "make lto");
    CHECK_TEXT(gate.variants[0].build, "make clean\nmake\n");
}

TEST(a_config_that_is_only_respelt_has_no_changes)
{
    CHECK_TEXT(changes(arena, SMALLEST "    ignore: [a, b]\n",
                       "# Tidied\nthreshold: 2%\nmax_time: 10m\nignore: [b, a]\n"
                       "benchmarks: { city: { command: './game' } }\n"),
               "");
}

TEST(every_change_to_a_config_is_told)
{
    static const struct {
        const char *added, *told;
    } cases[] = {
        { "strict: true", "\"strict\" goes from false to true" },
        { "accept_trailers: true", "\"accept_trailers\" goes from false to true" },
        { "max_time: 1", "\"max_time\" goes from 600 to 1" },
        { "baseline: stored", "\"baseline\" goes from \"ab\" to \"stored\"" },
        { "schedule: lockstep", "\"schedule\" goes from \"auto\" to \"lockstep\"" },
        { "main_branch: x", "\"main_branch\" goes from nothing to \"x\"" },
        { "machine: x", "\"machine\"" },
        { "fetch: x", "\"fetch\" is changed" },
        { "build: x", "For variant \"default\", \"build\" goes from nothing to \"x\"" },
        { "binary: x", "\"binary\" gains \"x\"" },
        { "flags: x", "\"flags\"" },
        { "compile_commands: x", "\"compile_commands\"" },
        { "profile_commit: x", "\"profile_commit\"" },
        { "variants: { o2: }", "Variant \"default\" is removed" },
        { "  forest: { command: x }", "Benchmark \"forest\" is added" },
        { "    version: 2", "\"version\"" },
        { "    capture: x", "\"capture\"" },
        { "    stream: x", "\"stream\"" },
        { "    frame_column: x", "\"frame_column\"" },
        { "    frame_marker: x", "\"frame_marker\"" },
        { "    inputs: x", "\"inputs\" gains \"x\"" },
        { "paths: x", "\"paths\" gains \"x\"" },
        { "setup: x", "\"setup\"" },
        { "teardown: x", "\"teardown\"" },
        { "length: 1m", "\"length\" goes from 0 to 60" },
        { "owners: { a: { blocks: b } }", "\"owners\" gains { name: \"a\", block: \"b\" }" },
        { "runs: 1", "\"runs\" goes from 10 to 1" },
        { "timeout: 1", "\"timeout\"" },
        { "accept_exit: 9", "\"accept_exit\" gains 9" },
        { "warmup: 500", "\"warmup\" goes from \"auto\" to 500" },
        { "threshold: 50", "For benchmark \"city\", \"threshold\" goes from 2 to 50" },
        { "budget: 5", "\"budget\" goes from nothing to 5" },
        { "gate: idle", "\"gate\" goes from nothing to \"idle\"" },
        { "report_only: true", "\"report_only\" goes from false to true" },
        { "ignore: '*'", "\"ignore\" gains \"*\"" },
        { "renames: { from: a, to: b }", "\"renames\" gains { from: \"a\", to: \"b\" }" },
        { "rules: { block: a, threshold: 5 }", "\"rules\" gains { block: \"a\", threshold: 5 }" },
        { "pin: { revision: v1, threshold: 5 }", "to { revision: \"v1\", threshold: 5 }" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *changed = arena_printf(arena, SMALLEST "%s\n", cases[i].added);
        CHECK_CONTAINS(changes(arena, SMALLEST, changed), cases[i].told);
        CHECK(*changes(arena, changed, SMALLEST));
    }
}

TEST(a_change_at_the_top_of_a_config_is_told_once)
{
    const char *base = SMALLEST "  forest: { command: x }\n  cave: { command: x }\n";
    CHECK_TEXT(changes(arena, base, arena_printf(arena, "%sthreshold: 9\n", base)),
               "For benchmark \"city\" and 2 others, \"threshold\" goes from 2 to 9. The gate "
               "follows once this is merged.\n");
}

TEST(a_config_that_changes_everything_is_told_in_a_page)
{
    struct buffer rules = { 0 };
    for (int i = 0; i < POLICY_MAX_ENTRIES; i++)
        buffer_printf(&rules, "- { block: b%d, max: 1 }\n", i);
    const char *text = arena_printf(arena, SMALLEST "rules:\n%s", buffer_finish(&rules, arena));
    struct config base = parsed(arena, text), head = parsed(arena, SMALLEST);
    struct words sentences = config_changes(arena, &base, &head);
    CHECK_EQUAL(sentences.count, 21);
    CHECK_TEXT(sentences.items[20], "framegate.yml has 236 more changes.");
}
