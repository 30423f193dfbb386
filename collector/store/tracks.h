/* A track is one benchmark, variant and machine. */
#ifndef COLLECTOR_STORE_TRACKS_H
#define COLLECTOR_STORE_TRACKS_H

#include "collector/store/projects.h"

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

#endif
