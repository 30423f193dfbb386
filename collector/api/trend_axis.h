/* What every trend of one branch of a track shares: its commits, in order, and their marks. Putting
 * them in order costs several times more than reading a series, so the result is cached. */
#ifndef COLLECTOR_API_TREND_AXIS_H
#define COLLECTOR_API_TREND_AXIS_H

#include "collector/http/request.h"
#include "collector/model/ancestry.h"

struct trend_axis {
    struct line line;     /* its points have nothing but their submissions */
    struct bytes members; /* of a JSON object, without the braces */
};

/* At most the last `limit` commits. */
MUST_USE bool trend_axis_get(struct request *request, int64_t track, const char *branch,
                             size_t limit, struct trend_axis *axis, struct error *err);

#endif
