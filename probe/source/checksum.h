/* The checksum of the program's output. */
#ifndef PROBE_SOURCE_CHECKSUM_H
#define PROBE_SOURCE_CHECKSUM_H

#include "records.h"

/* A sum of hashes, because a sum does not depend on which thread came first. */
static struct {
    SHARED uint64_t sum;
    SHARED bool used;
} checksum;

static uint8_t *put_checksum(uint8_t *out)
{
    if (!LOAD(checksum.used))
        return out;
    const uint64_t sum = LOAD(checksum.sum);
    return put_record(out, RAW_CHECKSUM, &sum, 1);
}

#endif
