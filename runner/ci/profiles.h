/* Variants that are built with an earlier PGO profile. An edited function loses its part of one,
 * which is no regression, so only builds that were trained afresh can fail a change. */
#ifndef RUNNER_CI_PROFILES_H
#define RUNNER_CI_PROFILES_H

#include "runner/ci/ci.h"

struct profiled_sides {
    struct config_variant base, head;
    const char *downloads; /* a temporary folder, which the caller removes; may be NULL */
};

/* Gives both sides an earlier profile, or neither: a fresh one on head alone could hide a
 * slowdown. The collector's is chosen by the base. */
void profiles_choose(struct ci *ci, struct profiled_sides *sides);

/* Whether the entry did not pass, and an earlier profile may be why. */
bool profile_is_suspect(const struct job_entry *entry);

/* Once all is measured: a suspect entry only reports if another variant gates its benchmark. */
void profiles_excuse(struct ci *ci);

#endif
