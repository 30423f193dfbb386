/* The end of every command that compares. */
#ifndef RUNNER_CLI_RESULT_H
#define RUNNER_CLI_RESULT_H

#include "core/verdict/verdict.h"
#include "runner/cli/cli.h"

/* Prints a comparison's result, as text or as JSON, and sets the exit code from its verdict. An
 * undecided verdict without --strict gets a warning on standard error. The result stays the
 * caller's; `reproduce` (a command) and `link` (the dashboard's page) may be NULL. */
void cli_print_result(struct cli *cli, json_t *result, const char *reproduce, const char *link);

/* That warning. */
void cli_warn_undecided(enum verdict verdict);

#endif
