/* Which tracks have stopped reporting. Silence is counted in commits that other tracks measured, so
 * a holiday stops nothing, and it is held against a track's own pace, so neither does a nightly
 * schedule. */
#ifndef COLLECTOR_HISTORY_SILENCE_H
#define COLLECTOR_HISTORY_SILENCE_H

#include "collector/model/ancestry.h"

struct silence {
    size_t commits; /* measured by any track, after this one's latest */
    bool unusual;
};

/* An entry for each of the lines, which are all of `branch`. It lives in the ancestry's arena.
 * `connected` says whether the ancestry puts all their commits on one line. */
struct silence *silences_find(struct ancestry *ancestry, const struct line *lines, size_t count,
                              const char *branch, bool *connected);

#endif
