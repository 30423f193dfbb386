/* Help, made from the tables of commands and options. */
#ifndef RUNNER_CLI_HELP_H
#define RUNNER_CLI_HELP_H

#include "runner/cli/cli.h"

void help_overview(struct buffer *out, const struct command *const *commands, size_t count);
void help_command(struct buffer *out, const struct cli *cli);

#endif
