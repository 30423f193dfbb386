/* A track is one benchmark, variant and machine. */
#ifndef COLLECTOR_STORE_TRACKS_H
#define COLLECTOR_STORE_TRACKS_H

#include "collector/store/projects.h"
#include "core/policy/policy.h"

struct track {
    int64_t id;
    const char *benchmark, *variant, *machine;
};

/* Fills in the id, adding the track if it is new. */
MUST_USE bool store_track_ensure(struct store *store, struct track *track, struct error *err);

/* ERR_NOT_FOUND if the project has no such track. */
MUST_USE bool store_track_check(struct store *store, int64_t id, struct error *err);

/* Ordered by name. */
MUST_USE bool store_tracks_list(struct store *store, struct track **tracks, size_t *count,
                                struct error *err);

/* Adds to the track's renames those that it lacks. */
MUST_USE bool store_renames_add(struct store *store, int64_t track, const struct rename *renames,
                                size_t count, struct error *err);

/* In the order they are applied. */
MUST_USE bool store_renames_list(struct store *store, int64_t track, struct rename **renames,
                                 size_t *count, struct error *err);

/* Notes a release that the track is held against. NULL adds nothing. */
MUST_USE bool store_pin_add(struct store *store, int64_t track, const char *revision,
                            struct error *err);

/* As the API shows them. */
MUST_USE bool store_pins_list(struct store *store, json_t **shown, struct error *err);

#endif
