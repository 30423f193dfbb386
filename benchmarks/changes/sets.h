/* Public series, and the changes that others have labelled in them. */
#ifndef BENCHMARKS_CHANGES_SETS_H
#define BENCHMARKS_CHANGES_SETS_H

#include "core/base/arena.h"
#include "core/base/error.h"

/* The first point of each new level, ascending. */
struct labels {
    size_t *places;
    size_t count;
};

struct labelled {
    const char *name;
    double *values; /* NaN where absent */
    size_t count;
    struct labels *opinions; /* one for each annotator, or setting of a detector */
    size_t opinion_count;
};

struct set {
    struct labelled *series;
    size_t count;
};

/* Each appends its subfolder's series. Bevy's needs an empty set. */
MUST_USE bool set_read_perfherder(struct arena *arena, const char *folder, struct set *set,
                                  struct error *err);
MUST_USE bool set_read_otava(struct arena *arena, const char *folder, struct set *set,
                             struct error *err);
MUST_USE bool set_read_bevy(struct arena *arena, const char *folder, struct set *set,
                            struct error *err);
MUST_USE bool set_read_tcpd(struct arena *arena, const char *folder, struct set *set,
                            struct error *err);

#endif
