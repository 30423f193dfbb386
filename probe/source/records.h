/* Writes the stream's records into memory. */
#ifndef PROBE_SOURCE_RECORDS_H
#define PROBE_SOURCE_RECORDS_H

#include "state.h"

HOT uint8_t *put_number(uint8_t *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

/* A record of up to four numbers, whose size therefore fits one byte. */
HOT uint8_t *put_record(uint8_t *out, enum raw_type type, const uint64_t *numbers, size_t count)
{
    uint8_t *end = out + 2;
    for (size_t i = 0; i < count; i++)
        end = put_number(end, numbers[i]);
    out[0] = (uint8_t)type;
    out[1] = (uint8_t)(end - out - 2);
    return end;
}

static uint8_t *put_text(uint8_t *out, const char *text)
{
    size_t size = strlen(text);
    out = put_number(out, size);
    memcpy(out, text, size); /* NOLINT(bugprone-not-null-terminated-result): the size precedes it */
    return out + size;
}

/* A record of numbers followed by texts, up to the first that is NULL. */
static uint8_t *put_texts_record(uint8_t *out, enum raw_type type, const uint64_t *numbers,
                                 size_t count, const char *const *texts)
{
    uint8_t *body = out + 1 + MAX_NUMBER_BYTES;
    uint8_t *end = body;
    for (size_t i = 0; i < count; i++)
        end = put_number(end, numbers[i]);
    for (; *texts; texts++)
        end = put_text(end, *texts);

    size_t size = (size_t)(end - body);
    out = put_number(put_number(out, type), size);
    memmove(out, body, size);
    return out + size;
}

static uint8_t *put_text_record(uint8_t *out, enum raw_type type, const uint64_t *numbers,
                                size_t count, const char *text, const char *second_text)
{
    const char *const texts[] = { text, second_text, NULL };
    return put_texts_record(out, type, numbers, count, texts);
}

#endif
