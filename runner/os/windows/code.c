/* Opening files of code. While one is open, neither it nor its PDB can be replaced. */
#include "runner/os/windows/code.h"

#include "core/base/text.h"

#include <stdlib.h>

static struct code *all_open;

bool code_check_system(struct error *err)
{
    (void)err;
    return true;
}

/* DbgHelp finds a PDB by itself. */
void code_set_debug_finder(code_debug_finder *find)
{
    (void)find;
}

/* The system checks the headers as it maps them. Empty on failure. */
static struct bytes map_image(const char *path)
{
    HANDLE file = CreateFileA(path, GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return (struct bytes){ 0 };
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READONLY | SEC_IMAGE, 0, 0, NULL);
    const uint8_t *image = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
    win32_close(&mapping);
    CloseHandle(file);
    return (struct bytes){ image, image ? code_headers(image)->OptionalHeader.SizeOfImage : 0 };
}

const IMAGE_NT_HEADERS64 *code_headers(const uint8_t *image)
{
    return (const IMAGE_NT_HEADERS64 *)(image + ((const IMAGE_DOS_HEADER *)image)->e_lfanew);
}

struct code *code_open(const char *path, bool with_lines)
{
    for (struct code *code = all_open; code; code = code->next)
        if (text_equal(code->path, path))
            return code;
    struct bytes image = map_image(path);
    if (!image.data)
        return NULL;

    struct code *code = memory_resize(NULL, sizeof *code);
    *code = (struct code){ .image = image, .next = all_open };
    code->path = arena_text(&code->arena, path);
    if (with_lines)
        code_open_symbols(code);
    return all_open = code;
}

void code_release(void)
{
    while (all_open) {
        struct code *code = all_open;
        all_open = code->next;
        code_close_symbols(code);
        UnmapViewOfFile(code->image.data);
        arena_free(&code->arena);
        free(code);
    }
}

bool code_has_lines(struct code *code)
{
    return code->has_lines;
}
