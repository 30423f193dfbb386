/* The commands, each in the file of its name. main.c lists them. */
#ifndef RUNNER_COMMANDS_COMMANDS_H
#define RUNNER_COMMANDS_COMMANDS_H

#include "runner/cli/cli.h"

extern const struct command command_run;
extern const struct command command_show;
extern const struct command command_export;
extern const struct command command_compare;
extern const struct command command_ab;
extern const struct command command_calibrate;
extern const struct command command_builds;
extern const struct command command_profile;
extern const struct command command_identify;
extern const struct command command_symbols;
extern const struct command command_upload;
extern const struct command command_check;
extern const struct command command_ci;
extern const struct command command_accept;
extern const struct command command_init;
extern const struct command command_bisect;
extern const struct command command_backfill;
extern const struct command command_report;
extern const struct command command_findings;
extern const struct command command_project;
extern const struct command command_token;
extern const struct command command_doctor;

#endif
