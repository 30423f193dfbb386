#include "core/base/text.h"
#include "runner/config/gate.h"
#include "tests/unit/config/example.h"
#include "tests/unit/harness/fuzz.h"

#include <string.h>

static const char *mistake(struct arena *arena, const char *text)
{
    struct config config;
    struct error err;
    CHECK(!config_parse(arena, "f.yml", bytes_of(text), &config, &err));
    return arena_text(arena, err.message);
}

static const char *repeated(struct arena *arena, const char *piece, size_t times)
{
    struct buffer text = { 0 };
    while (times--)
        buffer_puts(&text, piece);
    return buffer_finish(&text, arena);
}

TEST(the_smallest_config_gets_every_default)
{
    struct config config = parsed(arena, SMALLEST);
    CHECK_EQUAL(config.variant_count, 1);
    CHECK_TEXT(config.variants->name, "default");
    CHECK(!config.variants->build && !config.strict && !config.accept_trailers);
    CHECK_NEAR(config.max_time_s, 600, 0);
    CHECK(words_have(config.benchmarks->variants, "default"));
    CHECK_EQUAL(config.benchmarks->runs, 10);
    CHECK_EQUAL(config.benchmarks->policy.warmup, WARMUP_AUTO);
    CHECK_NEAR(config.benchmarks->policy.threshold_pct, 2, 0);
}

TEST(the_keys_of_a_config_reach_their_fields)
{
    struct config config = parsed(arena, example_text);
    CHECK(config.strict && config.accept_trailers);
    CHECK(config.baseline == BASELINE_STORED && config.schedule == AB_INTERLEAVED);
    CHECK_NEAR(config.max_time_s, 90, 0);
    CHECK_TEXT(config.main_branch, "trunk");
    CHECK_TEXT(config.machine, "rack");
    CHECK_TEXT(config.fetch, "sh sync.sh");
    CHECK_TEXT(config.variants[0].build, "make clean\nmake\n");
    CHECK_TEXT(config.variants[0].binaries.items[0], "game");
    CHECK_TEXT(config.variants[1].binaries.items[1], "b");
    CHECK_NEAR(config.variants[1].build_timeout_s, 7200, 0);

    const struct config_benchmark *city = &config.benchmarks[0];
    CHECK_TEXT(city->version, "1.10");
    CHECK_TEXT(city->inputs.items[1], "config.ini");
    CHECK_TEXT(city->capture, "frames.csv");
    CHECK_EQUAL(city->accepted_codes[1], 4);
    CHECK_NEAR(city->timeout_s, 90, 0);
    CHECK_TEXT(city->pin.revision, "v1.0");
    CHECK_EQUAL(city->policy.warmup, 20);
    CHECK_NEAR(city->policy.budget_ms, 8.3, 0);
    CHECK_TEXT(city->policy.gate, "render:submit");
    CHECK_TEXT(city->policy.renames->to, "update");
}

TEST(a_benchmark_overrides_the_configs_values_and_adds_to_its_lists)
{
    struct config config = parsed(arena, example_text);
    const struct config_benchmark *city = &config.benchmarks[0], *forest = &config.benchmarks[1];
    CHECK_NEAR(city->policy.threshold_pct, 3, 0);
    CHECK_NEAR(forest->policy.threshold_pct, 7.5, 0);
    CHECK_EQUAL(forest->runs, 7);
    CHECK_TEXT(forest->command, city->command);
    CHECK(forest->policy.report_only && !city->policy.report_only && !forest->pin.revision);
    CHECK(words_have(city->variants, "o2") && !words_have(forest->variants, "o2"));

    CHECK_EQUAL(forest->policy.rule_count, 4);
    const enum rule_kind kinds[] = { RULE_FRAME, RULE_BLOCK, RULE_COUNTER, RULE_CHECKSUM };
    for (size_t i = 0; i < COUNT(kinds); i++)
        CHECK_EQUAL(forest->policy.rules[i].kind, kinds[i]);
    CHECK_TEXT(forest->policy.ignored[0], "debug/*");
}

TEST(a_mistake_in_a_config_names_its_line_and_cause)
{
    static const struct {
        const char *text, *message;
    } mistakes[] = {
        { "", "f.yml:1: \"benchmarks\" needs at least one name" },
        { SMALLEST "    treshold: 3\n",
          "f.yml:4: a benchmark has no key \"treshold\"; did you mean \"threshold\"?" },
        { SMALLEST "max-time: 3\n", ":4: the top level has no key \"max-time\"; did you mean" },
        { SMALLEST "    build: make\n", ":4: \"build\" belongs in a variant or at the top level" },
        { SMALLEST "    strict: true\n", ":4: \"strict\" belongs at the top level" },
        { SMALLEST "command: x\n", ":4: \"command\" belongs in a benchmark" },
        { SMALLEST "  threshold: 3\n", ":4: \"threshold\" stands where a benchmark's name should" },
        { SMALLEST "url: x\n", ":4: \"url\" does not belong here" },
        { SMALLEST "    command: x\n", ":4: duplicate key \"command\"; it is also on line 3" },
        { SMALLEST "\truns: 3\n", ":4: this line is indented with a tab" },
        { SMALLEST "\xc2\xa0\xc2\xa0  runs: 3\n", ":4: this line has a no-break space" },
        { SMALLEST "    runs:\xc2\xa0 3\n", ":4: this line has a no-break space" },
        { "```yaml\n" SMALLEST "```\n", ":1: this is a Markdown fence" },
        { SMALLEST "    runs: 0\n",
          ":4: \"runs\" takes a whole number from 1 to 200; found \"0\"" },
        { SMALLEST "    runs:\n", "found nothing" },
        { SMALLEST "    threshold: 2,5\n", ":4: \"threshold\" takes a percentage" },
        { SMALLEST "    threshold: nan\n", "takes a percentage" },
        { SMALLEST "    threshold: 0\n", "above 0" },
        { SMALLEST "    timeout: 5ms\n", "a time such as 90s" },
        { SMALLEST "    budget: 1e300\n", ":4: \"budget\" takes" },
        { SMALLEST "    accept_exit: 256\n", "from 0 to 255" },
        { SMALLEST "    variants: [defualt]\n", ":4: there is no variant \"defualt\"; did you" },
        { SMALLEST "    variants: [default, default]\n",
          ":4: \"variants\" names \"default\" twice" },
        { SMALLEST "    inputs: /assets\n", ":4: \"inputs\" must be relative" },
        { SMALLEST "    pin: { revision: v1 }\n", ":4: a pin needs" },
        { SMALLEST "binary: /bin/game\n", ":4: \"binary\" must be relative" },
        { SMALLEST "schedule: fast\n", "one of auto, lockstep, interleaved" },
        { SMALLEST "rules:\n- block: a\n", ":5: the rule needs \"threshold\" or \"max\"" },
        { SMALLEST "rules:\n- { frame: p98_ms, max: 1 }\n", ":5: \"frame\" is \"p98_ms\"" },
        { SMALLEST "rules:\n- { block: a, counter: b, max: 1 }\n", ":5: a rule has exactly one" },
        { SMALLEST "renames: [{ from: a }]\n", ":4: a rename needs" },
        { SMALLEST "ignore: [*debug]\n", "if it is a pattern, put it in quotes" },
        { SMALLEST "build: echo a: b\n", ":4: not valid YAML" },
        { SMALLEST "build: \"a\\0b\"\n", ":4: text cannot hold a zero byte" },
        { SMALLEST "rules: !include more.yml\n", ":4: YAML tags have no meaning" },
        { SMALLEST "---\nstrict: true\n", ":4: a second document" },
        { SMALLEST "  forest: {}\n", ":4: benchmark \"forest\" needs a \"command\"" },
        { SMALLEST "  forest: { command: $FRAMEGATE_BINARY }\n", "has no \"binary\"" },
    };
    for (size_t i = 0; i < COUNT(mistakes); i++)
        CHECK_CONTAINS(mistake(arena, mistakes[i].text), mistakes[i].message);
}

TEST(a_config_past_a_limit_is_refused)
{
    const char *bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
    for (int level = 1; level < 15; level++)
        bomb = arena_printf(arena, "%sa%d: &a%d [%s]\n", bomb, level, level,
                            repeated(arena, arena_printf(arena, "*a%d, ", level - 1), 8));
    CHECK_CONTAINS(mistake(arena, bomb), "aliases expand the file past the limit of 4 MiB");
    CHECK_CONTAINS(mistake(arena, "a: &a [*a]"), "has no anchor above it");
    CHECK_CONTAINS(mistake(arena, repeated(arena, "[", 500000)), "limit of 16 levels");
    CHECK_CONTAINS(mistake(arena, repeated(arena, "- x\n", 257)), "limit of 256 entries");
    CHECK_CONTAINS(mistake(arena, repeated(arena, "#", CONFIG_MAX_BYTES + 1)), "limit of 1 MiB");

    const char *patterns = repeated(arena, "x, ", 200);
    const char *both =
        arena_printf(arena, SMALLEST "    ignore: [%s]\nignore: [%s]\n", patterns, patterns);
    CHECK_CONTAINS(mistake(arena, both), ":4: with those at the top of the file");
}

enum saving {
    WITH_MARK,
    WITH_CRLF,
    AS_UTF16_LITTLE,
    AS_UTF16_BIG,
    SAVING_COUNT,
};

/* The example's only character beyond ASCII is é. */
static struct bytes saved_as(struct arena *arena, enum saving saving)
{
    static const char *const marks[SAVING_COUNT] = { "\xef\xbb\xbf", "", "\xff\xfe", "\xfe\xff" };
    struct buffer out = { 0 };
    buffer_puts(&out, marks[saving]);
    for (const char *next = example_text; *next; next++) {
        char byte = *next;
        if (saving >= AS_UTF16_LITTLE && byte == '\xc3') {
            byte = '\xe9';
            next++;
        }
        if (saving == WITH_CRLF && byte == '\n')
            buffer_putc(&out, '\r');
        if (saving == AS_UTF16_BIG)
            buffer_putc(&out, 0);
        buffer_putc(&out, byte);
        if (saving == AS_UTF16_LITTLE)
            buffer_putc(&out, 0);
    }
    size_t size = out.size;
    return (struct bytes){ (const uint8_t *)buffer_finish(&out, arena), size };
}

TEST(a_config_means_the_same_however_it_was_saved)
{
    struct config clean = parsed(arena, example_text);
    for (enum saving saving = WITH_MARK; saving < SAVING_COUNT; saving++) {
        struct config config;
        CHECK(config_parse(arena, "f.yml", saved_as(arena, saving), &config, err));
        CHECK_EQUAL(config_changes(arena, &clean, &config).count, 0);
    }
    CHECK(!config_parse(arena, "f.yml", text_bytes("runs: 3\n# d\351cor\n"), &clean, err));
    CHECK_TEXT(err->message, "f.yml:2: the byte 0xe9 is not UTF-8; save the file as UTF-8");
}

/* Whatever is accepted equals itself, and has policies that the collector would take. */
static bool read_config(struct arena *arena, struct bytes input, struct error *err)
{
    struct config config;
    if (!config_parse(arena, "f.yml", input, &config, err)) {
        CHECK(text_starts_with(err->message, "f.yml:") && strchr("123456789", err->message[6]));
        return false;
    }
    CHECK_EQUAL(config_changes(arena, &config, &config).count, 0);
    for (size_t i = 0; i < config.benchmark_count; i++) {
        struct policy policy;
        json_t *sent = policy_to_json(&config.benchmarks[i].policy);
        bool taken = policy_from_json(arena, sent, &policy, err);
        json_decref(sent);
        CHECK_TEXT(taken ? "" : err->message, "");
    }
    return true;
}

TEST(a_damaged_config_is_read_or_refused)
{
    CHECK(fuzz(read_config, bytes_of(example_text), 1500) > 0);
}
