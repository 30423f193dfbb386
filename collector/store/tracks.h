/* A track is one benchmark, variant and machine. */
#ifndef COLLECTOR_STORE_TRACKS_H
#define COLLECTOR_STORE_TRACKS_H

#include "collector/store/projects.h"
#include "core/run/submission.h"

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

/* The oldest first: the tracks on the same machine with its names or the former ones. */
MUST_USE bool store_tracks_named(struct store *store, const struct track *track,
                                 struct former_names former, struct track **tracks, size_t *count,
                                 struct error *err);

/* Moves all that one track has to the other, and removes it. Its lines are left to be made anew. */
MUST_USE bool store_track_merge(struct store *store, int64_t from, int64_t into, struct error *err);

/* Gives the track with this id these names. */
MUST_USE bool store_track_rename(struct store *store, const struct track *track, struct error *err);

/* Removes it if no submission, comparison or finding names it. */
MUST_USE bool store_track_remove_unused(struct store *store, int64_t id, struct error *err);

/* Notes a release that the track is held against. NULL adds nothing. */
MUST_USE bool store_pin_add(struct store *store, int64_t track, const char *revision,
                            struct error *err);

/* As the API shows them. */
MUST_USE bool store_pins_list(struct store *store, json_t **shown, struct error *err);

#endif
