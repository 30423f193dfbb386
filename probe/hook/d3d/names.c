/* Reads the names that programs give their passes.
 *
 * Direct3D 12's BeginEvent takes bytes in one of four formats: a text of either width, or a record
 * of PIX's in its first or second layout. A record is made of 8-byte words. It holds a printf
 * format and then its arguments, and the format is the name unless it only passes on a text. */
#include "probe/hook/d3d/d3d.h"

#include <string.h>

enum {
    FORMAT_WIDE,
    FORMAT_NARROW,
    FORMAT_PIX,
    FORMAT_PIX_2 = 6345127,
};

#define NAME_UNITS 256

/* The bytes that are still to be read. */
struct reader {
    const char *at;
    size_t size;
};

static void skip(struct reader *reader, size_t size)
{
    size = size < reader->size ? size : reader->size;
    reader->at += size;
    reader->size -= size;
}

static uint64_t read_word(struct reader *reader)
{
    uint64_t word = 0;
    memcpy(&word, reader->at, reader->size < sizeof word ? reader->size : sizeof word);
    skip(reader, sizeof word);
    return word;
}

struct name {
    char text[3 * NAME_UNITS + 1];
};

/* A text ends at a zero or with the bytes, and what follows it starts at a whole word. */
static struct name read_text(struct reader *reader, bool is_narrow)
{
    struct name name = { "" };
    wchar_t wide[NAME_UNITS];
    size_t unit = is_narrow ? 1 : sizeof *wide;
    size_t room = reader->size / unit < NAME_UNITS ? reader->size / unit : NAME_UNITS;
    memcpy(is_narrow ? (void *)name.text : wide, reader->at, room * unit);
    size_t count = is_narrow ? strlen(name.text) : wcsnlen(wide, room);
    if (!is_narrow && count)
        WideCharToMultiByte(CP_UTF8, 0, wide, (int)count, name.text, sizeof name.text - 1, NULL,
                            NULL);
    skip(reader, (count * unit / 8 + 1) * 8);
    return name;
}

/* The word before it says how wide the text is, and how many bytes come first. */
static struct name read_described_text(struct reader *reader)
{
    uint64_t description = read_word(reader);
    skip(reader, description >> 60);
    return description ? read_text(reader, description >> 54 & 1) : (struct name){ "" };
}

static struct name read_record(struct reader *reader, bool is_second_layout)
{
    const uint64_t has_context = 1 << 12, is_narrow = 2 << 12, has_colour = 0xf0 << 12;
    uint64_t heading = read_word(reader);
    if (!is_second_layout || (heading & has_colour) == has_colour)
        read_word(reader);
    if (is_second_layout && heading & has_context)
        read_word(reader);
    struct name format =
        is_second_layout ? read_text(reader, heading & is_narrow) : read_described_text(reader);

    static const char *const of_a_text[] = { "%s", "%S", "%ls", "%hs", "%ws" };
    for (size_t i = 0; i < COUNT(of_a_text); i++)
        if (strcmp(format.text, of_a_text[i]) == 0)
            return read_described_text(reader);
    return format;
}

/* A label without a name is no block, but its end still needs a beginning. */
static struct gpu_mark *add(struct marks *marks, const struct name *name)
{
    struct gpu_mark *mark = marks_add_label(marks, name->text, -1);
    if (mark && !name->text[0])
        mark->name = NULL;
    return mark;
}

struct gpu_mark *names_add_wide(struct marks *marks, const wchar_t *text)
{
    return names_add_event(marks, FORMAT_WIDE, text,
                           text ? (UINT)(wcsnlen(text, NAME_UNITS) * sizeof *text) : 0);
}

struct gpu_mark *names_add_event(struct marks *marks, UINT format, const void *data, UINT size)
{
    struct reader reader = { data ? data : "", data ? size : 0 };
    struct name name = { "" };
    if (format == FORMAT_WIDE || format == FORMAT_NARROW)
        name = read_text(&reader, format == FORMAT_NARROW);
    else if (format == FORMAT_PIX || format == FORMAT_PIX_2)
        name = read_record(&reader, format == FORMAT_PIX_2);
    return add(marks, &name);
}
