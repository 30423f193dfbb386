/* A bounded set of connections, opened when first needed and again after the server hangs up. */
#ifndef COLLECTOR_DB_POOL_H
#define COLLECTOR_DB_POOL_H

#include "collector/db/db.h"

struct pool;

/* `address` must outlast the pool. */
struct pool *pool_new(const char *address, size_t size, int wait_seconds);
void pool_free(struct pool *pool);

/* NULL, with ERR_UNAVAILABLE, if no connection comes free in time or the server is down. */
MUST_USE struct db *pool_take(struct pool *pool, struct error *err);
void pool_give_back(struct pool *pool, struct db *db);

#endif
