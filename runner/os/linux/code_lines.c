/* From an address to functions and lines. libdw's own search needs an index that clang leaves out,
 * and does not follow inlining across the units of an LTO build, so the entries are walked here. */
#include "runner/os/linux/code.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NESTING 200

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ runtime's */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

struct frame_list {
    struct code_frame *items;
    size_t count;
};

struct function_range {
    Dwarf_Addr low, high;
    Dwarf_Die entry;
};

struct unit {
    Dwarf_Die entry, contents; /* they differ under -gsplit-dwarf */
    bool is_indexed;
    struct function_range *functions;
    size_t function_count;
};

struct unit_range {
    Dwarf_Addr low, high;
    struct unit *unit;
};

/* ---- Names ------------------------------------------------------------------------------------
 */

/* Cuts "ns::f(int) const" at its last pair of brackets. */
static void cut_parameters(char *name)
{
    size_t depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (size_t)(*at == ')') - (size_t)(*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

/* Compilers name a copy of a function by a suffix, as in solve.constprop.0. */
static const char *plain_name(struct arena *arena, const char *symbol)
{
    if (!symbol)
        return NULL;
    const char *name = text_clean(arena, symbol, strcspn(symbol, ".@"));
    char *demangled = text_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    if (demangled) {
        cut_parameters(demangled);
        name = arena_text(arena, demangled);
    }
    free(demangled);
    return *name ? name : NULL;
}

static const char *text_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &found));
}

static size_t number_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &number) ? 0 : number;
}

static const char *function_name(struct arena *arena, Dwarf_Die *entry)
{
    const char *linked = text_of(entry, DW_AT_linkage_name), *name = text_of(entry, DW_AT_name);
    return linked || !name ? plain_name(arena, linked) : text_clean(arena, name, strlen(name));
}

static const char *whole_path(struct arena *arena, struct unit *unit, const char *file)
{
    const char *folder = text_of(&unit->entry, DW_AT_comp_dir);
    if (file && folder && !file_is_absolute(file))
        return file_join(arena, folder, file);
    return file;
}

/* ---- Finding the entries ----------------------------------------------------------------------
 */

static void index_units(struct code *code, Dwarf *dwarf)
{
    code->units = arena_new(&code->arena, struct unit_range);
    struct unit_range *ranges = NULL;
    struct unit read = { 0 };
    uint8_t type;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(dwarf, at, &at, NULL, &type, &read.entry, &read.contents) == 0;) {
        struct unit *unit = arena_copy(&code->arena, &read, sizeof read);
        if (type != DW_UT_skeleton || !read.contents.addr)
            unit->contents = read.entry;
        Dwarf_Addr base, low, high;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit->entry, next, &base, &low, &high)) > 0;)
            if (low > 0) /* the linker leaves a discarded function at zero */
                *arena_push(&code->arena, ranges, code->unit_count) =
                    (struct unit_range){ low, high, unit };
    }
    if (ranges)
        code->units = ranges;
}

static void index_functions(struct code *code, struct unit *unit, Dwarf_Die *parent, size_t depth)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); !end && depth < MAX_NESTING;
         end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        Dwarf_Addr base, low, high;
        for (ptrdiff_t next = 0; tag == DW_TAG_subprogram &&
                                 (next = dwarf_ranges(&entry, next, &base, &low, &high)) > 0;)
            if (low > 0)
                *arena_push(&code->arena, unit->functions, unit->function_count) =
                    (struct function_range){ low, high, entry };
        if (tag != DW_TAG_inlined_subroutine)
            index_functions(code, unit, &entry, depth + 1);
    }
}

static struct unit *unit_at(struct code *code, Dwarf *dwarf, Dwarf_Addr address)
{
    if (!code->units)
        index_units(code, dwarf);
    for (const struct unit_range *range = code->units; range < code->units + code->unit_count;
         range++) {
        struct unit *unit = range->unit;
        if (address < range->low || address >= range->high)
            continue;
        if (!unit->is_indexed)
            index_functions(code, unit, &unit->contents, 0);
        unit->is_indexed = true;
        return unit;
    }
    return NULL;
}

/* Fills `chain` with the function at the address, and then each that is inlined into the last. */
static size_t functions_at(const struct unit *unit, Dwarf_Addr address, Dwarf_Die *chain)
{
    size_t count = 0;
    for (size_t i = 0; count == 0 && i < unit->function_count; i++)
        if (address >= unit->functions[i].low && address < unit->functions[i].high)
            chain[count++] = unit->functions[i].entry;

    Dwarf_Die entry;
    for (int end = count ? dwarf_child(chain, &entry) : 1; !end && count < MAX_NESTING;) {
        Dwarf_Die parent = entry;
        if (dwarf_haspc(&entry, address) != 1) {
            end = dwarf_siblingof(&parent, &entry);
            continue;
        }
        if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine)
            chain[count++] = entry;
        end = dwarf_child(&parent, &entry);
    }
    return count;
}

static struct frame_list frames_with_lines(struct code *code, struct unit *unit, Dwarf_Addr address)
{
    struct arena *arena = &code->arena;
    Dwarf_Die chain[MAX_NESTING];
    Dwarf_Files *files = NULL;
    Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
    int first_line = 0;
    dwarf_lineno(row, &first_line);
    dwarf_getsrcfiles(&unit->contents, &files, NULL);

    struct frame_list frames = { 0 };
    const char *file = dwarf_linesrc(row, NULL, NULL);
    size_t line = (size_t)first_line;
    for (size_t depth = functions_at(unit, address, chain); depth-- > 0;) {
        Dwarf_Die *entry = &chain[depth];
        *arena_push(arena, frames.items, frames.count) = (struct code_frame){
            .function = function_name(arena, entry),
            .file = whole_path(arena, unit, file),
            .declared_in = unit->entry.addr == unit->contents.addr ? dwarf_decl_file(entry) : NULL,
            .line = line,
            .first_line = number_of(entry, DW_AT_decl_line),
        };
        file = dwarf_filesrc(files, number_of(entry, DW_AT_call_file), NULL, NULL);
        line = number_of(entry, DW_AT_call_line);
    }
    return frames;
}

static struct frame_list look_up(struct code *code, Dwarf_Addr address)
{
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = code->with_lines ? dwfl_module_getdwarf(code->module, &bias) : NULL;
    struct unit *unit = dwarf ? unit_at(code, dwarf, address - bias) : NULL;
    struct frame_list frames = { 0 };
    if (unit)
        frames = frames_with_lines(code, unit, address - bias);
    if (frames.count > 0)
        return frames;

    /* In a stripped file, the nearest name before an address may be another function's. */
    GElf_Off into = 0;
    GElf_Sym symbol = { 0 };
    const char *name =
        dwfl_module_addrinfo(code->module, address, &into, &symbol, NULL, NULL, NULL);
    *arena_push(&code->arena, frames.items, frames.count) = (struct code_frame){
        .function = into < symbol.st_size ? plain_name(&code->arena, name) : NULL,
    };
    return frames;
}

const struct code_frame *code_frames(struct code *code, uint64_t offset, size_t *count)
{
    size_t known = code->frame_numbers.count;
    size_t number = table_intern(&code->arena, &code->frame_numbers, &offset, sizeof offset);
    if (number == known) {
        struct frame_list frames = look_up(code, code_address(code, offset));
        *arena_push(&code->arena, code->frames, known) = frames;
    }
    *count = code->frames[number].count;
    return code->frames[number].items;
}
