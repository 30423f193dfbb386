/* Requests to the S3-compatible store that --objects names, and to no other address. Any thread may
 * make them. A store that is down or busy gives ERR_UNAVAILABLE, a missing key ERR_NOT_FOUND and
 * any other refusal ERR_SYSTEM. No message holds a credential. */
#ifndef COLLECTOR_BASE_BUCKET_H
#define COLLECTOR_BASE_BUCKET_H

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Reads the credentials from the environment. Call it once, before there are threads; the arena
 * must last. */
MUST_USE bool bucket_use(struct arena *arena, const char *url, struct error *err);

/* NULL without a store. */
const char *bucket_address(void);

/* Keys consist of letters, digits, '-' and '/'. The contents replace what the buffer held. */
MUST_USE bool bucket_get(const char *key, struct buffer *contents, struct error *err);
MUST_USE bool bucket_put(const char *key, struct bytes contents, struct error *err);
MUST_USE bool bucket_delete(const char *key, struct error *err);

/* A page of the keys in a folder, in order. `after` is NULL for the first page. Keys with other
 * characters than the above are left out. */
MUST_USE bool bucket_list(struct arena *arena, const char *folder, const char *after,
                          struct words *keys, bool *more, struct error *err);

#endif
