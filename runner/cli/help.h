/* Help, made from the tables of commands and options. */
#ifndef RUNNER_CLI_HELP_H
#define RUNNER_CLI_HELP_H

#include "runner/cli/cli.h"

/* `outer` is the command that they are within, or NULL. */
void help_commands(struct buffer *out, const struct command *outer, struct command_list commands);
void help_command(struct buffer *out, const struct cli *cli);

#endif
