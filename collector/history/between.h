/* Two commits of a trend, compared as its chart shows them. */
#ifndef COLLECTOR_HISTORY_BETWEEN_H
#define COLLECTOR_HISTORY_BETWEEN_H

#include "collector/history/series.h"
#include "collector/store/submissions.h"

/* `solo` is the comparison of their solo runs, which lends its description of the sides. `*result`
 * is NULL unless both are points of the line, and ratios connect them. */
MUST_USE bool between_adjusted(struct store *store, const struct stored_line *stored,
                               const struct submission *base, const struct submission *head,
                               const struct comparison *solo, const struct comparison **result,
                               struct error *err);

#endif
