/* A commit's files in a folder of their own. It is a real worktree while it is built, so that
 * partial clones, sparse checkouts and `git describe` behave as they do in the user's.
 *
 * It is made in the manner of the user's checkout: a submodule that is empty there stays empty, and
 * LFS files are pointers if they are there. Whatever must be fetched is fetched into that checkout
 * or its submodules, since they have the credentials. */
#ifndef RUNNER_GIT_WORKTREE_H
#define RUNNER_GIT_WORKTREE_H

#include "runner/git/git.h"

/* The worktree and those of its submodules. Zero is empty. */
struct worktrees {
    struct worktree {
        const char *link;   /* its .git file */
        const char *record; /* the repository's folder about it; NULL if none was made */
    } * items;
    size_t count;
};

/* `folder` is absolute, and missing or empty. Call worktrees_detach afterwards, also on failure. */
MUST_USE bool worktree_add(const struct git *git, const char *commit, const char *folder,
                           struct worktrees *made, struct error *err);

/* Makes the repositories forget them, also after an interrupt. Their files stay. */
void worktrees_detach(const struct worktrees *made);

/* Text that differs between checkouts whose worktrees of one commit would differ. */
const char *worktree_manner(const struct git *git);

#endif
