/* Establishes that each side of a pair ran its own code, from the files that its probe says it
 * loaded. Private to runner/ab. */
#ifndef RUNNER_AB_OWN_CODE_H
#define RUNNER_AB_OWN_CODE_H

#include "runner/ab/ab.h"

/* The files that earlier pairs loaded, and their hashes. Zero is empty. */
struct loaded_files {
    struct words paths, hashes;
};

/* Fails with ERR_CONFLICT if the sides' builds write the same file. */
MUST_USE bool own_code_check(struct arena *arena, const struct ab_request *request,
                             const struct run *base, const struct run *head,
                             struct loaded_files *earlier, struct error *err);

#endif
