#include "core/run/segment.h"

#include "core/run/run.h"

#include <string.h>
#include <zstd.h>

#define VARINT_MAX_BYTES 10

/* Higher levels save 3% for four times the work. */
#define COMPRESSION_LEVEL 1

enum codec {
    CODEC_NONE,
    CODEC_ZSTD,
};

struct header {
    uint64_t codec, rows, unpacked_bytes;
};

static void varint_put(struct buffer *out, uint64_t value)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    buffer_append(out, bytes, size);
}

/* What a reader found. A size of 0 means that it found nothing. */
struct varint {
    uint64_t value;
    size_t size;
};

static struct varint varint_read_bytewise(struct bytes input)
{
    uint64_t value = 0;
    for (size_t i = 0; i < MIN(input.size, VARINT_MAX_BYTES); i++) {
        value |= (uint64_t)(input.data[i] & 0x7f) << (7 * i);
        if (input.data[i] < 0x80)
            return (struct varint){ value, i + 1 };
    }
    return (struct varint){ 0 };
}

/* Most of the work of reading a run. The lengths of noisy times cannot be predicted, so eight bytes
 * are taken apart at once, without a branch for each. */
static inline struct varint varint_read(struct bytes input)
{
    uint64_t word;
    if (input.size < sizeof word || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return varint_read_bytewise(input);
    if (input.data[0] < 0x80)
        return (struct varint){ input.data[0], 1 };
    memcpy(&word, input.data, sizeof word);
    uint64_t ends = ~word & 0x8080808080808080;
    if (!ends)
        return varint_read_bytewise(input);

    /* Drop what follows the first end, then close the gaps: in pairs, in fours, and in all. */
    word &= ends ^ (ends - 1);
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    word = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
    return (struct varint){ word, (size_t)__builtin_ctzll(ends) / 8 + 1 };
}

static inline bool varint_take(struct bytes *input, uint64_t *value)
{
    struct varint found = varint_read(*input);
    if (found.size == 0)
        return false;
    *input = (struct bytes){ input->data + found.size, input->size - found.size };
    *value = found.value;
    return true;
}

/* Differences wrap, so any two values have one. The sign moves to the lowest bit ("zigzag"). */
void delta_put(struct buffer *out, int64_t previous, int64_t value)
{
    uint64_t delta = (uint64_t)value - (uint64_t)previous;
    varint_put(out, (delta << 1) ^ (0 - (delta >> 63)));
}

inline bool delta_take(struct bytes *input, int64_t *value)
{
    uint64_t zigzag;
    if (!varint_take(input, &zigzag))
        return false;
    uint64_t delta = (zigzag >> 1) ^ (0 - (zigzag & 1));
    *value = (int64_t)((uint64_t)*value + delta);
    return true;
}

struct bytes segment_encode(struct arena *arena, const struct row *rows, size_t count,
                            size_t columns)
{
    if (count == 0)
        return (struct bytes){ 0 };

    struct buffer plain = { 0 };
    for (size_t column = 0; column < columns; column++)
        for (size_t i = 0; i < count; i++)
            delta_put(&plain, i ? rows[i - 1].column[column] : 0, rows[i].column[column]);

    /* With no more room than the input, compression fails where it would not help. */
    struct buffer packed = { 0 };
    size_t packed_size = ZSTD_compress(buffer_extend(&packed, plain.size), plain.size, plain.data,
                                       plain.size, COMPRESSION_LEVEL);
    bool compressed = !ZSTD_isError(packed_size);

    struct buffer out = { 0 };
    varint_put(&out, compressed ? CODEC_ZSTD : CODEC_NONE);
    varint_put(&out, count);
    varint_put(&out, plain.size);
    if (compressed)
        buffer_append(&out, packed.data, packed_size);
    else
        buffer_append(&out, plain.data, plain.size);
    buffer_free(&plain);
    buffer_free(&packed);

    size_t size = out.size;
    return (struct bytes){ (const uint8_t *)buffer_finish(&out, arena), size };
}

static bool header_take(struct bytes *segment, struct header *header)
{
    return varint_take(segment, &header->codec) && varint_take(segment, &header->rows) &&
           varint_take(segment, &header->unpacked_bytes);
}

size_t segment_unpacked_bytes(struct bytes segment)
{
    struct header header;
    return header_take(&segment, &header) ? MIN(header.unpacked_bytes, RUN_MAX_BYTES + 1) : 0;
}

static bool unpack(struct buffer *plain, struct bytes *payload, const struct header *header)
{
    size_t size = header->unpacked_bytes;
    if (header->codec == CODEC_NONE)
        return payload->size == size;
    if (ZSTD_decompress(buffer_extend(plain, size), size, payload->data, payload->size) != size)
        return false;
    *payload = buffer_bytes(plain);
    return true;
}

static bool read_columns(struct bytes plain, size_t columns, struct row *rows, size_t count)
{
    for (size_t column = 0; column < columns; column++) {
        int64_t value = 0;
        for (size_t i = 0; i < count; i++) {
            if (!delta_take(&plain, &value))
                return false;
            rows[i].column[column] = value;
        }
    }
    return plain.size == 0;
}

bool segment_decode(struct arena *arena, struct bytes segment, size_t columns, struct row **rows,
                    size_t *count, struct error *err)
{
    struct header header = { 0 };
    if (segment.size && !header_take(&segment, &header))
        return fail(err, ERR_INPUT, "the data's header is damaged");
    if (header.codec > CODEC_ZSTD)
        return fail(err, ERR_INPUT, "the data is packed in a way this release does not know");
    if (header.rows > RUN_MAX_FRAMES)
        return fail(err, ERR_LIMIT, "more than the limit of %d frames", RUN_MAX_FRAMES);

    size_t values = header.rows * columns;
    if (header.unpacked_bytes < values || header.unpacked_bytes > values * VARINT_MAX_BYTES)
        return fail(err, ERR_INPUT, "the data's size does not match its number of rows");

    *count = header.rows;
    *rows = arena_array(arena, struct row, *count);
    struct buffer plain = { 0 };
    bool ok = unpack(&plain, &segment, &header) && read_columns(segment, columns, *rows, *count);
    buffer_free(&plain);
    return ok || fail(err, ERR_INPUT, "the data is damaged");
}
