/* Options that mean the same in every command that has them. Add them before cli_parse. */
#ifndef RUNNER_CLI_GROUPS_H
#define RUNNER_CLI_GROUPS_H

#include "core/policy/policy.h"
#include "runner/cli/cli.h"
#include "runner/identify/build.h"
#include "runner/import/load.h"

/* --warmup. Sets WARMUP_AUTO first. */
void cli_warmup_option(struct cli *cli, size_t *warmup);

/* --gate. */
void cli_gate_option(struct cli *cli, const char **gate);

/* --allow. Once it is parsed, cli_add_allowances makes an acceptance of it, or adds it to one. */
void cli_allow_option(struct cli *cli, struct acceptance *accepted);
void cli_add_allowances(struct acceptance *accepted, const struct acceptance *given);

/* --threshold, --warmup, --cooldown, --budget, --stall-floor, --gate and --allow, for a policy that
 * holds its defaults; and --strict, which sets cli->strict; and the reports' options, for
 * cli_print_result.
 */
void cli_policy_options(struct cli *cli, struct policy *policy);

/* --compiler, --flags, --lto, --pgo, --compile-commands, and --profile with its training. */
void cli_stated_build_options(struct cli *cli, struct build_options *build);

/* Those and --binary. */
void cli_build_options(struct cli *cli, struct build_options *build);

/* --machine. */
void cli_machine_option(struct cli *cli, const char **name);

/* --stream, --frame-marker and --frame-column. */
void cli_import_options(struct cli *cli, struct import_options *import);

/* `*explain` is an enum ab_explain, and keeps its value unless the option is given. */
void cli_explain_option(struct cli *cli, int *explain, const char *by_default);

/* Replaces a name that moves, such as HEAD or a branch, by its commit. NULL stays NULL. */
MUST_USE bool cli_settle_revision(struct cli *cli, const char **revision, struct error *err);

#endif
