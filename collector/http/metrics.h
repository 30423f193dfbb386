/* Counts of this collector's requests, in Prometheus's text format. They are by route, so they name
 * no project. Any thread may use them. */
#ifndef COLLECTOR_HTTP_METRICS_H
#define COLLECTOR_HTTP_METRICS_H

#include "collector/http/route.h"
#include "core/base/buffer.h"

struct metrics *metrics_new(const struct route *routes);
void metrics_free(struct metrics *metrics);

/* `route` is NULL for a request that matched none, and `status` 0 for one that got no reply. */
void metrics_count(struct metrics *metrics, const struct route *route, unsigned status,
                   size_t body_bytes, double seconds);

void metrics_write(struct buffer *out, const struct metrics *metrics);

#endif
