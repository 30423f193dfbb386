/* The submodules of a checkout. */
#ifndef RUNNER_GIT_SUBMODULES_H
#define RUNNER_GIT_SUBMODULES_H

#include "runner/git/git.h"

struct submodules {
    struct submodule {
        const char *commit, *path; /* the path is from the top of the working tree */
    } * items;
    size_t count;
};

/* Those that HEAD names, without the ones inside them. */
MUST_USE bool submodules_list(const struct git *git, struct submodules *found, struct error *err);

bool submodule_is_checked_out(const struct git *git, const char *path);

/* A submodule whose files are not those that HEAD names. */
struct stale_submodule {
    const char *path;           /* NULL if there is none */
    const char *wanted, *found; /* commits; they are equal if its tracked files were changed */
};

/* Looks at any depth, whatever `ignore` is set to. A submodule that is not checked out has no files
 * that could be wrong. */
MUST_USE bool submodules_find_stale(const struct git *git, struct stale_submodule *stale,
                                    struct error *err);

#endif
