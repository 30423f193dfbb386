/* Just enough of DWARF 2 to 5 to read the first entry of each unit, which names its compiler. */
#include "core/binary/readers.h"

#include "core/base/table.h"

#include <string.h>

#define MAX_PRODUCER_BYTES 65536
#define MAX_WORK_BYTES ((size_t)256 << 20) /* units can share tables and strings without end */

enum {
    UNIT_COMPILE = 1,
    UNIT_SKELETON = 4
};
enum {
    AT_NAME = 0x03,
    AT_COMP_DIR = 0x1b,
    AT_PRODUCER = 0x25,
    AT_STR_OFFSETS_BASE = 0x72
};
enum form {
    FORM_ADDR = 0x01,
    FORM_DATA2 = 0x05,
    FORM_DATA4 = 0x06,
    FORM_DATA8 = 0x07,
    FORM_STRING = 0x08,
    FORM_DATA1 = 0x0b,
    FORM_FLAG = 0x0c,
    FORM_STRP = 0x0e,
    FORM_UDATA = 0x0f,
    FORM_SEC_OFFSET = 0x17,
    FORM_FLAG_PRESENT = 0x19,
    FORM_STRX = 0x1a,
    FORM_ADDRX = 0x1b,
    FORM_LINE_STRP = 0x1f,
    FORM_IMPLICIT_CONST = 0x21,
    FORM_RNGLISTX = 0x23,
    FORM_STRX1 = 0x25,
    FORM_STRX2,
    FORM_STRX3,
    FORM_STRX4,
};

struct value {
    uint64_t form, number;
    const char *text; /* for FORM_STRING */
};

struct unit {
    const struct dwarf *dwarf;
    size_t *work_bytes;
    struct view rest;
    size_t offset_bytes, address_bytes;
    struct value name, folder, producer, strings_base;
};

/* False for a form whose size is not known here; what follows it cannot be read. */
static bool take_value(struct unit *unit, struct value *value)
{
    static const uint8_t widths[] = {
        [FORM_DATA1] = 1, [FORM_DATA2] = 2, [FORM_DATA4] = 4, [FORM_DATA8] = 8, [FORM_FLAG] = 1,
        [FORM_STRX1] = 1, [FORM_STRX2] = 2, [FORM_STRX3] = 3, [FORM_STRX4] = 4,
    };
    switch (value->form) {
    case FORM_STRING:
        value->text = view_take_string(&unit->rest);
        return true;
    case FORM_ADDR:
        value->number = view_take(&unit->rest, MIN(unit->address_bytes, 8));
        return true;
    case FORM_STRP:
    case FORM_LINE_STRP:
    case FORM_SEC_OFFSET:
        value->number = view_take(&unit->rest, unit->offset_bytes);
        return true;
    case FORM_UDATA:
    case FORM_STRX:
    case FORM_ADDRX:
    case FORM_RNGLISTX:
        value->number = view_take_leb128(&unit->rest);
        return true;
    case FORM_FLAG_PRESENT:
    case FORM_IMPLICIT_CONST:
        return true;
    default:
        if (value->form >= COUNT(widths) || !widths[value->form])
            return false;
        value->number = view_take(&unit->rest, widths[value->form]);
        return true;
    }
}

/* False at the end of an abbreviation. */
static bool take_attribute(struct unit *unit, struct view *table, uint64_t *name, uint64_t *form)
{
    *name = view_take_leb128(table);
    *form = view_take_leb128(table);
    if (*form == FORM_IMPLICIT_CONST)
        view_take_leb128(table);
    *unit->work_bytes += 2;
    return *name || *form;
}

static struct view find_attributes(struct unit *unit, struct view table, uint64_t code)
{
    for (uint64_t next; (next = view_take_leb128(&table)) != 0;) {
        view_take_leb128(&table); /* the tag */
        view_take(&table, 1);     /* whether it has children */
        if (next == code)
            return table;
        for (uint64_t name, form; take_attribute(unit, &table, &name, &form);)
            continue;
    }
    return (struct view){ 0 };
}

/* Returns the unit's table of abbreviations; it is empty for a unit that holds only types. */
static struct view take_header(struct unit *unit)
{
    uint64_t table;
    if (view_take(&unit->rest, 2) < 5) {
        table = view_take(&unit->rest, unit->offset_bytes);
        unit->address_bytes = view_take(&unit->rest, 1);
    } else {
        uint64_t type = view_take(&unit->rest, 1);
        unit->address_bytes = view_take(&unit->rest, 1);
        table = view_take(&unit->rest, unit->offset_bytes);
        if (type == UNIT_SKELETON)
            view_take(&unit->rest, 8);
        else if (type != UNIT_COMPILE)
            return (struct view){ 0 };
    }
    return view_from(unit->dwarf->abbrev, table);
}

static void read_first_entry(struct unit *unit)
{
    struct view table = take_header(unit);
    struct view attributes = find_attributes(unit, table, view_take_leb128(&unit->rest));
    uint64_t name;
    struct value value = { 0 };
    while (take_attribute(unit, &attributes, &name, &value.form) && take_value(unit, &value)) {
        if (name == AT_NAME)
            unit->name = value;
        else if (name == AT_COMP_DIR)
            unit->folder = value;
        else if (name == AT_PRODUCER)
            unit->producer = value;
        else if (name == AT_STR_OFFSETS_BASE)
            unit->strings_base = value;
    }
}

static const char *text_of(const struct unit *unit, struct value value)
{
    const struct dwarf *dwarf = unit->dwarf;
    bool indexed =
        value.form == FORM_STRX || (value.form >= FORM_STRX1 && value.form <= FORM_STRX4);
    if (value.form == FORM_STRING && value.text)
        return value.text;
    if (value.form == FORM_LINE_STRP)
        return view_string(dwarf->line_str, value.number, MAX_PRODUCER_BYTES);
    if (indexed && unit->strings_base.form) {
        uint64_t entry = unit->strings_base.number + value.number * unit->offset_bytes;
        value.number = view_number(dwarf->str_offsets, entry, unit->offset_bytes);
    } else if (value.form != FORM_STRP) {
        return "";
    }
    return view_string(dwarf->str, value.number, MAX_PRODUCER_BYTES);
}

/* Runtime libraries often come with debug information, and their flags are not the program's. */
static bool is_runtime(const struct unit *unit)
{
    static const char *const signs[] = {
        "/libgcc",   "/libsanitizer", "/libstdc++-v3", "/compiler-rt", "/libcxx",     "/sysdeps/",
        "/glibc-2.", "./csu",         "./stdlib",      "mingw-w64-",   "/mingw-w64/",
    };
    const char *name = text_of(unit, unit->name);
    const char *folder = text_of(unit, unit->folder);
    for (size_t i = 0; i < COUNT(signs); i++)
        if (strstr(name, signs[i]) || strstr(folder, signs[i]))
            return true;
    *unit->work_bytes += strlen(name) + strlen(folder);
    return false;
}

struct words dwarf_producers(struct arena *arena, const struct dwarf *dwarf)
{
    struct words producers = { 0 };
    struct table seen = { 0 };
    size_t work_bytes = 0;

    for (struct view units = dwarf->info; units.size && work_bytes < MAX_WORK_BYTES;) {
        struct unit unit = { .dwarf = dwarf, .work_bytes = &work_bytes, .offset_bytes = 4 };
        uint64_t size = view_take(&units, 4);
        if (size == UINT32_MAX) {
            unit.offset_bytes = 8;
            size = view_take(&units, 8);
        }
        unit.rest = view_part(units, 0, size);
        units = view_from(units, size);
        read_first_entry(&unit);

        const char *producer = text_of(&unit, unit.producer);
        size_t length = strlen(producer);
        work_bytes += length + 1024;
        bool is_assembler = strncmp(producer, "GNU AS", 6) == 0;
        if (length && !is_assembler && !is_runtime(&unit) &&
            table_intern(arena, &seen, producer, length) == producers.count)
            *arena_push(arena, producers.items, producers.count) = producer;
    }
    return producers;
}
