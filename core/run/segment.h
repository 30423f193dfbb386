/* A small table of integers, packed column by column as differences and compressed. Every series
 * in a run is one of these; docs/fgrun.md has the bytes. */
#ifndef CORE_RUN_SEGMENT_H
#define CORE_RUN_SEGMENT_H

#include "core/base/buffer.h"
#include "core/base/error.h"

#define SEGMENT_MAX_COLUMNS 4

struct row {
    int64_t column[SEGMENT_MAX_COLUMNS];
};

/* No rows make no bytes. */
struct bytes segment_encode(struct arena *arena, const struct row *rows, size_t count,
                            size_t columns);

/* Refuses damage, and more than RUN_MAX_FRAMES rows. */
MUST_USE bool segment_decode(struct arena *arena, struct bytes segment, size_t columns,
                             struct row **rows, size_t *count, struct error *err);

/* The size that the segment declares for its unpacked contents, read without unpacking them. */
size_t segment_unpacked_bytes(struct bytes segment);

/* The difference between two values, in as few bytes as it needs. Taking consumes `input` and
 * moves `value` on by the difference. */
void delta_put(struct buffer *out, int64_t previous, int64_t value);
MUST_USE bool delta_take(struct bytes *input, int64_t *value);

#endif
