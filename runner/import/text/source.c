#include "runner/import/text/source.h"

#include <string.h>

#define REPLACEMENT_CHARACTER 0xfffd

/* Without a mark, UTF-16 shows in the zero bytes between its first letters. */
static enum encoding encoding_of(const uint8_t start[4], long *mark_bytes)
{
    *mark_bytes = 2;
    if (memcmp(start, "\xff\xfe", 2) == 0)
        return ENCODING_UTF16_LITTLE;
    if (memcmp(start, "\xfe\xff", 2) == 0)
        return ENCODING_UTF16_BIG;

    *mark_bytes = memcmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (start[0] && !start[1] && start[2] && !start[3])
        return ENCODING_UTF16_LITTLE;
    if (!start[0] && start[1] && !start[2] && start[3])
        return ENCODING_UTF16_BIG;
    return ENCODING_BYTES;
}

void source_start(struct text_source *source, FILE *file)
{
    *source = (struct text_source){ .file = file, .line = 1, .max_bytes = SIZE_MAX };
    uint8_t start[4] = { 0 };
    long mark_bytes = 0;
    rewind(file);
    if (fread(start, 1, sizeof start, file) > 0)
        source->encoding = encoding_of(start, &mark_bytes);
    fseek(file, mark_bytes, SEEK_SET);
}

static int32_t read_unit(struct text_source *source)
{
    int first = getc(source->file);
    int second = first == EOF ? EOF : getc(source->file);
    if (second == EOF)
        return EOF;
    return source->encoding == ENCODING_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

int32_t source_join_pair(int32_t high, int32_t low)
{
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

static int32_t read_utf16(struct text_source *source)
{
    int32_t high = read_unit(source);
    if (high < 0xd800 || high > 0xdfff)
        return high;
    if (high > 0xdbff)
        return REPLACEMENT_CHARACTER;

    int32_t low = read_unit(source);
    if (low >= 0xdc00 && low <= 0xdfff)
        return source_join_pair(high, low);
    if (low != EOF)
        fseek(source->file, -2, SEEK_CUR);
    return REPLACEMENT_CHARACTER;
}

size_t source_encode(char *out, int32_t character)
{
    static const uint8_t leads[] = { [1] = 0, [2] = 0xc0, [3] = 0xe0, [4] = 0xf0 };
    size_t size = 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = size - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (character & 0x3f));
        character >>= 6;
    }
    out[0] = (char)(leads[size] | character);
    return size;
}

static size_t read_piece(struct text_source *source)
{
    if (source->encoding == ENCODING_BYTES)
        return fread(source->piece, 1, sizeof source->piece, source->file);

    size_t size = 0;
    while (size + SOURCE_CHARACTER_BYTES <= sizeof source->piece) {
        int32_t character = read_utf16(source);
        if (character == EOF)
            break;
        size += source_encode(source->piece + size, character);
    }
    return size;
}

static bool refill(struct text_source *source)
{
    size_t size = source->bytes_read < source->max_bytes ? read_piece(source) : 0;
    source->bytes_read += size;
    source->next = source->size = 0;
    for (size_t i = 0; i < size; i++) {
        char byte = source->piece[i];
        if (byte == '\r')
            source->piece[source->size++] = '\n';
        else if (byte != '\n' || !source->after_return)
            source->piece[source->size++] = byte ? byte : ' ';
        source->after_return = byte == '\r';
    }
    return size > 0;
}

int source_peek(struct text_source *source)
{
    while (source->next == source->size)
        if (!refill(source))
            return EOF;
    return (unsigned char)source->piece[source->next];
}

int source_take(struct text_source *source)
{
    int byte = source_peek(source);
    source->next += byte != EOF;
    source->line += byte == '\n';
    return byte;
}
