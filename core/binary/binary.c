#include "core/binary/binary.h"

#include "core/base/text.h"
#include "core/binary/readers.h"

#include <string.h>

const char *const binary_format_names[BINARY_FORMAT_COUNT] = {
    [BINARY_ELF] = "elf",
    [BINARY_PE] = "pe",
    [BINARY_PDB] = "pdb",
};

static enum binary_format format_of(struct bytes file)
{
    struct view view = { file.data, file.size, false };
    if (view_starts_with(view, ELF_MAGIC, strlen(ELF_MAGIC)))
        return BINARY_ELF;
    if (view_starts_with(view, PE_MAGIC, strlen(PE_MAGIC)))
        return BINARY_PE;
    return view_starts_with(view, PDB_MAGIC, strlen(PDB_MAGIC)) ? BINARY_PDB : BINARY_OTHER;
}

void evidence_add_section(struct evidence *evidence, const char *name, struct view contents)
{
    struct dwarf *dwarf = &evidence->dwarf;
    const struct {
        const char *name;
        struct view *contents;
    } wanted[] = {
        { ".debug_info", &dwarf->info },
        { ".debug_abbrev", &dwarf->abbrev },
        { ".debug_str", &dwarf->str },
        { ".debug_line_str", &dwarf->line_str },
        { ".debug_str_offsets", &dwarf->str_offsets },
    };
    for (size_t i = 0; i < COUNT(wanted); i++)
        if (text_equal(name, wanted[i].name))
            *wanted[i].contents = contents;

    if (text_equal(name, ".debug_info") || text_equal(name, ".zdebug_info"))
        evidence->binary->has_debug_info = true;
    if (text_equal(name, "__llvm_prf_cnts") || text_equal(name, ".lprfc"))
        evidence->binary->build.instrumented = KNOWN_TRUE;
}

void evidence_add_library(struct evidence *evidence, const char *name)
{
    struct words *libraries = &evidence->binary->libraries;
    if (name && libraries->count < BINARY_MAX_LIBRARIES)
        *arena_push(evidence->arena, libraries->items, libraries->count) = name;
}

static const struct sanitizer {
    const char *name, *entry_point, *library;
} sanitizers[] = {
    { "address", "__asan_init", "libasan." },
    { "hwaddress", "__hwasan_init", "libhwasan." },
    { "memory", "__msan_init", "libclang_rt.msan" },
    { "thread", "__tsan_init", "libtsan." },
    { "address", NULL, "clang_rt.asan" },
    { "undefined", NULL, "libubsan." },
};

static bool is_from_link_time_optimiser(const char *symbol)
{
    const char *suffix = strchr(symbol, '.');
    return suffix && (text_equal(symbol, "ld-temp.o") || text_starts_with(suffix, ".llvm.") ||
                      text_starts_with(suffix, ".lto_priv."));
}

/* Returns whether UBSan's handlers are among them. */
static bool weigh_symbols(struct evidence *evidence, struct view names)
{
    struct build *build = &evidence->binary->build;
    bool has_handlers = false;
    while (names.size) {
        const char *name = view_take_string(&names);
        if (build->lto == KNOWN_NOT && is_from_link_time_optimiser(name))
            build->lto = KNOWN_TRUE;
        if (name[0] != '_' || name[1] != '_')
            continue;

        has_handlers |= text_starts_with(name, "__ubsan_handle_");
        if (text_equal(name, "__gcov_merge_add"))
            build->instrumented = KNOWN_TRUE;
        for (size_t i = 0; i < COUNT(sanitizers); i++)
            if (text_equal(name, sanitizers[i].entry_point))
                flags_add_sanitizer(evidence->arena, build, sanitizers[i].name);
    }
    return has_handlers;
}

static void weigh_runtimes(struct evidence *evidence)
{
    struct binary *binary = evidence->binary;
    struct build *build = &binary->build;
    bool has_handlers = weigh_symbols(evidence, evidence->names);
    has_handlers |= weigh_symbols(evidence, evidence->dynamic_names);

    for (size_t i = 0; i < binary->libraries.count; i++)
        for (size_t j = 0; j < COUNT(sanitizers); j++)
            if (text_starts_with(binary->libraries.items[i], sanitizers[j].library))
                flags_add_sanitizer(evidence->arena, build, sanitizers[j].name);

    /* Clang's other runtimes carry these handlers whether or not anything calls them. */
    if (has_handlers && build->sanitizers.count == 0)
        flags_add_sanitizer(evidence->arena, build, "undefined");

    /* Only a full symbol table shows that something is absent. */
    if (binary->has_symbol_table && build->instrumented == KNOWN_NOT)
        build->instrumented = KNOWN_FALSE;
    if (binary->has_symbol_table && !build->sanitizers.items)
        build->sanitizers.items = arena_new(evidence->arena, const char *);
}

/* "GNU C17 12.2.0 -O2", or "clang version 14.0.6 /usr/bin/clang -O2". Either may lack the flags. */
static void weigh_producers(struct evidence *evidence)
{
    struct build *build = &evidence->binary->build;
    bool has_flags = evidence->flags.unit_count > 0;
    struct words producers = dwarf_producers(evidence->arena, &evidence->dwarf);

    for (size_t i = 0; i < producers.count; i++) {
        const char *producer = producers.items[i];
        const char *options = strstr(producer, " -");
        if (options && !has_flags)
            flags_add_line(evidence->arena, &evidence->flags, producer);

        const char *command = strstr(producer, " /");
        const char *end = command && (!options || command < options) ? command : options;
        size_t size = end ? (size_t)(end - producer) : strlen(producer);
        if (!build->compiler && size)
            build->compiler = text_clean(evidence->arena, producer, MIN(size, VIEW_MAX_TEXT_BYTES));
    }
}

bool binary_read(struct arena *arena, struct bytes file, struct binary *binary, struct error *err)
{
    static bool (*const readers[])(struct view, struct evidence *, struct error *) = {
        [BINARY_ELF] = elf_read,
        [BINARY_PE] = pe_read,
        [BINARY_PDB] = pdb_read,
    };
    *binary = (struct binary){ .format = format_of(file) };
    if (binary->format == BINARY_OTHER)
        return fail(err, ERR_INPUT, "not an ELF, PE or PDB file");

    struct evidence evidence = { .arena = arena, .binary = binary };
    if (!readers[binary->format]((struct view){ file.data, file.size, false }, &evidence, err))
        return false;
    weigh_producers(&evidence);
    flags_conclude(arena, &evidence.flags, &binary->build);
    weigh_runtimes(&evidence);
    return true;
}

bool binary_check_program(const struct binary *binary, struct error *err)
{
    if (binary->format == BINARY_OTHER)
        return fail(err, ERR_INPUT, "not an ELF or PE file, or a damaged one");
    if (!binary->has_code)
        return fail(err, ERR_INPUT, "it holds no code; if these are symbols, name their binary");
    return true;
}

bool binary_check_symbols(const struct binary *binary, const struct binary *symbols,
                          struct error *err)
{
    const char *wanted = binary->build.build_id;
    const char *found = symbols->build.build_id;
    if (!wanted)
        return fail(err, ERR_INPUT,
                    "the binary has no build id to match symbols by; link it with "
                    "-Wl,--build-id, or with /DEBUG for MSVC");
    if (!found || strcmp(wanted, found) != 0)
        return fail(
            err, ERR_INPUT,
            "the symbols are from another build: the binary's %s is %s and tsuccessors is %s",
            binary->format == BINARY_PE ? "PDB GUID and age" : "build id", wanted,
            found ? found : "missing");
    if (!symbols->has_debug_info && !symbols->has_symbol_table)
        return fail(err, ERR_INPUT,
                    "the symbol file is stripped; give the file from before stripping, or the "
                    "output of objcopy --only-keep-debug");
    return true;
}
