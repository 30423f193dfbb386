/* What the files under the current folder tell about a project, for `framegate init`. */
#ifndef RUNNER_SOURCE_SURVEY_H
#define RUNNER_SOURCE_SURVEY_H

#include "core/base/arena.h"

/* In the order in which they are tried. */
enum build_system {
    BUILD_SYSTEM_CMAKE,
    BUILD_SYSTEM_MESON,
    BUILD_SYSTEM_CARGO,
    BUILD_SYSTEM_MAKE,
    BUILD_SYSTEM_COUNT,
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
    enum instrumentation instrumentation;
    bool marks_frames;
    bool has_copy;         /* of Tracy's or Remotery's source */
    bool finds_tracy;      /* with CMake's find_package */
    struct words projects; /* the outermost folders below this one with a build of their own */
};

/* `project` is "." or a folder below it. Only there does drawing count, since a library's examples
 * differ in it. */
struct survey survey_project(struct arena *arena, const char *project);

/* Whether it uses a profiler for which we have a stand-in. */
bool survey_has_profiler(const struct survey *survey);

bool folder_has_build(const char *folder, enum build_system system);

/* Whether a lowercase path lies in a folder such as third_party. */
bool path_is_foreign(const char *path);

#endif
