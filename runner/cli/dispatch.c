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

const char *command_word(const struct command *command)
{
    const char *space = strchr(command->name, ' ');
    return space ? space + 1 : command->name;
}

static bool find_command(struct cli *cli, struct command_list commands, const char *name,
                         struct error *err)
{
    const char **names = arena_array(cli->arena, const char *, commands.count);
    for (size_t i = 0; i < commands.count; i++) {
        names[i] = command_word(commands.items[i]);
        if (text_equal(names[i], name)) {
            cli->command = commands.items[i];
            return true;
        }
    }
    const char *meant = text_nearest(name, names, commands.count);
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

static bool asks_for_help(const char *word)
{
    return text_equal(word, "help") || text_equal(word, "--help") || text_equal(word, "-h");
}

static void print_commands(struct cli *cli, struct command_list commands, bool asked)
{
    struct buffer overview = { 0 };
    help_commands(&overview, cli->command, commands);
    fputs(buffer_text(&overview), asked ? stdout : stderr);
    buffer_free(&overview);
    cli->exit_code = asked ? EXIT_PASSED : EXIT_TROUBLE;
}

static bool dispatch(struct cli *cli, struct command_list commands, struct words words,
                     struct error *err)
{
    const char *first = words.count ? words.items[0] : NULL;
    if (text_equal(first, "--version") || text_equal(first, "version")) {
        print_version(cli);
        return true;
    }

    bool help = false;
    for (; !cli->command || commands.count > 0; words.items++, words.count--) {
        if (words.count == 0) {
            print_commands(cli, commands, help);
            return true;
        }
        if (cli->command && words.count > 1 && text_equal(words.items[0], "--json")) {
            words.items[0] = words.items[1];
            words.items[1] = "--json";
        }
        if (asks_for_help(words.items[0]))
            help = true;
        else if (find_command(cli, commands, words.items[0], err))
            commands = cli->command->within;
        else
            return false;
    }

    static const char *only_help[] = { "--help" };
    cli->arguments = help ? (struct words){ only_help, 1 } : words;
    return cli->command->run(cli, err) || cli->helped;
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

int cli_main(struct command_list commands, int argc, char **argv)
{
    struct arena arena = { 0 };
    struct error err = { 0 };
    struct words words = { (const char **)argv + 1, (size_t)MAX(argc - 1, 0) };
    struct cli cli = { .arena = &arena, .json = mentions_json(words) };
    if (forge_system_of(environment_get) != FORGE_NONE)
        console_escape_commands();

    if (!dispatch(&cli, commands, words, &err)) {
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
