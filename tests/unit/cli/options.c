#include "tests/unit/harness/test.h"

#include "core/base/text.h"
#include "runner/cli/groups.h"

#include <string.h>

struct parsed {
    struct cli cli;
    struct policy policy;
    struct build_options build;
    struct words parents;
};

static const struct command with_path = { "look", .operand = "a PATH", .operand_count = 1 };
static const struct command with_command = { "time", .operand = "a COMMAND", .operand_count = 1,
                                             .takes_command = true };

/* NULL on a mistake. Words are separated by spaces. */
static struct parsed *parse(struct arena *arena, const struct command *command, const char *line,
                            struct error *err)
{
    struct parsed *parsed = arena_new(arena, struct parsed);
    struct cli *cli = &parsed->cli;
    *cli = (struct cli){ .arena = arena, .command = command };
    char *rest = arena_text(arena, line);
    for (const char *word; (word = strsep(&rest, " "));)
        *arena_push(arena, cli->arguments.items, cli->arguments.count) = word;

    parsed->policy = policy_default();
    cli_policy_options(cli, &parsed->policy);
    cli_build_options(cli, &parsed->build);
    cli_options(cli, &(struct cli_option){ "parent", "P", "", .list = &parsed->parents }, 1);
    return cli_parse(cli, err) ? parsed : NULL;
}

TEST(options_reach_their_destinations)
{
    const struct parsed *parsed = parse(arena, &with_path,
                                        "--threshold=5% --warmup 7 runs --flags --fast --lto no "
                                        "--parent a --parent=b --strict --json",
                                        err);
    CHECK(parsed);
    CHECK_NEAR(parsed->policy.threshold_pct, 5, 0);
    CHECK_EQUAL(parsed->policy.warmup, 7);
    CHECK_TEXT(parsed->build.flags, "--fast");
    CHECK_EQUAL(parsed->build.lto, KNOWN_FALSE);
    CHECK_EQUAL(parsed->build.pgo, KNOWN_NOT);
    CHECK_TEXT(parsed->parents.items[1], "b");
    CHECK_TEXT(parsed->cli.operands.items[0], "runs");
    CHECK(parsed->cli.strict && parsed->cli.json);
}

TEST(a_command_keeps_its_own_options)
{
    static const char *const lines[] = { "--warmup auto -- game --json", "game --json" };
    for (size_t i = 0; i < COUNT(lines); i++) {
        const struct parsed *parsed = parse(arena, &with_command, lines[i], err);
        CHECK(parsed && !parsed->cli.json);
        CHECK_TEXT(parsed->cli.operands.items[1], "--json");
        CHECK(!parsed->cli.operands.items[2]);
    }
}

TEST(mistakes_say_what_is_wanted)
{
    static const char *const cases[][2] = {
        { "a --treshold 3", "unknown option --treshold; did you mean --threshold?" },
        { "a -json", "did you mean --json?" },
        { "a --warm=3", "did you mean --warmup?" },
        { "a --threshold 0", "--threshold takes a number above 0 and up to 1000, not \"0\"" },
        { "a --threshold nan", "not \"nan\"" },
        { "a --warmup -1", "--warmup takes auto or a whole number from 0 to 1000000" },
        { "a --warmup 99999999999999999999", "whole number" },
        { "a --lto maybe", "--lto takes no or yes" },
        { "a --gate --strict", "--gate needs a value" },
        { "a --gate=", "--gate needs a value" },
        { "a --gate", "--gate needs a value" },
        { "a --strict=no", "--strict takes no value" },
        { "a --budget 1 --budget 2", "--budget is given twice" },
        { "a b", "unexpected argument \"b\"" },
        { "--strict", "look needs a PATH" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK(!parse(arena, &with_path, cases[i][0], err));
        CHECK_EQUAL(err->kind, ERR_USAGE);
        CHECK_CONTAINS(err->message, cases[i][1]);
    }
}

TEST(only_near_words_are_suggested)
{
    static const char *const names[] = { "run", "show", "compare" };
    CHECK_TEXT(text_nearest("shwo", names, COUNT(names)), "show");
    CHECK_TEXT(text_nearest("COMPAER", names, COUNT(names)), "compare");
    CHECK(!text_nearest("delete", names, COUNT(names)));
    CHECK(!text_nearest("", names, COUNT(names)));
}

TEST(names_sort_naturally)
{
    static const char *const sorted[] = { "run", "run-02", "run-2", "Run-3", "run-10", "run-10b" };
    for (size_t a = 0; a < COUNT(sorted); a++)
        for (size_t b = 0; b < COUNT(sorted); b++)
            CHECK((text_natural_order(sorted[a], sorted[b]) < 0) == (a < b));
}

TEST(words_are_quoted_for_a_shell_when_they_must_be)
{
    CHECK_TEXT(text_shell_word(arena, "./game"), "./game");
    CHECK_TEXT(text_shell_word(arena, ""), "''");
    CHECK_TEXT(text_shell_word(arena, "it's $HOME"), "'it'\\''s $HOME'");
}
