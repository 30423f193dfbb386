#include "benchmarks/scene/base/image.h"

#include <stdio.h>
#include <string.h>

uint64_t image_hash(const struct image *image, uint64_t hash)
{
    for (size_t at = 0; at < image_bytes(image); at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, image->pixels + at, sizeof word);
        hash = ((hash << 27 | hash >> 37) ^ word) * 0x9e3779b97f4a7c15u;
    }
    return hash;
}

/* PNG checks each chunk with a CRC, and the zlib stream inside with Adler's two sums. */
struct png {
    FILE *file;
    uint32_t crc;
    uint32_t adler_low, adler_high;
};

static void put(struct png *png, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    fwrite(bytes, 1, size, png->file);
    for (size_t i = 0; i < size; i++) {
        png->crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            png->crc = png->crc >> 1 ^ (png->crc & 1 ? 0xedb88320u : 0);
    }
}

static void put_number(struct png *png, uint32_t number)
{
    put(png, (uint8_t[]){ number >> 24, number >> 16, number >> 8, number }, 4);
}

static void put_payload(struct png *png, const uint8_t *bytes, size_t size)
{
    enum {
        ADLER_MODULUS = 65521
    };
    put(png, bytes, size);
    for (size_t i = 0; i < size; i++) {
        png->adler_low = (png->adler_low + bytes[i]) % ADLER_MODULUS;
        png->adler_high = (png->adler_high + png->adler_low) % ADLER_MODULUS;
    }
}

static void begin_chunk(struct png *png, const char *type, uint32_t size)
{
    put_number(png, size);
    png->crc = UINT32_MAX;
    put(png, type, 4);
}

static void end_chunk(struct png *png)
{
    put_number(png, ~png->crc);
}

static void put_header(struct png *png, const struct image *image)
{
    static const uint8_t plain_8_bit_rgb[] = { 8, 2, 0, 0, 0 };
    begin_chunk(png, "IHDR", 8 + sizeof plain_8_bit_rgb);
    put_number(png, image->width);
    put_number(png, image->height);
    put(png, plain_8_bit_rgb, sizeof plain_8_bit_rgb);
    end_chunk(png);
}

/* Each row is one stored deflate block. */
static void put_rows(struct png *png, const struct image *image)
{
    static const uint8_t zlib_header[] = { 0x78, 0x01 }, no_filter = 0;
    uint32_t row_bytes = image->width * 3, size = 1 + row_bytes;
    uint8_t block_header[] = { 0, size, size >> 8, ~size, ~size >> 8 };
    begin_chunk(png, "IDAT", sizeof zlib_header + image->height * (sizeof block_header + size) + 4);
    put(png, zlib_header, sizeof zlib_header);
    for (int y = 0; y < image->height; y++) {
        block_header[0] = y == image->height - 1; /* marks the final block */
        put(png, block_header, sizeof block_header);
        put_payload(png, &no_filter, 1);
        put_payload(png, image->pixels + y * row_bytes, row_bytes);
    }
    put_number(png, png->adler_high << 16 | png->adler_low);
    end_chunk(png);
}

bool image_save(const struct image *image, const char *path)
{
    struct png png = { .file = fopen(path, "wb"), .adler_low = 1 };
    if (!png.file)
        return false;
    put(&png, "\x89PNG\r\n\x1a\n", 8);
    put_header(&png, image);
    put_rows(&png, image);
    begin_chunk(&png, "IEND", 0);
    end_chunk(&png);
    bool written = !ferror(png.file);
    return fclose(png.file) == 0 && written;
}
