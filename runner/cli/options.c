#include "runner/cli/cli.h"

#include "core/base/text.h"
#include "runner/cli/help.h"

#include <string.h>

struct parser {
    struct cli *cli;
    size_t next; /* in cli->arguments */
    bool *given; /* for each option */
};

void cli_options(struct cli *cli, const struct cli_option *options, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *arena_push(cli->arena, cli->options, cli->option_count) = options[i];
}

static bool set_count(const struct cli_option *option, const char *value, struct error *err)
{
    int64_t count;
    if (option->automatic && text_equal(value, "auto"))
        *option->count = SIZE_MAX;
    else if (text_to_integer(value, &count) && count >= option->min && count <= option->max)
        *option->count = (size_t)count;
    else
        return fail(err, ERR_USAGE, "--%s takes %sa whole number from %.0f to %.0f, not \"%s\"",
                    option->name, option->automatic ? "auto or " : "", option->min, option->max,
                    value);
    return true;
}

static bool set_number(struct arena *arena, const struct cli_option *option, const char *value,
                       struct error *err)
{
    bool percent_sign = text_equal(option->placeholder, "PERCENT") && text_ends_with(value, "%");
    double number;
    if (!text_to_number(arena_copy(arena, value, strlen(value) - percent_sign), &number) ||
        number <= option->min || number > option->max)
        return fail(err, ERR_USAGE, "--%s takes a number above %.10g and up to %.10g, not \"%s\"",
                    option->name, option->min, option->max, value);
    *option->number = number;
    return true;
}

static bool set_choice(struct arena *arena, const struct cli_option *option, const char *value,
                       struct error *err)
{
    const char *offer = NULL;
    for (int i = 0; i < option->max; i++) {
        const char *choice = option->choices[i];
        if (text_equal(choice, value)) {
            if (option->chosen)
                option->chosen[i] = true;
            else
                *option->choice = i;
            return true;
        }
        if (choice)
            offer = offer ? arena_printf(arena, "%s or %s", offer, choice) : choice;
    }
    return fail(err, ERR_USAGE, "--%s takes %s, not \"%s\"", option->name, offer, value);
}

static bool set_value(struct arena *arena, const struct cli_option *option, const char *value,
                      struct error *err)
{
    if (option->count)
        return set_count(option, value, err);
    if (option->number)
        return set_number(arena, option, value, err);
    if (option->choices)
        return set_choice(arena, option, value, err);
    if (option->list)
        *arena_push(arena, option->list->items, option->list->count) = value;
    else
        *option->text = value;
    return true;
}

/* `word` is `--name` or `--name=value`. */
static const struct cli_option *find_option(const struct cli *cli, const char *word)
{
    if (text_equal(word, "-h"))
        word = "--help";
    if (!text_starts_with(word, "--"))
        return NULL;
    const char *name = arena_copy(cli->arena, word + 2, strcspn(word + 2, "="));
    for (size_t i = 0; i < cli->option_count; i++)
        if (text_equal(cli->options[i].name, name))
            return &cli->options[i];
    return NULL;
}

static bool refuse_unknown(const struct cli *cli, const char *word, struct error *err)
{
    const char **names = arena_array(cli->arena, const char *, cli->option_count);
    for (size_t i = 0; i < cli->option_count; i++)
        names[i] = cli->options[i].name;

    const char *typed = arena_copy(cli->arena, word, strcspn(word, "="));
    const char *meant = text_nearest(typed + strspn(typed, "-"), names, cli->option_count);
    if (meant)
        return fail(err, ERR_USAGE, "unknown option %s; did you mean --%s?", typed, meant);
    return fail(err, ERR_USAGE, "unknown option %s", typed);
}

/* A value may begin with dashes, as compiler flags do, unless it is one of our own options: that
 * is what an unset variable in a script leaves behind. */
static const char *take_value(struct parser *parser)
{
    const struct words *arguments = &parser->cli->arguments;
    if (parser->next == arguments->count)
        return NULL;
    const char *word = arguments->items[parser->next];
    if (text_equal(word, "--") || find_option(parser->cli, word))
        return NULL;
    parser->next++;
    return word;
}

static bool read_option(struct parser *parser, const char *word, struct error *err)
{
    struct cli *cli = parser->cli;
    const struct cli_option *option = find_option(cli, word);
    if (!option)
        return refuse_unknown(cli, word, err);

    bool repeated = parser->given[option - cli->options];
    parser->given[option - cli->options] = true;
    const char *equals = strchr(word, '=');
    if (option->flag) {
        *option->flag = true;
        return !equals || fail(err, ERR_USAGE, "--%s takes no value", option->name);
    }
    if (repeated && !option->list && !option->chosen)
        return fail(err, ERR_USAGE, "--%s is given twice", option->name);

    const char *value = equals ? equals + 1 : take_value(parser);
    if (!value || !*value)
        return fail(err, ERR_USAGE, "--%s needs a value: --%s %s", option->name, option->name,
                    option->placeholder);
    return set_value(cli->arena, option, value, err);
}

static bool read_arguments(struct parser *parser, struct error *err)
{
    struct cli *cli = parser->cli;
    bool options_ended = false;
    while (parser->next < cli->arguments.count && !cli->helped) {
        const char *word = cli->arguments.items[parser->next++];
        if (options_ended || word[0] != '-' || !word[1]) {
            cli->operands.items[cli->operands.count++] = word;
            options_ended |= cli->command->takes_command;
        } else if (text_equal(word, "--")) {
            options_ended = true;
        } else if (!read_option(parser, word, err)) {
            return false;
        }
    }
    return true;
}

static bool check_complete(const struct parser *parser, struct error *err)
{
    const struct cli *cli = parser->cli;
    const struct command *command = cli->command;
    if (cli->operands.count > command->operand_count && !command->takes_command &&
        !command->takes_more)
        return fail(err, ERR_USAGE, "unexpected argument \"%s\"",
                    cli->operands.items[command->operand_count]);
    if (cli->operands.count < command->operand_count)
        return fail(err, ERR_USAGE, "%s needs %s", command->name, command->operand);
    for (size_t i = 0; i < cli->option_count; i++)
        if (cli->options[i].required && !parser->given[i])
            return fail(err, ERR_USAGE, "%s needs --%s %s", command->name, cli->options[i].name,
                        cli->options[i].placeholder);
    return true;
}

bool cli_parse(struct cli *cli, struct error *err)
{
    /* Until every word is understood, cli->json keeps cli_main's guess. */
    bool *json = arena_new(cli->arena, bool);
    const struct cli_option universal[] = {
        { "json", NULL, "Print one JSON document, also on failure", .flag = json },
        { "help", NULL, "Print this help", .flag = &cli->helped },
    };
    cli_options(cli, universal, COUNT(universal));
    cli->operands.items = arena_array(cli->arena, const char *, cli->arguments.count + 1);

    struct parser parser = { cli, .given = arena_array(cli->arena, bool, cli->option_count) };
    if (!read_arguments(&parser, err)) {
        cli->helped = false;
        return false;
    }
    cli->json = *json;
    if (cli->helped) {
        struct buffer help = { 0 };
        help_command(&help, cli);
        console_print(&help);
        return false;
    }
    return check_complete(&parser, err);
}
