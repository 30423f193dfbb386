/* What exactly was measured. */
#ifndef RUNNER_IDENTIFY_BUILD_H
#define RUNNER_IDENTIFY_BUILD_H

#include "core/base/error.h"
#include "core/run/run.h"

/* What the user says about a build. Zero is unknown. */
struct build_options {
    const char *compiler, *flags;
    int lto, pgo;        /* enum known */
    const char *binary;  /* a file */
    const char *profile; /* a file, or a folder of them */
};

/* Hashes the files and sets what the options tell. The rest of `build` stays as it was. */
MUST_USE bool build_identify(struct arena *arena, const struct build_options *options,
                             struct build *build, struct error *err);

#endif
