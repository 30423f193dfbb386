#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image {
    int width, height; /* the width is a multiple of 8, and at most 16,384 */
    uint8_t *pixels;   /* red, green, blue; top row first */
};

static inline size_t image_bytes(const struct image *image)
{
    return (size_t)image->width * image->height * 3;
}

/* Folds the pixels into a running hash. */
uint64_t image_hash(const struct image *image, uint64_t hash);

/* Writes an uncompressed PNG. On failure errno says why. */
bool image_save(const struct image *image, const char *path);
