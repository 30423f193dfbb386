/* PGO profiles in the collector. Each is an archive that has no binary. */
#ifndef RUNNER_BUILDS_PROFILES_H
#define RUNNER_BUILDS_PROFILES_H

#include "runner/client/collector.h"
#include "runner/config/training.h"
#include "runner/git/git.h"

struct profile_query {
    const struct collector *collector;
    const struct config_variant *variant;
    const struct git *git; /* may be NULL if there is a hash */
    const char *commit;    /* that is to be built */
    const char *compiler;  /* the program; NULL for the one that the variant's build would call */
    const char *hash;      /* or its start; if it is given, nothing else chooses */
};

/* Stores the profile that the variant's build in `project` trained, and gives its record, which the
 * caller owns. */
MUST_USE json_t *profiles_store(const struct profile_query *query, const char *project,
                                struct error *err);

/* Writes into a new folder the variant's profile for that compiler, of the nearest commit among the
 * query's and its ancestors. ERR_NOT_FOUND if there is none. */
MUST_USE bool profiles_fetch(const struct profile_query *query, const char *folder,
                             struct earlier_profile *profile, struct error *err);

/* The same for a build of `revision`, from the collector that the environment names. `git` may be
 * NULL, which fails. The files go into `*downloads`, a temporary folder that is made if it is NULL
 * and that the caller removes. */
MUST_USE bool profiles_fetch_for_build(struct arena *arena, const struct config_variant *variant,
                                       const struct git *git, const char *revision,
                                       const char **downloads, struct earlier_profile *profile,
                                       struct error *err);

/* Sets the profile's age at a commit, if git can tell it. Edits count as one more commit. */
void profiles_set_age(const struct git *git, const char *commit, bool edited,
                      struct earlier_profile *profile);

#endif
