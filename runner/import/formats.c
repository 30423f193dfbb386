#include "runner/import/formats.h"

#include "core/base/text.h"
#include "core/run/file.h"
#include "runner/import/plain_csv.h"
#include "runner/import/presentmon.h"
#include "runner/import/raw_stream.h"
#include "runner/os/files.h"

#include <ctype.h>
#include <string.h>

#define START_BYTES 4096
#define QUOTED_BYTES 100

static bool fgrun_read(struct arena *arena, FILE *file, struct run *run, struct error *err)
{
    struct bytes contents;
    return file_contents(arena, file, RUN_MAX_BYTES, &contents, err) &&
           run_decode(arena, contents, run, err);
}

/* The first that fits is taken. */
static const struct format formats[] = {
    { ".fgrun", .recognise = run_recognise, .read = fgrun_read },
    { "raw stream", .recognise = raw_stream_recognise, .read = raw_stream_read },
    { "plain CSV", .is_header = plain_csv_is_header, .read_table = plain_csv_read },
    { "PresentMon CSV", .has_streams = true, .is_header = presentmon_is_header,
      .read_table = presentmon_read },
};

/* What to say about files that people mistake for captures; NULL for any other. */
static const char *advice_for(struct bytes start)
{
    static const struct {
        struct bytes magic;
        const char *advice;
    } known[] = {
#define MAGIC(text) { (const uint8_t *)(text), sizeof(text) - 1 }
        { MAGIC("PK\3\4"), "this is a zip archive or a spreadsheet; unpack it, or save it as CSV" },
        { MAGIC("\xd0\xcf\x11\xe0"), "this is a spreadsheet; save it as CSV" },
        { MAGIC("\x1f\x8b"), "this file is compressed with gzip; unpack it first" },
        { MAGIC("\x28\xb5\x2f\xfd"), "this file is compressed with zstd; unpack it first" },
        { MAGIC("\177ELF"), "this is a program; measure it with `framegate run`" },
        { MAGIC("\xff\xfe\0\0"), "this text is UTF-32; save it as UTF-8" },
        { MAGIC("\0\0\xfe\xff"), "this text is UTF-32; save it as UTF-8" },
        { MAGIC("version https://git-lfs"), "this is a Git LFS pointer; run `git lfs pull`" },
#undef MAGIC
    };
    for (size_t i = 0; i < COUNT(known); i++)
        if (start.size >= known[i].magic.size &&
            memcmp(start.data, known[i].magic.data, known[i].magic.size) == 0)
            return known[i].advice;
    return NULL;
}

static const char *first_line(struct arena *arena, FILE *file)
{
    struct text_source *source = arena_new(arena, struct text_source);
    source_start(source, file);
    source->max_bytes = START_BYTES;
    while (isspace(source_peek(source)))
        source_take(source);

    char line[QUOTED_BYTES];
    size_t size = 0;
    while (size < sizeof line && source_peek(source) != EOF && source_peek(source) != '\n')
        line[size++] = (char)source_take(source);
    return text_printable(arena, arena_copy(arena, line, size));
}

static bool refuse_unknown(struct arena *arena, FILE *file, struct error *err)
{
    const char *line = first_line(arena, file);
    if (!*line)
        return fail(err, ERR_INPUT, "the file is empty, or begins with nothing but blanks");

    const char *titles = formats[0].title;
    for (size_t i = 1; i < COUNT(formats); i++)
        titles = arena_printf(arena, "%s, %s", titles, formats[i].title);
    return fail(err, ERR_INPUT,
                "this is in none of the formats that framegate reads (%s).\n"
                "  Plain CSV needs a header with a column frame_ms, frame_us or frame_ns.\n"
                "  The file begins: %s",
                titles, line);
}

bool format_read(struct arena *arena, FILE *file, const struct import_options *options,
                 const struct format **format, struct run *run, struct error *err)
{
    *run = (struct run){ 0 };
    *format = NULL;

    uint8_t first[START_BYTES];
    struct bytes start = { first, fread(first, 1, sizeof first, file) };
    if (ferror(file))
        return fail(err, ERR_SYSTEM, "the file cannot be read");
    const char *advice = advice_for(start);
    if (advice)
        return fail(err, ERR_INPUT, "%s", advice);

    for (const struct format *next = formats; next < formats + COUNT(formats); next++) {
        if (next->recognise && next->recognise(start)) {
            *format = next;
            rewind(file);
            return next->read(arena, file, run, err);
        }
        struct csv *csv = next->is_header ? csv_open(file, next->is_header) : NULL;
        if (csv) {
            *format = next;
            bool ok = next->read_table(arena, csv, options, run, err);
            csv_close(csv);
            return ok;
        }
    }
    return refuse_unknown(arena, file, err);
}
