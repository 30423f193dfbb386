/* What every recipe is made of: building, training and running tools. */
#ifndef RUNNER_SOURCE_STEPS_H
#define RUNNER_SOURCE_STEPS_H

#include "runner/os/process.h"
#include "runner/source/additions.h"
#include "runner/source/recipe.h"

struct recipe {
    struct arena *arena;
    const struct config_variant *variant;
    struct build_place place;
};

/* Runs a command. `kind` is the error's when it fails. */
MUST_USE bool run_step(struct arena *arena, const struct launch *launch, double timeout_s,
                       enum error_kind kind, struct error *err);

/* Runs the variant's `build`, with what `with` adds, or for PROFILE_GENERATE its `instrument`. */
MUST_USE bool step_build(const struct recipe *recipe, enum profile_stage stage, struct error *err);

/* Runs each benchmark that the variant trains on, once. */
MUST_USE bool step_train(const struct recipe *recipe, struct error *err);

/* Runs a program in the variant's folder. `argv` ends with NULL. */
MUST_USE bool step_tool(const struct recipe *recipe, const char *const *argv, struct error *err);

/* The recipes of `with`, in pgo.c and bolt.c. BOLT rewrites a program that has been built. */
MUST_USE bool pgo_build(const struct recipe *recipe, struct error *err);
MUST_USE bool bolt_check_installed(struct arena *arena, struct error *err);
MUST_USE bool bolt_rewrite(const struct recipe *recipe, struct error *err);

/* The last build of any PGO recipe. Fails if the compiler did not read the profile. */
MUST_USE bool step_build_with_profile(const struct recipe *recipe, struct error *err);

#endif
