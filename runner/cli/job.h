/* The end of every command that compares. */
#ifndef RUNNER_CLI_JOB_H
#define RUNNER_CLI_JOB_H

#include "core/report/job.h"
#include "runner/cli/cli.h"

/* --markdown, --junit and --html. cli_policy_options includes them. */
void cli_report_options(struct cli *cli);

/* Writes the files that those options name. One that cannot be written is reported and makes the
 * exit code 2. */
void cli_write_reports(struct cli *cli, const struct job *job);

/* Prints the job, as text or as JSON. */
void cli_show_job(const struct cli *cli, const struct job *job);

/* Writes the files and sets the exit code. An undecided job that is not strict gets a warning on
 * standard error. */
void cli_finish_job(struct cli *cli, const struct job *job);

/* The same two steps for a command that makes one comparison. `document` is what --json prints,
 * and is released. `reproduce` (a command) and `link` (the dashboard's page) may be NULL. */
void cli_print_result(struct cli *cli, const struct comparison *comparison, json_t *document,
                      const char *reproduce, const char *link);

#endif
