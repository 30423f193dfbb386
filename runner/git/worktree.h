/* A commit's files in a folder of their own. It is a real worktree while it is built, so that LFS,
 * partial clones, sparse checkouts and `git describe` behave as they do in the user's. */
#ifndef RUNNER_GIT_WORKTREE_H
#define RUNNER_GIT_WORKTREE_H

#include "runner/git/git.h"

struct worktree {
    const char *link;   /* the worktree's .git file */
    const char *record; /* the repository's folder about it; NULL if none was made */
};

/* Checks the commit out, with its submodules. `folder` is absolute and does not exist yet. Call
 * worktree_detach afterwards, also on failure. */
MUST_USE bool worktree_add(const struct git *git, const char *commit, const char *folder,
                           struct worktree *worktree, struct error *err);

/* Makes the repository forget the worktree, also after an interrupt. Its files stay. */
void worktree_detach(const struct worktree *worktree);

#endif
