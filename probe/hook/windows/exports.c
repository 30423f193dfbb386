/* The loader, GetProcAddress and delayed imports all read a DLL's table of exports, so we change
 * that. Modules that were linked before then have their tables of imports changed too. Those are
 * matched by address, since a function may be imported by its number or through an API set.
 *
 * Everything here runs under the loader's lock. */
#include "probe/hook/windows/exports.h"

#include "probe/hook/observer.h"
#include "probe/hook/windows/patch.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <psapi.h>

enum {
    MAX_REPLACED = 256, /* in one DLL */
    MAX_MODULES = 2048,
    NOTICE_OF_LOAD = 1,
};

struct replacement {
    void *theirs, *ours;
    DWORD *offset; /* in the table of exports */
};

static struct library *libraries;
static size_t library_count;

static const IMAGE_DATA_DIRECTORY *directory_of(const char *module, int which)
{
    const IMAGE_NT_HEADERS *headers =
        (const void *)(module + ((const IMAGE_DOS_HEADER *)module)->e_lfanew);
    bool has_it = headers->OptionalHeader.Magic == IMAGE_NT_OPTIONAL_HDR_MAGIC &&
                  headers->OptionalHeader.DataDirectory[which].Size;
    return has_it ? &headers->OptionalHeader.DataDirectory[which] : NULL;
}

/* ---- Exports -------------------------------------------------------------------------------- */

/* An offset that lies inside the table leads to the name of another DLL's function. */
static void *function_at(char *module, const IMAGE_DATA_DIRECTORY *table, DWORD offset,
                         const char *name)
{
    bool is_forwarded = offset - table->VirtualAddress < table->Size;
    return is_forwarded ? (void *)GetProcAddress((HMODULE)module, name) : module + offset;
}

static void find_replacements(struct library *it, const IMAGE_DATA_DIRECTORY *directory)
{
    char *module = it->module;
    const IMAGE_EXPORT_DIRECTORY *table = (const void *)(module + directory->VirtualAddress);
    const DWORD *names = (const void *)(module + table->AddressOfNames);
    const WORD *numbers = (const void *)(module + table->AddressOfNameOrdinals);
    DWORD *offsets = (void *)(module + table->AddressOfFunctions);
    for (DWORD i = 0; i < table->NumberOfNames && it->replacement_count < MAX_REPLACED; i++) {
        const char *name = module + names[i];
        const struct exported *row = it->exports;
        while (row->name && strcmp(row->name, name) != 0)
            row++;
        void *ours = row->name ? row->ours : it->ours_for ? it->ours_for(name) : NULL;
        void *theirs = ours ? function_at(module, directory, offsets[numbers[i]], name) : NULL;
        if (!theirs)
            continue;
        if (row->name)
            *row->next = theirs;
        it->replacements[it->replacement_count++] =
            (struct replacement){ theirs, ours, &offsets[numbers[i]] };
    }
}

/* The table holds offsets of 32 bits from the DLL's start, so they lead to jumps close by. */
static void replace_exports(struct library *it)
{
    const IMAGE_DATA_DIRECTORY *directory = directory_of(it->module, IMAGE_DIRECTORY_ENTRY_EXPORT);
    void **targets = calloc(MAX_REPLACED, sizeof *targets);
    it->replacements = calloc(MAX_REPLACED, sizeof *it->replacements);
    if (!directory || !targets || !it->replacements) {
        free(targets);
        return;
    }
    find_replacements(it, directory);
    for (size_t i = 0; i < it->replacement_count; i++)
        targets[i] = it->replacements[i].ours;

    const struct jump *jumps = patch_make_jumps(targets, it->replacement_count, it->module);
    for (size_t i = 0; jumps && i < it->replacement_count; i++)
        patch_offset(it->replacements[i].offset, (DWORD)((char *)&jumps[i] - (char *)it->module));
    if (!jumps)
        free(targets);
}

/* ---- Imports -------------------------------------------------------------------------------- */

static void replace_import(void **place)
{
    for (const struct library *it = libraries; it < libraries + library_count; it++)
        for (size_t i = 0; i < it->replacement_count; i++)
            if (*place == it->replacements[i].theirs)
                patch_pointer(place, it->replacements[i].ours);
}

/* A DLL that we replace functions of may import those of the same name from another, as a proxy in
 * the game's folder does. Those are other addresses, and are left alone. */
static void replace_imports(char *module)
{
    const IMAGE_DATA_DIRECTORY *directory = directory_of(module, IMAGE_DIRECTORY_ENTRY_IMPORT);
    if (!directory)
        return;
    for (const IMAGE_IMPORT_DESCRIPTOR *from = (const void *)(module + directory->VirtualAddress);
         from->Name && from->FirstThunk; from++)
        for (void **place = (void **)(module + from->FirstThunk); *place; place++)
            replace_import(place);
}

/* ---- Following the loader ------------------------------------------------------------------- */

/* True if there are new replacements, which then every module needs. */
static bool update(void)
{
    bool changed = false;
    for (struct library *it = libraries; it < libraries + library_count; it++) {
        if (it->module || (it->only_with && !GetModuleHandleA(it->only_with)))
            continue;
        it->module = GetModuleHandleA(it->name);
        if (it->module)
            replace_exports(it);
        changed |= it->module != NULL;
    }

    static HMODULE modules[MAX_MODULES];
    DWORD size = 0;
    if (changed)
        K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size);
    for (size_t i = 0; i < size / sizeof *modules && i < MAX_MODULES; i++)
        replace_imports((char *)modules[i]);
    return changed;
}

/* Engines load a DLL to see what it can do, unload it, and load it again. */
static void forget(const void *module)
{
    for (struct library *it = libraries; it < libraries + library_count; it++) {
        if (it->module != module)
            continue;
        free(it->replacements);
        it->module = NULL;
        it->replacements = NULL;
        it->replacement_count = 0;
    }
}

struct notice {
    ULONG flags;
    const void *path, *name;
    void *module;
};

static void CALLBACK take_notice(ULONG reason, const struct notice *notice, void *unused)
{
    (void)unused;
    DWORD error = GetLastError();
    if (reason != NOTICE_OF_LOAD)
        forget(notice->module);
    else if (!update())
        replace_imports(notice->module);
    SetLastError(error);
}

typedef LONG notice_asker(ULONG flags, void *function, void *context, void **cookie);

void exports_replace(struct library *list, size_t count)
{
    static void *cookie;
    notice_asker *ask_for_notices =
        (void *)GetProcAddress(GetModuleHandleA("ntdll.dll"), "LdrRegisterDllNotification");
    libraries = list;
    library_count = count;
    if (ask_for_notices)
        ask_for_notices(0, (void *)take_notice, NULL, &cookie);
    update();
}
