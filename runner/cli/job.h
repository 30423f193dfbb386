/* The end of every command that has a job document (core/report/job.h). */
#ifndef RUNNER_CLI_JOB_H
#define RUNNER_CLI_JOB_H

#include "runner/cli/cli.h"

/* --markdown, --junit and --html. cli_policy_options includes them. */
void cli_report_options(struct cli *cli);

/* Writes the files that those options name. One that cannot be written is reported and makes the
 * exit code 2. */
void cli_write_reports(struct cli *cli, const json_t *job);

/* Prints the job, as text or as JSON. */
void cli_show_job(const struct cli *cli, json_t *job);

/* Prints the job, writes the files and sets the exit code. The job's own
 * "strict" decides what undecided means. The job stays the caller's. */
void cli_print_job(struct cli *cli, json_t *job);

#endif
