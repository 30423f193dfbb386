#include "runner/cli/help.h"

#include <string.h>

#define HELP_COLUMN 28
#define LINE_LENGTH 100

void help_commands(struct buffer *out, const struct command *outer, struct command_list commands)
{
    if (outer)
        buffer_printf(out, "%s.\n\nusage: framegate %s COMMAND [OPTIONS]\n", outer->summary,
                      outer->name);
    else
        buffer_puts(out, "framegate fails a change that makes frames slower, and names the line "
                         "that did it.\n\nusage: framegate COMMAND [OPTIONS]\n");
    buffer_puts(out, "\ncommands:\n");
    for (size_t i = 0; i < commands.count; i++)
        buffer_printf(out, "  %-13s%s\n", command_word(commands.items[i]),
                      commands.items[i]->summary);
    if (outer) {
        buffer_printf(out, "\n%s\n", outer->details);
        return;
    }
    buffer_puts(out,
                "\n`framegate COMMAND --help` lists a command's options. `framegate --version` "
                "prints the version.\n\n"
                "exit codes:\n"
                "  0           passed, or too noisy to decide\n"
                "  1           a regression\n"
                "  2           bad usage, bad input, or could not measure\n"
                "  3           cannot pass, however many runs; with --strict, also too noisy\n");
}

static void write_wrapped(struct buffer *out, const char *text)
{
    for (int column = HELP_COLUMN; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > HELP_COLUMN && column + 1 + length > LINE_LENGTH) {
            buffer_printf(out, "\n%*s", HELP_COLUMN, "");
            column = HELP_COLUMN;
        } else if (column > HELP_COLUMN) {
            buffer_putc(out, ' ');
            column++;
        }
        buffer_append(out, text, (size_t)length);
        column += length;
        text += length;
    }
    buffer_putc(out, '\n');
}

static void write_option(struct buffer *out, const struct cli_option *option)
{
    size_t start = out->size;
    buffer_printf(out, "  --%s", option->name);
    if (option->placeholder)
        buffer_printf(out, " %s", option->placeholder);

    int width = (int)(out->size - start);
    if (width + 2 > HELP_COLUMN)
        buffer_printf(out, "\n%*s", HELP_COLUMN, "");
    else
        buffer_printf(out, "%*s", HELP_COLUMN - width, "");
    write_wrapped(out, option->help);
}

void help_command(struct buffer *out, const struct cli *cli)
{
    const struct command *command = cli->command;
    buffer_printf(out, "usage: framegate %s %s\n\n%s.\n", command->name, command->usage,
                  command->summary);
    if (command->details)
        buffer_printf(out, "\n%s\n", command->details);
    buffer_puts(out, "\noptions:\n");
    for (size_t i = 0; i < cli->option_count; i++)
        write_option(out, &cli->options[i]);
}
