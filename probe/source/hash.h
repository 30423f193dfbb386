/* Hashes of names and of the program's output. */
#ifndef PROBE_SOURCE_HASH_H
#define PROBE_SOURCE_HASH_H

#include "base.h"

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* One to one in each argument, so changing a single word always changes the result. */
static uint64_t hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * HASH_MULTIPLIER;
    hash = (hash ^ hash >> 32) * HASH_MULTIPLIER;
    return hash ^ hash >> 29;
}

HOT uint64_t little_endian_word(const uint8_t *bytes)
{
    return (uint64_t)bytes[0] | (uint64_t)bytes[1] << 8 | (uint64_t)bytes[2] << 16 |
           (uint64_t)bytes[3] << 24 | (uint64_t)bytes[4] << 32 | (uint64_t)bytes[5] << 40 |
           (uint64_t)bytes[6] << 48 | (uint64_t)bytes[7] << 56;
}

/* Stored checksums depend on this, so it must never change. Four chains keep the multiplier busy.
 */
static uint64_t hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)data;
    uint64_t hash = hash_step(1, size);
    if (size >= 32) {
        uint64_t second = 2, third = 3, fourth = 4;
        for (; size >= 32; bytes += 32, size -= 32) {
            hash = hash_step(hash, little_endian_word(bytes));
            second = hash_step(second, little_endian_word(bytes + 8));
            third = hash_step(third, little_endian_word(bytes + 16));
            fourth = hash_step(fourth, little_endian_word(bytes + 24));
        }
        hash = hash_step(hash_step(hash_step(hash_step(hash, 0), second), third), fourth);
    }
    for (; size >= 8; bytes += 8, size -= 8)
        hash = hash_step(hash, little_endian_word(bytes));
    uint64_t tail = 0;
    for (size_t i = 0; i < size; i++)
        tail |= (uint64_t)bytes[i] << 8 * i;
    return hash_step(hash, tail);
}

#endif
