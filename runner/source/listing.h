/* The revisions that have builds, from the command `revisions` in framegate.yml. */
#ifndef RUNNER_SOURCE_LISTING_H
#define RUNNER_SOURCE_LISTING_H

#include "core/base/error.h"
#include "core/run/submission.h"

struct listing {
    struct listed_revision {
        int64_t number;
        struct commit_details details;
    } * items; /* rising, each once */
    size_t count;
};

/* A line is a number, or else a number, an author, a date in seconds since 1970 and a description.
 * After one of those, a line without a number is the rest of a description. One with a number
 * always counts, since a revision that is left out would have another blamed. */
MUST_USE bool listing_parse(struct arena *arena, const char *text, struct listing *listing,
                            struct error *err);

/* Runs the command in `folder`, and gives those from `first` to `last`. */
MUST_USE bool listing_get(struct arena *arena, const char *command, const char *folder,
                          int64_t first, int64_t last, struct listing *listing, struct error *err);

#endif
