/* The steps that make a variant: its build, after any training. */
#ifndef RUNNER_SOURCE_RECIPE_H
#define RUNNER_SOURCE_RECIPE_H

#include "runner/config/config.h"
#include "runner/os/files.h"
#include "runner/os/process.h"

/* Takes them in a folder as it is. `checkout` is the user's folder that it stands in for. A variant
 * that has `with` needs a folder of framegate's own, since files are added and removed there.
 * ERR_MEASUREMENT means that it does not build; the message then ends with the last output. */
MUST_USE bool build_in_folder(const struct config_variant *variant, const char *folder,
                              const char *checkout, struct period *period, struct error *err);

/* Runs a shell command. `kind` is the error's when it fails. */
MUST_USE bool run_step(struct arena *arena, const struct launch *launch, double timeout_s,
                       enum error_kind kind, struct error *err);

#endif
