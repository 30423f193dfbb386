/* What the files under the current folder tell about a project, for `framegate init`. */
#ifndef RUNNER_SOURCE_SURVEY_H
#define RUNNER_SOURCE_SURVEY_H

#include "core/base/arena.h"

enum build_system {
    BUILD_SYSTEM_UNKNOWN,
    BUILD_SYSTEM_CMAKE,
    BUILD_SYSTEM_MESON,
    BUILD_SYSTEM_CARGO,
    BUILD_SYSTEM_MAKE,
};

/* In rising order of preference. */
enum instrumentation {
    INSTRUMENTATION_NONE,
    INSTRUMENTATION_GRAPHICS, /* none, but it draws with an API that a hook knows */
    INSTRUMENTATION_REMOTERY,
    INSTRUMENTATION_TRACY,
    INSTRUMENTATION_PROBE,
};

struct survey {
    enum build_system system;
    enum instrumentation instrumentation;
    bool marks_frames;
    bool has_copy;        /* of Tracy's or Remotery's source */
    bool finds_tracy;     /* with CMake's find_package */
    bool uses_bin;        /* CMake puts programs there */
    struct words options; /* of CMake, that switch the profiler or the benchmarks on */

    /* The likeliest to be the benchmark, and the folder of the file that defines it; or NULL. */
    const char *program, *program_folder;
};

struct survey survey_project(struct arena *arena);

#endif
