/* Adds flags to a project's own build, as a variant's `with` asks. gcc and clang get them from
 * scripts that have their names and come first in PATH (wrappers.c); cl and clang-cl from the
 * variables that they read (microsoft.c). */
#ifndef RUNNER_SOURCE_ADDITIONS_H
#define RUNNER_SOURCE_ADDITIONS_H

#include "runner/source/compiler.h"

#define MERGED_PROFILE "merged.profdata"

enum profile_stage {
    PROFILE_NONE,
    PROFILE_GENERATE,
    PROFILE_USE,
};

/* For one run of the variant's `build`. Paths are absolute. */
struct additions {
    struct arena *arena;
    const struct config_variant *variant;
    enum profile_stage stage;
    const char *top;     /* of the sources */
    const char *folder;  /* for framegate's own files */
    const char *profile; /* a folder */

    /* From additions_prepare. */
    const char *command;
    struct words environment; /* changes to it */
};

/* The family of cl or clang-cl if the variant is built with that, and otherwise FAMILY_NONE. */
enum compiler_family additions_microsoft_family(struct arena *arena,
                                                const struct config_variant *variant);

MUST_USE bool additions_prepare(struct additions *additions, struct error *err);

/* After the build in `project`. Fails if the flags did not reach the compiler. */
MUST_USE bool additions_check(const struct additions *additions, const char *project,
                              struct error *err);

/* The compiler that a build called; `folder` is that of its additions. */
const char *additions_compiler(struct arena *arena, const struct config_variant *variant,
                               const char *folder);

/* The two ways, for additions.c. wrappers_called gives NULL if no script was. */
MUST_USE bool wrappers_prepare(struct additions *additions, struct error *err);
const char *wrappers_called(struct arena *arena, const char *folder);
MUST_USE bool microsoft_prepare(struct additions *additions, enum compiler_family family,
                                struct error *err);
MUST_USE bool microsoft_check(const struct additions *additions, enum compiler_family family,
                              const char *project, struct error *err);

#endif
