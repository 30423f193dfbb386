/* Which branch has a commit. A branch counts as this clone has it, and as it knows the remote's. */
#ifndef RUNNER_GIT_BRANCHES_H
#define RUNNER_GIT_BRANCHES_H

#include "runner/git/git.h"

/* Lowers `*count` to the number of commits that the branch lacks, among `commit` and its first
 * parents. A branch that is NULL, or cannot be found, lacks them all. */
MUST_USE bool branch_count_lacking(const struct git *git, const char *branch, const char *commit,
                                   size_t *count, struct error *err);

/* Of the branches that have the commit: the one that the revision `written` names, else the current
 * one, else the only one. NULL on failure. */
MUST_USE const char *branch_of_commit(const struct git *git, const char *commit,
                                      const char *written, struct error *err);

#endif
