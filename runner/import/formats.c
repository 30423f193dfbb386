#include "runner/import/formats.h"

#include "core/base/text.h"
#include "core/run/file.h"
#include "runner/import/markers.h"
#include "runner/import/raw_stream.h"
#include "runner/import/readers.h"
#include "runner/import/tables/frame_column.h"
#include "runner/import/text/decode.h"
#include "runner/os/files.h"

#include <ctype.h>
#include <string.h>

#define START_BYTES 4096
#define QUOTED_BYTES 100
#define MEMBER_SEARCH_BYTES ((size_t)16 << 20)

static bool fgrun_read(struct arena *arena, FILE *file, struct run *run, struct error *err)
{
    struct bytes contents;
    return file_contents(arena, file, RUN_MAX_BYTES, &contents, err) &&
           run_decode(arena, contents, run, err);
}

/* The first that fits is taken. Those that are not text come first. */
static const struct format formats[] = {
    { ".fgrun", .recognise = run_recognise, .read = fgrun_read },
    { "raw stream", .recognise = raw_stream_recognise, .read = raw_stream_read },
    { "Chrome trace", .has_streams = true, .has_markers = true, .member = "traceEvents",
      .item_member = "ph", .read_document = chrome_read },
    { "CapFrameX JSON", .has_streams = true, .member = "Runs", .read_document = capframex_read },
    { "Macrobenchmark", .has_streams = true, .member = "context",
      .read_document = macrobenchmark_read },
    { "Unity JSON", .has_streams = true, .has_columns = true, .member = "TestSuite",
      .item_member = "TestSuite", .read_document = unity_json_read },
    { "plain CSV", .has_columns = true, .is_header = frame_column_is_header,
      .read_table = plain_csv_read },
    { "PresentMon CSV", .has_streams = true, .is_header = presentmon_is_header,
      .read_table = presentmon_read },
    { "MangoHud", .is_header = mangohud_is_header, .read_table = mangohud_read },
    { "Unreal CSV", .is_header = unreal_is_header, .read_table = unreal_read },
    { "Tracy CSV", .has_markers = true, .is_header = tracy_is_header, .read_table = tracy_read },
    { "apitrace --pcpu", .has_streams = true, .is_header = apitrace_calls_is_header,
      .read_table = apitrace_calls_read },
    { "apitrace --pframes", .has_streams = true, .is_header = apitrace_frames_is_header,
      .read_table = apitrace_frames_read },
    { "gfxinfo framestats", .has_streams = true, .is_header = gfxinfo_is_header,
      .read_table = gfxinfo_read },
    { "Unity XML", .has_streams = true, .has_columns = true, .prefix = UNITY_PREFIX,
      .read_document = unity_log_read },
    { "a column of times", .has_columns = true, .is_unsure = true, .open_table = frame_column_open,
      .read_table = plain_csv_read },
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

/* Tables that capture tools write beside the one with the frames, or in its place. */
static const struct {
    const char *column, *advice;
} frameless[] = {
    { "Average FPS", "this summary has no frames; give the log that was written beside it" },
    { "Avg FPS", "this summary has no frames; give the log that was written beside it" },
    { "total_perc", "this Tracy export has no frames, only each zone's totals; export it again "
                    "with `tracy-csvexport -u`" },
    { "GPU execution time", "this Tracy export has no frames, only GPU zones; export it again with "
                            "`tracy-csvexport -u`" },
};

static const char *advice_for_header(const struct csv_header *header)
{
    for (size_t i = 0; i < COUNT(frameless); i++)
        if (csv_has(header, frameless[i].column))
            return frameless[i].advice;
    return NULL;
}

static bool is_frameless(const struct csv_header *header)
{
    return advice_for_header(header) != NULL;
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

static bool refuse_unknown(struct arena *arena, FILE *file, const struct import_options *options,
                           struct error *err)
{
    struct csv *csv = csv_open(file, is_frameless);
    const char *advice = csv ? advice_for_header(&csv->header) : NULL;
    csv_close(csv);
    if (advice)
        return fail(err, ERR_INPUT, "%s", advice);

    const char *line = first_line(arena, file);
    if (!*line)
        return fail(err, ERR_INPUT, "the file is empty, or begins with nothing but blanks");

    /* JSON and XML have words above numbers too. */
    csv = csv_open_column(file, NULL);
    bool is_table = csv && !strchr("{[<", *line) && !text_ends_with(csv->header.names[0], "[");
    if (is_table)
        frame_column_refuse(csv, options, err);
    csv_close(csv);
    if (is_table)
        return false;

    const char *titles = formats[0].title;
    for (size_t i = 1; i < COUNT(formats); i++)
        titles = arena_printf(arena, "%s, %s", titles, formats[i].title);
    return fail(err, ERR_INPUT,
                "this is in none of the formats that framegate reads (%s).\n"
                "  The file begins: %s",
                titles, line);
}

static bool is_document(struct json_stream *json, const struct format *format)
{
    if (format->prefix)
        return json_stream_find(json, format->prefix);
    const char *member = format->member;
    if (json->token == TOKEN_ARRAY) {
        if (!format->item_member || !json_stream_item(json))
            return false;
        member = format->item_member;
    }
    if (json->token != TOKEN_OBJECT)
        return false;
    for (; json_stream_member(json); json_stream_skip(json))
        if (json_stream_at(json, member))
            return true;
    return false;
}

static struct csv *open_table(FILE *file, const struct format *format,
                              const struct import_options *options)
{
    return format->is_header ? csv_open(file, format->is_header)
                             : format->open_table(file, options);
}

static const struct format *find_text_format(FILE *file, const struct import_options *options)
{
    const struct format *format = formats;
    struct json_stream json = { 0 };
    for (; format < formats + COUNT(formats); format++) {
        if (format->read_document)
            json_stream_start(&json, file, MEMBER_SEARCH_BYTES);
        struct csv *csv = format->read_table ? open_table(file, format, options) : NULL;
        bool fits = csv || (format->read_document && is_document(&json, format));
        csv_close(csv);
        if (fits)
            break;
    }
    json_stream_free(&json);
    return format < formats + COUNT(formats) ? format : NULL;
}

static bool read_text(struct arena *arena, FILE *file, const struct import_options *options,
                      struct imported *imported, struct error *err)
{
    const struct format *format = imported->format;
    bool ok;
    if (format->read_document) {
        struct json_stream json = { 0 };
        json_stream_start(&json, file, SIZE_MAX);
        ok = format->read_document(arena, &json, options, imported, err);
        json_stream_free(&json);
    } else {
        struct csv *csv = open_table(file, format, options);
        struct run *run = arena_push(arena, imported->runs, imported->count);
        ok = csv ? format->read_table(arena, csv, options, run, err)
                 : fail(err, ERR_INPUT, "the file changed while it was read");
        csv_close(csv);
    }
    return ok;
}

static bool read_any(struct arena *arena, FILE *file, const struct import_options *options,
                     struct imported *imported, struct error *err)
{
    *imported = (struct imported){ 0 };
    uint8_t first[START_BYTES];
    struct bytes start = { first, fread(first, 1, sizeof first, file) };
    if (ferror(file))
        return fail(err, ERR_SYSTEM, "the file cannot be read");
    const char *advice = advice_for(start);
    if (advice)
        return fail(err, ERR_INPUT, "%s", advice);

    for (const struct format *format = formats; format->recognise; format++) {
        if (format->recognise(start)) {
            imported->format = format;
            rewind(file);
            return format->read(arena, file, arena_push(arena, imported->runs, imported->count),
                                err);
        }
    }

    /* A capture that does not decode is still a capture, which a folder must not pass over. */
    FILE *text = decode_file(file, err);
    imported->format = find_text_format(text ? text : file, options);
    bool ok = text && (imported->format ? read_text(arena, text, options, imported, err)
                                        : refuse_unknown(arena, text, options, err));
    decode_close(text, file);
    return ok;
}

bool format_read(struct arena *arena, FILE *file, const struct import_options *options,
                 struct imported *imported, struct error *err)
{
    bool ok = read_any(arena, file, options, imported, err);
    for (size_t i = 0; ok && i < imported->count; i++)
        ok = markers_apply(arena, options, &imported->runs[i], err);
    return ok;
}
