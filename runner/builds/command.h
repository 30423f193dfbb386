/* What `builds` and `profile check` share: their options, the measuring and the output. */
#ifndef RUNNER_BUILDS_COMMAND_H
#define RUNNER_BUILDS_COMMAND_H

#include "runner/builds/plan.h"
#include "runner/cli/lock.h"

struct builds_settings {
    struct builds_choice choice;
    const char *commit, *markdown;
    bool no_build, no_upload;
    struct cli_lock lock;
};

/* `explain` says in the help what is done without that option. */
void builds_options(struct cli *cli, struct builds_settings *settings, const char *explain);

/* The commit that was given, or git's HEAD. NULL on failure. */
MUST_USE const char *builds_commit(struct arena *arena, const char *given, struct error *err);

/* Fails if tracked files differ from the plan's commit. `way_out` ends the message. */
MUST_USE bool builds_check_tree(const struct builds_plan *plan, const char *way_out,
                                struct error *err);

/* Builds, measures and uploads. Gives the table, which the caller owns, or NULL. */
MUST_USE json_t *builds_measure(struct cli *cli, struct builds_settings *settings,
                                struct error *err);

/* Prints the table and releases it. Sets the exit code for an incorrect build or a stale profile.
 */
void builds_show(struct cli *cli, const struct builds_settings *settings, json_t *document);

#endif
