/* Questions for the real git. Nothing here changes the working tree or the index, and all of it
 * works in shallow clones, on detached heads, in worktrees and in subfolders.
 *
 * A `revision` is anything a user may type, and is never taken as an option. A `commit` is a full
 * id. Functions that give text give NULL on failure.
 */
#ifndef RUNNER_GIT_GIT_H
#define RUNNER_GIT_GIT_H

#include "core/run/submission.h"

struct git {
    struct arena *arena;   /* holds every answer */
    const char *top;       /* of the working tree */
    const char *prefix;    /* from there to the folder it was opened in: "" or "game/" */
    const char *remote;    /* "origin", or else the first there is; NULL for none */
    struct words settings; /* keys and values in turn, besides the repository's own */
};

/* ERR_NOT_FOUND if the folder is in no repository, or git is not installed. */
MUST_USE bool git_open(struct arena *arena, const char *folder, struct git *git, struct error *err);

/* The commit. ERR_NOT_FOUND if this clone lacks it. */
MUST_USE const char *git_resolve(const struct git *git, const char *revision, struct error *err);

/* The commit, if the revision is a name that moves, such as HEAD or a branch; otherwise the
 * revision itself, which need not be git's. */
MUST_USE const char *git_settle(struct arena *arena, const char *revision, struct error *err);

/* The same as git_resolve, but a commit, tag or branch that this clone lacks is fetched from the
 * remote. */
MUST_USE const char *git_obtain(const struct git *git, const char *revision, struct error *err);

/* The remote's branch as this clone knows it, else the local one, else fetched. With `refresh` the
 * remote is asked first, for a clone that is kept between jobs. */
MUST_USE const char *git_branch_tip(const struct git *git, const char *branch, bool refresh,
                                    struct error *err);

/* NULL on a detached head. */
const char *git_current_branch(const struct git *git);

/* The remote's default branch if this clone knows it, else main or master if there is one, else
 * NULL. */
const char *git_default_branch(const struct git *git);

/* Whether a tracked file or a submodule differs from the commit. */
MUST_USE bool git_differs_from(const struct git *git, const char *commit, bool *dirty,
                               struct error *err);

/* `path` is relative to the folder that was opened. ERR_NOT_FOUND only if the commit is here and
 * has no such file. */
MUST_USE bool git_read_file(const struct git *git, const char *commit, const char *path,
                            size_t max_bytes, struct bytes *contents, struct error *err);

/* The first parent first. They are named even where a shallow clone lacks them: see git_obtain. */
MUST_USE bool git_parents(const struct git *git, const char *commit, struct words *parents,
                          struct error *err);

/* Deepens a shallow clone as far as it takes, up to about 5,000 commits. */
MUST_USE const char *git_merge_base(const struct git *git, const char *one, const char *other,
                                    struct error *err);

/* Fetches `depth` generations behind the commit, if the clone is shallow and lacks them. */
MUST_USE bool git_deepen(const struct git *git, const char *commit, size_t depth,
                         struct error *err);

/* How many commits history brings along, to bridge those that nobody measured. */
#define GIT_ANCESTRY_COMMITS 2000

/* The commit and its nearest ancestors in this clone, at most `limit`, each with its true parents,
 * also at a shallow clone's edge. */
MUST_USE bool git_ancestry(const struct git *git, const char *commit, size_t limit,
                           struct commit_parents **ancestry, size_t *count, struct error *err);

/* Long texts are cut to what the collector takes. */
MUST_USE bool git_details(const struct git *git, const char *commit, struct commit_details *details,
                          struct error *err);

struct git_commit {
    const char *id, *author, *subject;
    struct words trailers; /* each "Key: value", on one line */
};

/* The commits that `head` has and `base` lacks, oldest first. A shallow clone is deepened until
 * they are all here. */
MUST_USE bool git_log(const struct git *git, const char *base, const char *head,
                      bool first_parents_only, struct git_commit **commits, size_t *count,
                      struct error *err);

#endif
