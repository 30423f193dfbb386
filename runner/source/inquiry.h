/* One question to one build system. Each system has a file, and they share these steps. */
#ifndef RUNNER_SOURCE_INQUIRY_H
#define RUNNER_SOURCE_INQUIRY_H

#include "core/base/json.h"
#include "runner/source/programs.h"

#define INQUIRY_MAX_VALUES 4000000 /* in an answer's JSON */

/* A folder of its own, so that the profilers' stand-ins never reach the developer's usual build. */
#define MEASURED_FOLDER "build/measured"

struct inquiry {
    struct arena *arena;
    const struct survey *survey;
    const char *project;        /* the folder with the build file */
    const char *root, *scratch; /* absolute: the current folder, and an empty one */
    struct programs programs;
};

MUST_USE bool inquiry_ask_cmake(struct inquiry *inquiry, struct error *err);
MUST_USE bool inquiry_ask_meson(struct inquiry *inquiry, struct error *err);
MUST_USE bool inquiry_ask_cargo(struct inquiry *inquiry, struct error *err);
MUST_USE bool inquiry_ask_make(struct inquiry *inquiry, struct error *err);

/* Runs a shell command as a build is run, and gives its standard output. NULL on failure. */
MUST_USE const char *inquiry_run(const struct inquiry *inquiry, const char *command,
                                 struct error *err);

/* A JSON file in the scratch folder. NULL on failure. */
MUST_USE json_t *inquiry_read(const struct inquiry *inquiry, const char *path, struct error *err);

/* `path` is absolute. One in the scratch folder stands for MEASURED_FOLDER, and one outside
 * the current folder is left out, since every revision would share it. */
void inquiry_add(struct inquiry *inquiry, const char *build, const char *path);

/* The first text of a member that is an array; or NULL. */
const char *inquiry_first_text(const json_t *object, const char *name);

#endif
