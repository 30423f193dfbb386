/* Which compiler a build uses. */
#ifndef RUNNER_SOURCE_COMPILER_H
#define RUNNER_SOURCE_COMPILER_H

#include "runner/config/config.h"

/* The characters that end a program's name in a shell command. */
#define COMPILER_WORD_ENDS " \t\n='\";&|()"

enum compiler_family {
    FAMILY_NONE,
    FAMILY_GCC,
    FAMILY_CLANG,
    FAMILY_CLANG_CL,
    FAMILY_MSVC,
};

/* Such as cc, clang++-17, aarch64-linux-gnu-gcc and cl.exe, but not gcc-ar. */
bool compiler_is_named(struct arena *arena, const char *program);

/* It runs only a program like cc, whose name does not tell. FAMILY_NONE for what is no compiler. */
enum compiler_family compiler_family(struct arena *arena, const char *program);

/* The first that the variant's command names, or else CC or CXX; NULL if the choice is left to the
 * build system. */
const char *compiler_chosen(struct arena *arena, const struct config_variant *variant);

/* What a build system takes when it has the choice. */
const char *compiler_default(void);

/* Such as "gcc 12.2.0". A profile suits only the version that wrote it. NULL if it does not run. */
const char *compiler_version(struct arena *arena, const char *program);

#endif
