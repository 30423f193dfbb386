/* ELF of either width and byte order. Sections tell the most; without them, segments still give the
 * build id and the size of the code. */
#include "core/binary/readers.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <string.h>

#define MAX_BUILD_ID_BYTES 64
#define MAX_SECTION_NAME_BYTES 64
#define MAX_NOTES 64 /* looked at in one section or segment */

enum {
    TYPE_OBJECT = 1,
    TYPE_CORE = 4
};
enum {
    SECTION_SYMTAB = 2,
    SECTION_DYNAMIC = 6,
    SECTION_NOTE = 7,
    SECTION_NOBITS = 8
};
enum {
    SECTION_EXECUTABLE = 0x4,
    SECTION_COMPRESSED = 0x800,
    SECTION_INDEX_ESCAPE = 0xffff
};
enum {
    SEGMENT_LOAD = 1,
    SEGMENT_NOTE = 4,
    SEGMENT_EXECUTABLE = 0x1
};
enum {
    NOTE_BUILD_ID = 3,
    DYNAMIC_NEEDED = 1
};

struct elf {
    struct view file;
    size_t word; /* the bytes in an address: 4 or 8 */
    struct view sections, segments;
    size_t section_count, segment_count;
    size_t section_bytes, segment_bytes; /* of one header */
    size_t names_index;
};

struct section {
    uint64_t name, type, flags, offset, size, link;
};

static struct section section_parse(const struct elf *elf, struct view header)
{
    struct section section;
    section.name = view_take(&header, 4);
    section.type = view_take(&header, 4);
    section.flags = view_take(&header, elf->word);
    view_take(&header, elf->word); /* the address */
    section.offset = view_take(&header, elf->word);
    section.size = view_take(&header, elf->word);
    section.link = view_take(&header, 4);
    return section;
}

static struct section section_at(const struct elf *elf, uint64_t index)
{
    return section_parse(elf, view_from(elf->sections, index * elf->section_bytes));
}

static struct view contents_of(const struct elf *elf, struct section section)
{
    bool readable = section.type != SECTION_NOBITS && !(section.flags & SECTION_COMPRESSED);
    return view_part(elf->file, section.offset, readable ? section.size : 0);
}

static bool read_header(struct elf *elf, struct error *err)
{
    uint64_t class = view_number(elf->file, 4, 1);
    uint64_t order = view_number(elf->file, 5, 1);
    if (class < 1 || class > 2 || order < 1 || order > 2 || elf->file.size < 40 + 12 * class)
        return fail(err, ERR_INPUT, "the ELF header is damaged or cut short");
    elf->word = 4 * class;
    elf->file.big_endian = order == 2;

    uint64_t type = view_number(elf->file, 16, 2);
    if (type == TYPE_OBJECT || type == TYPE_CORE)
        return fail(err, ERR_INPUT, "this is %s, not a linked program or library",
                    type == TYPE_OBJECT ? "an object file" : "a core dump");

    struct view header = view_from(elf->file, 24 + elf->word);
    uint64_t segments_at = view_take(&header, elf->word);
    uint64_t sections_at = view_take(&header, elf->word);
    header = view_from(header, 6); /* the flags and the header's size */
    elf->segment_bytes = view_take(&header, 2);
    elf->segment_count = view_take(&header, 2);
    elf->section_bytes = view_take(&header, 2);
    elf->section_count = view_take(&header, 2);
    elf->names_index = view_take(&header, 2);

    /* Numbers too large for the header are kept in the first section. */
    struct section first = section_parse(elf, view_from(elf->file, sections_at));
    if (elf->section_count == 0)
        elf->section_count = sections_at ? (uint32_t)first.size : 0;
    if (elf->names_index == SECTION_INDEX_ESCAPE)
        elf->names_index = first.link;

    elf->segments = view_part(elf->file, segments_at, elf->segment_count * elf->segment_bytes);
    elf->sections = view_part(elf->file, sections_at, elf->section_count * elf->section_bytes);
    if (elf->segments.size < elf->segment_count * 32 ||
        elf->sections.size < elf->section_count * 40)
        return fail(err, ERR_INPUT, "the ELF file is damaged or cut short: its tables are missing");
    return true;
}

static const char *architecture_of(const struct elf *elf)
{
    switch (view_number(elf->file, 18, 2)) {
    case 3:
        return "x86";
    case 21:
        return "ppc64";
    case 40:
        return "arm";
    case 62:
        return "x86-64";
    case 183:
        return "arm64";
    case 243:
        return "riscv";
    default:
        return NULL;
    }
}

static uint64_t padded(uint64_t size)
{
    return (size + 3) / 4 * 4;
}

static void read_notes(struct evidence *evidence, struct view notes)
{
    struct build *build = &evidence->binary->build;
    for (size_t i = 0; i < MAX_NOTES && notes.size && !build->build_id; i++) {
        uint64_t name_size = view_take(&notes, 4);
        uint64_t size = view_take(&notes, 4);
        uint64_t type = view_take(&notes, 4);
        struct view id = view_part(notes, padded(name_size), size);
        if (type == NOTE_BUILD_ID && view_starts_with(notes, "GNU", 4) && id.size &&
            id.size <= MAX_BUILD_ID_BYTES)
            build->build_id = text_hex(evidence->arena, id.data, id.size);
        notes = view_from(notes, padded(name_size) + padded(size));
    }
}

static void read_libraries(const struct elf *elf, struct evidence *evidence, struct section dynamic)
{
    struct view entries = contents_of(elf, dynamic);
    evidence->dynamic_names = contents_of(elf, section_at(elf, dynamic.link));
    for (size_t seen = 0; entries.size && seen < BINARY_MAX_LIBRARIES;) {
        uint64_t tag = view_take(&entries, elf->word);
        uint64_t value = view_take(&entries, elf->word);
        if (tag != DYNAMIC_NEEDED)
            continue;
        evidence_add_library(evidence, view_text(evidence->arena, evidence->dynamic_names, value));
        seen++;
    }
}

static void add_comment(struct buffer *list, const char *line)
{
    if (list->size + strlen(line) < VIEW_MAX_TEXT_BYTES && !strstr(buffer_text(list), line))
        buffer_printf(list, "%s%s", list->size ? "; " : "", line);
}

static const char *finish_comments(struct arena *arena, struct buffer *list)
{
    const char *text = list->size ? text_clean(arena, list->data, list->size) : NULL;
    buffer_free(list);
    return text;
}

/* Every program names GCC, which built the C library's start-up files, so it counts only when no
 * other compiler is named. */
static void read_comments(struct evidence *evidence, struct view lines)
{
    struct buffer gcc = { 0 };
    struct buffer others = { 0 };
    struct buffer linkers = { 0 };
    while (lines.size) {
        const char *line = view_take_string(&lines);
        if (text_starts_with(line, "GCC: "))
            add_comment(&gcc, line);
        else if (text_starts_with(line, "Linker: "))
            add_comment(&linkers, line + strlen("Linker: "));
        else if (text_starts_with(line, "mold "))
            add_comment(&linkers, line);
        else if (strstr(line, "clang") || strstr(line, "rustc") || strstr(line, "Compiler"))
            add_comment(&others, line);
    }
    struct build *build = &evidence->binary->build;
    build->compiler = finish_comments(evidence->arena, others.size ? &others : &gcc);
    build->linker = finish_comments(evidence->arena, &linkers);
    buffer_free(&gcc);
}

static void read_sections(const struct elf *elf, struct evidence *evidence)
{
    struct binary *binary = evidence->binary;
    struct view names = contents_of(elf, section_at(elf, elf->names_index));
    struct view comments = { 0 };
    struct view commands = { 0 };
    struct section dynamic = { 0 };

    for (size_t i = 1; i < elf->section_count; i++) {
        struct section section = section_at(elf, i);
        struct view contents = contents_of(elf, section);
        const char *name = view_string(names, section.name, MAX_SECTION_NAME_BYTES);
        evidence_add_section(evidence, name, contents);

        if (section.flags & SECTION_EXECUTABLE)
            binary->build.code_bytes += contents.size;
        if (section.type == SECTION_NOTE)
            read_notes(evidence, contents);
        else if (section.type == SECTION_DYNAMIC)
            dynamic = section;
        else if (section.type == SECTION_SYMTAB)
            evidence->names = contents_of(elf, section_at(elf, section.link));
        else if (text_equal(name, ".comment"))
            comments = contents;
        else if (text_equal(name, ".GCC.command.line"))
            commands = contents;
    }

    binary->has_symbol_table = evidence->names.size > 0;
    read_libraries(elf, evidence, dynamic);
    read_comments(evidence, comments);

    /* Before version 11, GCC wrote each option as a string of its own. */
    while (commands.size) {
        const char *line = view_take_string(&commands);
        if (line[0] == '-')
            flags_add_fragment(evidence->arena, &evidence->flags, line);
        else if (strstr(line, " -"))
            flags_add_line(evidence->arena, &evidence->flags, line);
    }
}

static void read_segments(const struct elf *elf, struct evidence *evidence)
{
    for (size_t i = 0; i < elf->segment_count; i++) {
        struct view header = view_from(elf->segments, i * elf->segment_bytes);
        uint64_t type = view_number(header, 0, 4);
        uint64_t flags = view_number(header, elf->word == 8 ? 4 : 24, 4);
        struct view contents = view_part(elf->file, view_number(header, elf->word, elf->word),
                                         view_number(header, 4 * elf->word, elf->word));
        if (type == SEGMENT_NOTE)
            read_notes(evidence, contents);
        if (type == SEGMENT_LOAD && flags & SEGMENT_EXECUTABLE)
            evidence->binary->build.code_bytes += contents.size;
    }
}

bool elf_read(struct view file, struct evidence *evidence, struct error *err)
{
    struct elf elf = { .file = file };
    if (!read_header(&elf, err))
        return false;
    if (elf.section_count)
        read_sections(&elf, evidence);
    else
        read_segments(&elf, evidence);

    struct binary *binary = evidence->binary;
    binary->architecture = architecture_of(&elf);
    binary->has_code = binary->build.code_bytes > 0;
    if (elf.section_count && binary->has_code && !binary->libraries.items)
        binary->libraries.items = arena_new(evidence->arena, const char *);
    return true;
}
