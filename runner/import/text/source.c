#include "runner/import/text/source.h"

#include <string.h>

void source_start(struct text_source *source, FILE *file)
{
    *source = (struct text_source){ .file = file, .line = 1, .max_bytes = SIZE_MAX };
    char mark[3];
    rewind(file);
    if (fread(mark, sizeof mark, 1, file) != 1 || memcmp(mark, "\xef\xbb\xbf", sizeof mark) != 0)
        rewind(file);
}

static bool refill(struct text_source *source)
{
    size_t size = source->bytes_read < source->max_bytes
                      ? fread(source->piece, 1, sizeof source->piece, source->file)
                      : 0;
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
