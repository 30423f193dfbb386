/* From an address to functions and lines, through DbgHelp. */
#include "runner/os/windows/code.h"

#include "core/base/text.h"

#include <dbghelp.h>
#include <string.h>

#define MAX_NESTING 200

/* mingw-w64's header lacks these before its version 11. */
#if __MINGW64_VERSION_MAJOR < 11
DWORD WINAPI SymAddrIncludeInlineTrace(HANDLE, DWORD64);
BOOL WINAPI SymQueryInlineTrace(HANDLE, DWORD64, DWORD, DWORD64, DWORD64, DWORD *, DWORD *);
BOOL WINAPI SymFromInlineContext(HANDLE, DWORD64, ULONG, DWORD64 *, SYMBOL_INFO *);
BOOL WINAPI SymGetLineFromInlineContext(HANDLE, DWORD64, ULONG, DWORD64, DWORD *,
                                        IMAGEHLP_LINE64 *);
#endif

/* DbgHelp numbers the functions that are inlined at an address. This stands for none of them. */
#define OUTERMOST_CONTEXT 0

struct frame_list {
    struct code_frame *items;
    size_t count;
};

/* The PDB is looked for beside the module, and where the linker wrote it. */
void code_open_symbols(struct code *code)
{
    const char *path = code->path;
    const char *folder = arena_copy(&code->arena, path, (size_t)(strrchr(path, '/') - path));
    SymSetOptions(SYMOPT_LOAD_LINES | SYMOPT_UNDNAME | SYMOPT_FAIL_CRITICAL_ERRORS |
                  SYMOPT_NO_PROMPTS);
    if (!SymInitialize(code, folder, FALSE))
        return;
    code->symbols_base = SymLoadModuleEx(code, NULL, path, NULL, (uintptr_t)code->image.data,
                                         (DWORD)code->image.size, NULL, 0);
    IMAGEHLP_MODULE64 module = { .SizeOfStruct = sizeof module };
    if (code->symbols_base)
        code->has_lines =
            SymGetModuleInfo64(code, code->symbols_base, &module) && module.LineNumbers;
    else
        SymCleanup(code);
}

void code_close_symbols(struct code *code)
{
    if (code->symbols_base)
        SymCleanup(code);
}

static IMAGEHLP_LINE64 line_at(struct code *code, uint64_t address, DWORD context)
{
    IMAGEHLP_LINE64 line = { .SizeOfStruct = sizeof line };
    DWORD into;
    bool found = context == OUTERMOST_CONTEXT
                     ? SymGetLineFromAddr64(code, address, &into, &line)
                     : SymGetLineFromInlineContext(code, address, context, 0, &into, &line);
    return found ? line : (IMAGEHLP_LINE64){ 0 };
}

/* Without a PDB, the nearest exported name before an address may be another function's. */
static struct code_frame frame_at(struct code *code, uint64_t address, DWORD context)
{
    SYMBOL_INFO_PACKAGE found = { .si = { .SizeOfStruct = sizeof found.si,
                                          .MaxNameLen = MAX_SYM_NAME } };
    SYMBOL_INFO *symbol = &found.si;
    DWORD64 into;
    bool is_known = context == OUTERMOST_CONTEXT
                        ? SymFromAddr(code, address, &into, symbol)
                        : SymFromInlineContext(code, address, context, &into, symbol);
    if (!is_known || symbol->Flags & SYMFLAG_EXPORT)
        return (struct code_frame){ 0 };

    struct arena *arena = &code->arena;
    const char *name = symbol->Name;
    struct code_frame frame = {
        .function = text_clean(arena, name, strlen(name)),
        .first_line = line_at(code, symbol->Address, context).LineNumber,
    };
    IMAGEHLP_LINE64 line = line_at(code, address, context);
    frame.line = line.LineNumber;
    frame.file = line.FileName ? win32_with_slashes(arena_text(arena, line.FileName)) : NULL;
    return frame;
}

static struct frame_list look_up(struct code *code, uint64_t address)
{
    struct frame_list frames = { 0 };
    DWORD inlined = SymAddrIncludeInlineTrace(code, address), context, index;
    if (inlined && SymQueryInlineTrace(code, address, 0, address, address, &context, &index))
        for (DWORD i = 0; i < MIN(inlined, MAX_NESTING); i++)
            *arena_push(&code->arena, frames.items, frames.count) =
                frame_at(code, address, context + i);
    *arena_push(&code->arena, frames.items, frames.count) =
        frame_at(code, address, OUTERMOST_CONTEXT);
    return frames;
}

const struct code_frame *code_frames(struct code *code, uint64_t offset, size_t *count)
{
    static const struct code_frame unknown;
    *count = 1;
    if (!code->symbols_base)
        return &unknown;

    size_t known = code->frame_numbers.count;
    size_t number = table_intern(&code->arena, &code->frame_numbers, &offset, sizeof offset);
    if (number == known) {
        struct frame_list frames = look_up(code, code->symbols_base + offset);
        *arena_push(&code->arena, code->frames, known) = frames;
    }
    *count = code->frames[number].count;
    return code->frames[number].items;
}
