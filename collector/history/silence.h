/* Which tracks have stopped reporting. Silence is counted in commits that other tracks measured, so
 * a holiday stops nothing, and it is held against a track's own pace, so neither does a nightly
 * schedule. */
#ifndef COLLECTOR_HISTORY_SILENCE_H
#define COLLECTOR_HISTORY_SILENCE_H

#include "collector/store/lines.h"

struct silence {
    size_t commits; /* measured by any track, after this one's latest */
    bool unusual;
};

/* An entry for each of the lines, which are the ends of the tracks' main lines. */
MUST_USE bool silences_find(struct store *store, const struct line *lines, size_t count,
                            struct silence **silences, struct error *err);

#endif
