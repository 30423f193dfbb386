/* The user's own working tree, as a place to build in. Nothing in it is ever removed. */
#ifndef RUNNER_SOURCE_CHECKOUT_H
#define RUNNER_SOURCE_CHECKOUT_H

#include "runner/os/claim.h"
#include "runner/source/builds.h"

/* Waits until no other job is building or measuring in the tree. `*claim` is NULL if the tree
 * cannot be written, so that none could. */
MUST_USE bool checkout_claim(struct arena *arena, const struct origin *origin, struct claim **claim,
                             struct error *err);

/* Builds the variant there. Fails with ERR_CONFLICT, before it builds, if the tree holds files that
 * were built under other settings, since a build system would keep them. Otherwise it fails as
 * origin_build does. Variants may write the same files, so measure one before building the next. */
MUST_USE bool checkout_build(struct arena *arena, const struct origin *origin,
                             const struct config_variant *variant, struct built *built,
                             struct error *err);

/* Builds the variant in a copy of the tree as it is now, without what git ignores or a build left.
 * It is cached, and fails, as with origin_build. */
MUST_USE bool checkout_build_apart(struct arena *arena, const struct origin *origin,
                                   const struct config *config,
                                   const struct config_variant *variant, struct built *built,
                                   struct error *err);

/* Adds to that conflict what the user can do about it. Yields false. */
bool checkout_advise(struct error *conflict);

#endif
