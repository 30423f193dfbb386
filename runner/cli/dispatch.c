#include "runner/cli/cli.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/cli/help.h"
#include "runner/forge/detect.h"
#include "runner/os/system.h"

#include <errno.h>
#include <string.h>

/* A script that asks for JSON gets it even when the rest of its command line makes no sense. */
static bool mentions_json(struct words words)
{
    for (size_t i = 0; i < words.count && !text_equal(words.items[i], "--"); i++)
        if (text_equal(words.items[i], "--json"))
            return true;
    return false;
}

static bool find_command(struct cli *cli, const struct command *const *commands, size_t count,
                         const char *name, struct error *err)
{
    const char **names = arena_array(cli->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = commands[i]->name;
        if (text_equal(names[i], name)) {
            cli->command = commands[i];
            return true;
        }
    }
    const char *meant = text_nearest(name, names, count);
    if (meant)
        return fail(err, ERR_USAGE, "unknown command \"%s\"; did you mean %s?", name, meant);
    if (name[0] == '-')
        return fail(err, ERR_USAGE, "a command must come before %s", name);
    return fail(err, ERR_USAGE, "unknown command \"%s\"", name);
}

static void print_version(const struct cli *cli)
{
    if (cli->json)
        console_print_json(json_pack("{s:s}", "version", FRAMEGATE_VERSION));
    else
        puts("framegate " FRAMEGATE_VERSION);
}

static bool dispatch(struct cli *cli, const struct command *const *commands, size_t count,
                     struct words words, struct error *err)
{
    const char *first = words.count ? words.items[0] : NULL;
    if (text_equal(first, "--version") || text_equal(first, "version")) {
        print_version(cli);
        return true;
    }

    bool help = text_equal(first, "help") || text_equal(first, "--help") || text_equal(first, "-h");
    if (!first || (help && words.count == 1)) {
        struct buffer overview = { 0 };
        help_overview(&overview, commands, count);
        fputs(buffer_text(&overview), help ? stdout : stderr);
        buffer_free(&overview);
        cli->exit_code = help ? EXIT_PASSED : EXIT_TROUBLE;
        return true;
    }

    static const char *only_help[] = { "--help" };
    cli->arguments =
        help ? (struct words){ only_help, 1 } : (struct words){ words.items + 1, words.count - 1 };
    return find_command(cli, commands, count, words.items[help], err) &&
           (cli->command->run(cli, err) || cli->helped);
}

static void print_error(const struct cli *cli, const struct error *err)
{
    if (cli->json) {
        console_print_json(json_from_error(err));
        return;
    }
    console_note(err->message);
    if (err->kind == ERR_USAGE && cli->command)
        fprintf(stderr, "See `framegate %s --help`.\n", cli->command->name);
    else if (err->kind == ERR_USAGE)
        fputs("See `framegate --help`.\n", stderr);
}

int cli_main(const struct command *const *commands, size_t count, int argc, char **argv)
{
    struct arena arena = { 0 };
    struct error err = { 0 };
    struct words words = { (const char **)argv + 1, (size_t)MAX(argc - 1, 0) };
    struct cli cli = { .arena = &arena, .json = mentions_json(words) };
    if (forge_system_of(environment_get) != FORGE_NONE)
        console_escape_commands();

    if (!dispatch(&cli, commands, count, words, &err)) {
        print_error(&cli, &err);
        cli.exit_code = EXIT_TROUBLE;
    }
    console_progress_clear();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "framegate: cannot write the output: %s\n", strerror(errno));
        cli.exit_code = EXIT_TROUBLE;
    }
    json_decref(cli.excerpts);
    arena_free(&arena);
    interrupt_deliver();
    return (int)cli.exit_code;
}
