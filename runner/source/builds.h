/* Builds of other revisions, made outside the user's working tree and kept in a cache that several
 * jobs can share. A prebuilt folder needs none of this: hand it to config_workloads. */
#ifndef RUNNER_SOURCE_BUILDS_H
#define RUNNER_SOURCE_BUILDS_H

#include "runner/config/config.h"
#include "runner/git/git.h"
#include "runner/source/overlay.h"

/* Where revisions come from: the user's `fetch` command if there is one, and otherwise git. */
struct origin {
    const char *folder; /* holds the user's framegate.yml */
    const char *fetch;
    const struct git *git; /* opened in `folder`. Revisions are then commits that the clone has */
    const struct overlay *overlay; /* for every revision that is built; may be NULL */
    const char *cached_as; /* in place of a revision whose id is new each time; may be NULL */

    /* Told what is about to take time: console_progress fits. May be NULL. */
    void (*progress)(const char *format, ...) PRINTF_LIKE(1, 2);
    void (*note)(const char *sentence); /* likewise, console_note */
};

/* A build. One in the cache stays there at least until built_release. */
struct built {
    const char *folder;   /* corresponds to the origin's */
    struct period period; /* of the build; zero if it was found in the cache */
    const char *stamp;    /* as in struct cache_entry */
    struct claim *claim;
};

/* The revision's own framegate.yml, or the overlay's. ERR_NOT_FOUND only if it has none. */
MUST_USE bool origin_config(struct arena *arena, const struct origin *origin, const char *revision,
                            struct config *config, struct error *err);

/* How a revision builds one of the gate's variants: as its own file says, or as the gate does if it
 * has none that can be read. `own`, which may be NULL, gets the file that was used. */
MUST_USE bool origin_variant(struct arena *arena, const struct origin *origin, const char *revision,
                             const struct config *gate, const char *name, struct config *own,
                             const struct config_variant **variant, struct error *err);

/* Finds the build in the cache, or gets the revision's files and builds them. It waits for another
 * job that is making the same one. ERR_MEASUREMENT means that the revision does not build; the
 * message then ends with the build's last output. */
MUST_USE bool origin_build(struct arena *arena, const struct origin *origin, const char *revision,
                           const struct config_variant *variant, struct built *built,
                           struct error *err);

/* Whether `fetch` can get the revision now, whatever the cache holds. */
MUST_USE bool origin_check_fetch(struct arena *arena, const struct origin *origin,
                                 const char *revision, struct error *err);

/* Has the cache make it anew next time. */
void built_distrust(const struct built *built);

/* Harmless on one that is zeroed. */
void built_release(struct built *built);

#endif
