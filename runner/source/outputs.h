/* Tells what a build or a run left in the working tree from its sources, with git or without. */
#ifndef RUNNER_SOURCE_OUTPUTS_H
#define RUNNER_SOURCE_OUTPUTS_H

#include "core/base/table.h"
#include "runner/config/config.h"
#include "runner/git/git.h"

struct outputs {
    struct arena *arena;
    const char *folder;
    const struct config *config;
    struct git git;
    struct table tracked; /* files, and the folders that hold them */
    bool heeds_ignores;
};

/* For what lies below `path`. Paths here are plain, and relative to `folder`, the config's. */
struct outputs outputs_below(struct arena *arena, const char *folder, const struct config *config,
                             const char *path);

/* Whether the file or folder is one. */
bool outputs_have(const struct outputs *outputs, const char *path);

/* Whether it is the compiled program that a variant measures. */
bool outputs_have_binary(const struct outputs *outputs, const char *path);

#endif
