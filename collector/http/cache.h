/* A few recent results that were costly to make. Any thread may use it. Nothing is ever
 * invalidated, so a key must change whenever its value would. */
#ifndef COLLECTOR_HTTP_CACHE_H
#define COLLECTOR_HTTP_CACHE_H

#include "core/base/arena.h"

struct cache *cache_new(void);
void cache_free(struct cache *cache);

/* A copy in the arena, or no bytes. */
struct bytes cache_get(struct cache *cache, struct arena *arena, const char *key);

/* Takes the place of what has gone unused longest. A very large value is not kept. */
void cache_put(struct cache *cache, const char *key, struct bytes value);

#endif
