/* The SHA-256 of a file, read a piece at a time. */
#ifndef RUNNER_IDENTIFY_DIGEST_H
#define RUNNER_IDENTIFY_DIGEST_H

#include "core/base/arena.h"
#include "core/base/error.h"

struct digest {
    uint8_t bytes[32];
};

/* May change the start of the file before it is hashed, or refuse the file by it. */
typedef bool digest_filter(uint8_t *start, size_t size, struct error *err);

/* `filter` may be NULL. */
MUST_USE bool digest_file(const char *path, digest_filter *filter, struct digest *digest,
                          struct error *err);

struct digest digest_of_bytes(struct bytes bytes);
struct digest digest_of_text(const char *text);

/* One hash of several, whatever their order, as text. It sorts them. */
const char *digest_of_set(struct arena *arena, struct digest *parts, size_t count);

const char *digest_text(struct arena *arena, const struct digest *digest);

#endif
