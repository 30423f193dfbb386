/* Asks a project's build system which programs it makes, for `framegate init`. CMake and Meson
 * configure the project in a temporary folder to answer. Nothing is compiled. */
#ifndef RUNNER_SOURCE_PROGRAMS_H
#define RUNNER_SOURCE_PROGRAMS_H

#include "core/base/error.h"
#include "runner/source/survey.h"

/* Paths are relative to the current folder. */
struct program {
    const char *build; /* a shell command, with the project's own release flags */
    const char *binary;
};

struct programs {
    struct program *items;
    size_t count;
    bool lacks_optimisation;
    const char *left_out; /* why its benchmarks could not be switched on; or NULL */
};

/* Fails if the build system is missing or refuses the project; the error ends with its output. */
MUST_USE bool programs_ask(struct arena *arena, const struct survey *survey,
                           enum build_system system, const char *project, struct programs *programs,
                           struct error *err);

/* The only benchmark, or else the only program, leaving aside tests and other people's code. NULL
 * if the choice is unclear. It sorts the likeliest first. */
const struct program *programs_choose(struct programs *programs);

#endif
