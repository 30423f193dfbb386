/* Windows programs and libraries, from Microsoft's linker, lld or GNU ld. */
#include "core/binary/readers.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <string.h>

#define SECTION_BYTES 40
#define SYMBOL_BYTES 18
#define DEBUG_ENTRY_BYTES 28
#define MAX_DEBUG_ENTRIES 64
#define MAX_SECTION_NAME_BYTES 64

enum {
    MAGIC_PE32 = 0x10b,
    MAGIC_PE32_PLUS = 0x20b
};
enum {
    DIRECTORY_IMPORTS = 1,
    DIRECTORY_DEBUG = 6,
    DIRECTORY_DELAYED_IMPORTS = 13
};
enum {
    DEBUG_CODEVIEW = 2,
    DEBUG_POGO = 13
};
enum {
    SECTION_EXECUTABLE = 0x20000000
};

struct pe {
    struct view file;
    struct view stub, header, optional, directories, sections;
    struct view strings; /* long names of symbols and sections */
};

static bool read_headers(struct pe *pe, struct error *err)
{
    uint64_t start = view_number(pe->file, 0x3c, 4);
    if (!view_starts_with(view_from(pe->file, start), "PE\0", 4))
        return fail(err, ERR_INPUT, "the PE header is missing: a DOS program, or a damaged file");

    pe->stub = view_part(pe->file, 0, start);
    pe->header = view_part(pe->file, start + 4, 20);
    uint64_t optional_size = view_number(pe->header, 16, 2);
    pe->optional = view_part(pe->file, start + 24, optional_size);
    pe->sections = view_part(pe->file, start + 24 + optional_size,
                             view_number(pe->header, 2, 2) * SECTION_BYTES);

    uint64_t magic = view_number(pe->optional, 0, 2);
    if ((magic != MAGIC_PE32 && magic != MAGIC_PE32_PLUS) || pe->sections.size == 0)
        return fail(err, ERR_INPUT, "the PE headers are damaged or cut short");
    pe->directories = view_from(pe->optional, magic == MAGIC_PE32 ? 96 : 112);

    uint64_t symbols = view_number(pe->header, 8, 4);
    uint64_t strings = symbols + view_number(pe->header, 12, 4) * SYMBOL_BYTES;
    if (symbols)
        pe->strings = view_part(pe->file, strings, view_number(pe->file, strings, 4));
    return true;
}

/* What the file holds of a section, without the padding. */
static struct view contents_of(const struct pe *pe, struct view section)
{
    uint64_t size = MIN(view_number(section, 8, 4), view_number(section, 16, 4));
    return view_part(pe->file, view_number(section, 20, 4), size);
}

/* From an address in the loaded image to the end of its section. */
static struct view at_address(const struct pe *pe, uint64_t address)
{
    for (struct view next = pe->sections; next.size; next = view_from(next, SECTION_BYTES)) {
        uint64_t start = view_number(next, 12, 4);
        if (address >= start && address - start < view_number(next, 8, 4))
            return view_from(contents_of(pe, next), address - start);
    }
    return (struct view){ 0 };
}

static struct view directory(const struct pe *pe, size_t index)
{
    struct view start = at_address(pe, view_number(pe->directories, 8 * index, 4));
    return view_part(start, 0, MIN(start.size, view_number(pe->directories, 8 * index + 4, 4)));
}

static bool read_sections(const struct pe *pe, struct evidence *evidence, struct error *err)
{
    for (struct view next = pe->sections; next.size; next = view_from(next, SECTION_BYTES)) {
        uint64_t size = view_number(next, 16, 4);
        if (size && !view_holds(pe->file, view_number(next, 20, 4), size))
            return fail(err, ERR_INPUT, "the PE file is cut short: a section lies past its end");

        char field[9] = { 0 };
        memcpy(field, next.data, 8);
        int64_t offset;
        const char *name = field[0] == '/' && text_to_integer(field + 1, &offset)
                               ? view_string(pe->strings, (uint64_t)offset, MAX_SECTION_NAME_BYTES)
                               : field;
        evidence_add_section(evidence, name, contents_of(pe, next));
        if (view_number(next, 36, 4) & SECTION_EXECUTABLE)
            evidence->binary->build.code_bytes += contents_of(pe, next).size;
    }
    return true;
}

static void read_imports(const struct pe *pe, struct evidence *evidence, size_t index,
                         size_t entry_bytes, size_t name_at)
{
    struct view entries = directory(pe, index);
    for (size_t i = 0; i < BINARY_MAX_LIBRARIES; i++) {
        uint64_t name = view_number(entries, i * entry_bytes + name_at, 4);
        if (!name)
            break;
        evidence_add_library(evidence, view_text(evidence->arena, at_address(pe, name), 0));
    }
}

static struct view debug_entry(const struct pe *pe, uint64_t type)
{
    struct view entries = directory(pe, DIRECTORY_DEBUG);
    for (size_t i = 0; i < MAX_DEBUG_ENTRIES; i++) {
        struct view entry = view_part(entries, i * DEBUG_ENTRY_BYTES, DEBUG_ENTRY_BYTES);
        if (view_number(entry, 12, 4) == type)
            return view_part(pe->file, view_number(entry, 24, 4), view_number(entry, 16, 4));
    }
    return (struct view){ 0 };
}

static const char *without_folder(const char *path)
{
    for (const char *next = path; next && *next; next++)
        if (*next == '/' || *next == '\\')
            path = next + 1;
    return path;
}

static void read_codeview(struct evidence *evidence, struct view record)
{
    if (!view_starts_with(record, "RSDS", 4) || record.size < 24)
        return;
    pdb_set_identity(evidence, view_part(record, 4, 16), view_number(record, 20, 4));
    evidence->binary->pdb_name = without_folder(view_text(evidence->arena, record, 24));

    /* lld signs the second half of the GUID, and always claims to be version 14.0. */
    if (view_starts_with(view_from(record, 12), "LLD PDB.", 8))
        evidence->binary->build.linker = "LLD";
}

static const char *architecture_of(const struct pe *pe)
{
    switch (view_number(pe->header, 0, 2)) {
    case 0x14c:
        return "x86";
    case 0x1c4:
        return "arm";
    case 0x8664:
        return "x86-64";
    case 0xaa64:
        return "arm64";
    default:
        return NULL;
    }
}

bool pe_read(struct view file, struct evidence *evidence, struct error *err)
{
    struct pe pe = { .file = file };
    if (!read_headers(&pe, err) || !read_sections(&pe, evidence, err))
        return false;

    struct arena *arena = evidence->arena;
    struct binary *binary = evidence->binary;
    binary->architecture = architecture_of(&pe);
    binary->has_code = binary->build.code_bytes > 0;
    binary->has_symbol_table = view_number(pe.header, 12, 4) > 0;
    binary->image_id = arena_printf(arena, "%08" PRIX64 "%" PRIx64, view_number(pe.header, 4, 4),
                                    view_number(pe.optional, 56, 4));
    evidence->names = view_from(pe.strings, 4);

    read_imports(&pe, evidence, DIRECTORY_IMPORTS, 20, 12);
    read_imports(&pe, evidence, DIRECTORY_DELAYED_IMPORTS, 32, 4);
    if (binary->has_code && !binary->libraries.items)
        binary->libraries.items = arena_new(arena, const char *);

    read_codeview(evidence, debug_entry(&pe, DEBUG_CODEVIEW));
    const char *version =
        arena_printf(arena, "%" PRIu64 ".%02" PRIu64, view_number(pe.optional, 2, 1),
                     view_number(pe.optional, 3, 1));
    msvc_read(evidence, pe.stub, version, debug_entry(&pe, DEBUG_POGO));
    return true;
}
