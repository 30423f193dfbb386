/* Where a variant's PGO profile comes from, and what `with` adds to its build. */
#ifndef RUNNER_CONFIG_TRAINING_H
#define RUNNER_CONFIG_TRAINING_H

#include "runner/config/config.h"

/* Completes a variant whose keys have been read, once the file's benchmarks are known. */
MUST_USE bool training_plan(struct arena *arena, const struct config *config,
                            struct config_variant *variant, struct error *err);

/* If the file has a build and names no variants, adds "lto" and "pgo" to all benchmarks. */
MUST_USE bool training_add_usual_variants(struct arena *arena, struct config *config,
                                          struct error *err);

/* The variant, which must have WITH_PGO, as it is built with a profile of its own commit. */
struct config_variant training_afresh(struct arena *arena, struct config_variant variant);

/* A profile that was trained earlier. */
struct earlier_profile {
    const char *folder, *sha256;
    struct training training;
};

/* The variant, which must have WITH_PGO, as it is built with that profile. */
struct config_variant training_with(struct arena *arena, struct config_variant variant,
                                    const struct earlier_profile *profile);

#endif
