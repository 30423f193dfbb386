/* Adds flags to a project's own build. Scripts with the compilers' names come first in PATH, and
 * call the real ones. */
#ifndef RUNNER_SOURCE_WRAPPERS_H
#define RUNNER_SOURCE_WRAPPERS_H

#include "runner/config/config.h"

enum profile_stage {
    PROFILE_NONE,
    PROFILE_GENERATE,
    PROFILE_USE,
};

struct wrapped_build {
    const char *command;
    struct words environment; /* changes to it */
    const char *folder;       /* of the scripts */
};

/* `project` is a folder of framegate's own, where the variant's `build` is to run. */
MUST_USE bool wrappers_make(struct arena *arena, const struct config_variant *variant,
                            enum profile_stage stage, const char *project,
                            struct wrapped_build *build, struct error *err);

/* After the build. Fails unless it called a compiler through them. */
MUST_USE bool wrappers_check_used(struct arena *arena, const struct wrapped_build *build,
                                  struct error *err);

/* After the training: a shell command that makes the profile readable, or NULL if it is. */
const char *wrappers_merge_command(struct arena *arena, const struct wrapped_build *build,
                                   const char *project);

#endif
