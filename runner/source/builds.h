/* Builds of other revisions, made outside the user's working tree and kept in a cache that several
 * jobs can share. A prebuilt folder needs none of this: hand it to config_workloads. */
#ifndef RUNNER_SOURCE_BUILDS_H
#define RUNNER_SOURCE_BUILDS_H

#include "runner/config/config.h"
#include "runner/git/git.h"

/* Where revisions come from: the user's `fetch` command if there is one, and otherwise git. */
struct origin {
    const char *folder; /* holds the user's framegate.yml */
    const char *fetch;
    const struct git *git; /* opened in `folder`. Revisions are then commits that the clone has */

    /* Told what is about to take time: console_progress fits. May be NULL. */
    void (*progress)(const char *format, ...) PRINTF_LIKE(1, 2);
};

/* A build in the cache. It stays there at least until built_release. */
struct built {
    const char *folder; /* corresponds to the origin's */
    bool reused;
    struct claim *claim;
};

/* The revision's own framegate.yml. ERR_NOT_FOUND only if it has none. */
MUST_USE bool origin_config(struct arena *arena, const struct origin *origin, const char *revision,
                            struct config *config, struct error *err);

/* Finds the build in the cache, or gets the revision's files and builds them. It waits for another
 * job that is making the same one. ERR_MEASUREMENT means that the revision does not build; the
 * message then ends with the build's last output. */
MUST_USE bool origin_build(struct arena *arena, const struct origin *origin, const char *revision,
                           const struct config_variant *variant, struct built *built,
                           struct error *err);

/* Harmless on one that is zeroed. */
void built_release(struct built *built);

/* Runs the variant's build, after any training, in a folder as it is, such as the user's own.
 * Variants may write the same files, so measure one before building the next. Fails as origin_build
 * does. */
MUST_USE bool build_in_place(const struct config_variant *variant, const char *folder,
                             struct error *err);

#endif
