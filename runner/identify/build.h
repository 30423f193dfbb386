/* What exactly was measured: what the program's file reveals, under what the user states. */
#ifndef RUNNER_IDENTIFY_BUILD_H
#define RUNNER_IDENTIFY_BUILD_H

#include "core/base/error.h"
#include "core/run/run.h"

/* What the user says about a build. Zero is unknown. */
struct build_options {
    const char *compiler, *flags;
    int lto, pgo;                 /* enum known */
    const char *binary;           /* a file */
    const char *compile_commands; /* a file, or its folder */

    const char *profile; /* a file, or a folder of them */
    const char *profile_commit;
    struct words profile_benchmarks;
    const char *profile_age; /* a number of commits; by default git is asked */
    const char *checkout;    /* the folder whose HEAD was built; NULL for here */
};

/* Reads the files and sets what the options tell. The rest of `build` stays as it was. */
MUST_USE bool build_identify(struct arena *arena, const struct build_options *options,
                             struct build *build, struct error *err);

/* Replaces each fact of `build` that `known` has. */
void build_overlay(struct build *build, const struct build *known);

#endif
