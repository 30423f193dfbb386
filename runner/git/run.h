/* How the runner starts git. */
#ifndef RUNNER_GIT_RUN_H
#define RUNNER_GIT_RUN_H

#include "runner/git/git.h"

#define GIT_ARGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Inside a hook, git sets these, and they would lead any git that we start, or that a build starts,
 * to the user's own index. As changes to an environment, they remove the variables. */
#define GIT_LOCATION_VARIABLES "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"

/* A setting for every git that is run from now on. The texts must last. */
void git_configure(const char *key, const char *value);

/* Runs git in `top` and gives its output, which is followed by a zero byte. Exit code 1, which is
 * git's "no", fails with ERR_NOT_FOUND, and still gives the output. */
MUST_USE bool git_run(const struct git *git, const char *const *args, struct bytes *output,
                      struct error *err);

/* The same, as text without the last line end. NULL on failure. */
MUST_USE const char *git_ask(const struct git *git, const char *const *args, struct error *err);

/* For a command that is given -z: adds each entry of its output to `entries`. */
MUST_USE bool git_list(const struct git *git, const char *const *args, struct words *entries,
                       struct error *err);

/* The same where a failure needs no word: then there are no entries. */
struct words git_list_or_none(const struct git *git, const char *const *args);

/* `depth` is an option such as --depth=1, or NULL. */
MUST_USE bool git_fetch(const struct git *git, const char *depth, struct words refspecs,
                        struct error *err);

/* Of two files anywhere, without lines of context and ignoring spaces. */
MUST_USE bool git_diff_files(struct arena *arena, const char *one, const char *other,
                             struct bytes *diff, struct error *err);

/* A line for each tracked file that differs from HEAD, leaving submodules out. NULL on failure. */
MUST_USE const char *git_changed_files(const struct git *git, struct error *err);

bool git_is_shallow(const struct git *git);

#endif
