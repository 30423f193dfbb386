/* Opening files of code, with their separate debug files. */
#include "runner/os/linux/code.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>

static code_debug_finder *debug_finder;

bool code_check_system(struct error *err)
{
#ifdef __x86_64__
    (void)err;
    return true;
#else
    return fail(err, ERR_USAGE, "sampling needs x86-64 Linux");
#endif
}

void code_set_debug_finder(code_debug_finder *find)
{
    debug_finder = find;
}

static int find_debug_file(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found)
{
    struct code *code = *context;
    if (!code || !code->with_lines)
        return -1;
    int descriptor =
        dwfl_standard_find_debuginfo(module, context, name, base, file, link, checksum, found);
    const unsigned char *id;
    int size = dwfl_module_build_id(module, &id, &(GElf_Addr){ 0 });
    if (descriptor >= 0 || size <= 0 || !debug_finder)
        return descriptor;

    FILE *fetched = debug_finder(text_hex(&code->arena, id, (size_t)size));
    descriptor = fetched ? fcntl(fileno(fetched), F_DUPFD_CLOEXEC, 0) : -1;
    if (fetched)
        fclose(fetched);
    return descriptor;
}

static void open_module(struct code *code, const char *path)
{
    static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file,
                                              .section_address = dwfl_offline_section_address };
    code->session = dwfl_begin(&callbacks);
    if (!code->session)
        return;
    code->module = dwfl_report_offline(code->session, path, path, -1);
    dwfl_report_end(code->session, NULL, NULL);

    void **context;
    if (code->module &&
        dwfl_module_info(code->module, &context, NULL, NULL, NULL, NULL, NULL, NULL))
        *context = code;
}

struct code *code_open(const char *path, bool with_lines)
{
    static struct arena arena;
    static struct table numbers;
    static struct code **all;
    static size_t count;

    const char *stamp = file_kind(path) == FILE_REGULAR ? file_stamp(&arena, path) : NULL;
    if (!stamp)
        return NULL;
    const char *key = arena_printf(&arena, "%s %s", stamp, path);
    size_t number = table_intern(&arena, &numbers, key, strlen(key));
    if (number >= count) {
        struct code *code = *arena_push(&arena, all, count) = arena_new(&arena, struct code);
        code->with_lines = with_lines;
        open_module(code, path);
    }
    return all[number]->module ? all[number] : NULL;
}

/* An open file can be replaced here, so what was read is kept for the next run. */
void code_release(void)
{
}

bool code_has_lines(struct code *code)
{
    return code->with_lines && dwfl_module_getdwarf(code->module, &(Dwarf_Addr){ 0 });
}

Dwarf_Addr code_address(const struct code *code, uint64_t offset)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(code->module, &bias);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return bias + segment.p_vaddr + offset - segment.p_offset;
    return 0;
}
