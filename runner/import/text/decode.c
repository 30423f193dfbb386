#include "runner/import/text/decode.h"

#include "core/base/buffer.h"
#include "runner/import/text/source.h"
#include "runner/os/files.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#define PIECE_BYTES 16384
#define MAX_FINAL_ZEROS ((size_t)16 << 20)

struct position {
    size_t line;
    size_t zeros;
};

/* A crash can leave zero bytes at the end of a file, but text has none before that. */
static bool count_lines(struct position *at, const char *text, size_t size, struct error *err)
{
    for (size_t i = 0; i < size; i++) {
        if (at->zeros > (text[i] ? 0 : MAX_FINAL_ZEROS))
            return fail(err, ERR_INPUT,
                        "line %zu: there is a zero byte, so this is damaged, not text, or UTF-16 "
                        "without a byte-order mark; save it as UTF-8",
                        at->line);
        at->zeros += !text[i];
        at->line += text[i] == '\n';
    }
    return true;
}

/* `copy` may be NULL. A last character that was cut short is left out. */
static bool convert(iconv_t converter, const char *encoding, FILE *file, FILE *copy,
                    struct error *err)
{
    struct position at = { .line = 1 };
    char saved[PIECE_BYTES], text[2 * PIECE_BYTES];
    for (size_t kept = 0, size; (size = fread(saved + kept, 1, sizeof saved - kept, file)) > 0;) {
        char *in = saved, *out = text;
        size_t room = sizeof text;
        kept += size;
        bool invalid = iconv(converter, &in, &kept, &out, &room) == (size_t)-1 && errno == EILSEQ;
        size = sizeof text - room;
        if (!count_lines(&at, text, size, err))
            return false;
        if (invalid)
            return fail(err, ERR_INPUT,
                        "line %zu: the byte 0x%02x is not %s; save the file as UTF-8", at.line,
                        (unsigned char)*in, encoding);
        if (copy && fwrite(text, 1, size, copy) != size)
            return fail(err, ERR_SYSTEM, "line %zu: cannot write a temporary file: %s", at.line,
                        strerror(errno));
        memmove(saved, in, kept);
    }
    return true;
}

FILE *decode_file(FILE *file, struct error *err)
{
    char mark[3] = { 0 };
    rewind(file);
    bool is_wide =
        fread(mark, 2, 1, file) == 1 && (!strcmp(mark, "\xff\xfe") || !strcmp(mark, "\xfe\xff"));
    rewind(file);
    FILE *decoded = is_wide ? file_open_temporary(err) : file;
    if (!decoded)
        return NULL;

    const char *encoding = is_wide ? "UTF-16" : "UTF-8";
    iconv_t converter = iconv_open("UTF-8", encoding);
    bool ok = (intptr_t)converter != -1 ||
              fail(err, ERR_SYSTEM, "line 1: this system cannot decode %s", encoding);
    if (ok) {
        ok = convert(converter, encoding, file, is_wide ? decoded : NULL, err);
        iconv_close(converter);
    }
    if (!ok)
        decode_close(decoded, file);
    return ok ? decoded : NULL;
}

void decode_close(FILE *decoded, FILE *file)
{
    if (decoded && decoded != file)
        fclose(decoded);
}

const char *decode_text(struct arena *arena, FILE *file, size_t max_bytes, struct error *err)
{
    FILE *decoded = decode_file(file, err);
    if (!decoded)
        return NULL;
    struct text_source *source = arena_new(arena, struct text_source);
    struct buffer text = { 0 };
    source_start(source, decoded);
    for (int next; text.size <= max_bytes && (next = source_take(source)) != EOF;)
        buffer_putc(&text, (char)next);
    decode_close(decoded, file);
    if (text.size <= max_bytes)
        return buffer_finish(&text, arena);
    buffer_free(&text);
    fail(err, ERR_LIMIT, "line %zu: larger than the limit of %zu MiB", source->line,
         max_bytes >> 20);
    return NULL;
}
