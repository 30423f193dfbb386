#ifndef COLLECTOR_FINDINGS_SEARCH_H
#define COLLECTOR_FINDINGS_SEARCH_H

#include "collector/history/adjusted.h"
#include "collector/model/finding.h"

/* What all the series of a track show within a window of its history. They are read a batch at a
 * time, so the memory needed is that of their names and their changes. `adjusted` is of the window,
 * or NULL for a line that has only solo times. */
MUST_USE bool search_window(struct store *store, const struct stored_line *stored, struct line line,
                            const struct adjusted_line *adjusted, struct findings *findings,
                            struct error *err);

#endif
