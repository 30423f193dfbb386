/* This can run inside a constructor, in the middle of a dlopen. So it opens no module, which would
 * run that one's constructors too early. */
#include "probe/hook/linux/imports.h"

#include "probe/hook/labels.h"
#include "probe/hook/linux/wrappers.h"
#include "probe/hook/preload.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers */

struct range {
    uintptr_t start, end;
};

struct module {
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    struct range code, data;
    struct range sealed; /* the pages that become read-only once it is loaded */
};

/* A place where a module keeps the address of a function that we wrap. */
struct import {
    struct module module;
    void **slot;
    char name[80];
};

struct imports {
    struct import *items;
    size_t count, capacity;
};

static bool is_within(struct range range, const void *address)
{
    return (uintptr_t)address >= range.start && (uintptr_t)address < range.end;
}

static void widen(struct range *range, struct range part)
{
    *range = (struct range){ range->end ? range->start : part.start, part.end };
}

static struct module module_of(const struct dl_phdr_info *found)
{
    struct module module = { .base = found->dlpi_addr };
    uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);
    for (size_t i = 0; i < found->dlpi_phnum; i++) {
        const Elf64_Phdr *part = &found->dlpi_phdr[i];
        uintptr_t start = module.base + part->p_vaddr, end = start + part->p_memsz;
        if (part->p_type == PT_DYNAMIC)
            module.dynamic = (const Elf64_Dyn *)start;
        if (part->p_type == PT_GNU_RELRO)
            module.sealed = (struct range){ start & page_mask, end & page_mask };
        if (part->p_type == PT_LOAD && part->p_flags & (PF_W | PF_X))
            widen(part->p_flags & PF_W ? &module.data : &module.code, (struct range){ start, end });
    }
    return module;
}

static uintptr_t number_of(const struct module *module, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = module->dynamic;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader has added the base, unless the table is read-only. */
static const void *address_of(const struct module *module, Elf64_Sxword tag)
{
    uintptr_t address = number_of(module, tag);
    return (const void *)(address && address < module->base ? module->base + address : address);
}

/* Outside the table of calls, a name may be a variable's. */
static void list_table(struct imports *imports, const struct module *module, Elf64_Sxword tag,
                       size_t first, size_t bytes)
{
    const Elf64_Rela *table = address_of(module, tag);
    const Elf64_Sym *symbols = address_of(module, DT_SYMTAB);
    const char *names = address_of(module, DT_STRTAB);
    for (size_t i = first; table && i < bytes / sizeof *table; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const char *name = names + symbol->st_name;
        void **slot = (void **)(module->base + table[i].r_offset);
        if (symbol->st_shndx != SHN_UNDEF || !wrappers_cover(name) ||
            (tag != DT_JMPREL &&
             (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_value)) ||
            !is_within(module->data, slot) || strlen(name) >= sizeof imports->items->name ||
            !array_make_room(&imports->items, &imports->capacity, imports->count,
                             sizeof *imports->items))
            continue;
        imports->items[imports->count] = (struct import){ *module, slot, "" };
        memcpy(imports->items[imports->count++].name, name, strlen(name));
    }
}

static int list_imports(struct dl_phdr_info *found, size_t size, void *imports)
{
    const struct module module = module_of(found);
    (void)size;
    if (module.dynamic && !is_gpu_library(found->dlpi_name)) {
        list_table(imports, &module, DT_JMPREL, 0, number_of(&module, DT_PLTRELSZ));
        list_table(imports, &module, DT_RELA, number_of(&module, DT_RELACOUNT),
                   number_of(&module, DT_RELASZ));
    }
    return 0;
}

static void write_slot(const struct import *import, void *value)
{
    struct range sealed = import->module.sealed;
    bool is_sealed = is_within(sealed, import->slot);
    if (is_sealed &&
        mprotect((void *)sealed.start, sealed.end - sealed.start, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n(import->slot, value, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect((void *)sealed.start, sealed.end - sealed.start, PROT_READ);
}

/* dladdr waits for another thread that is still loading the module. A slot that leads into its own
 * module is not bound yet. */
static void redirect(const struct import *import)
{
    Dl_info where;
    struct link_map *loaded = NULL;
    if (!dladdr1(import->slot, &where, (void **)&loaded, RTLD_DL_LINKMAP) ||
        loaded->l_ld != import->module.dynamic)
        return;
    void *function = *import->slot;
    void *wrapper = is_within(import->module.code, function)
                        ? wrappers_wrap_unbound(import->name, loaded->l_name)
                        : wrappers_wrap(import->name, function);
    if (wrapper && wrapper != function)
        write_slot(import, wrapper);
}

void imports_redirect(void)
{
    struct imports imports = { 0 };
    dl_iterate_phdr(list_imports, &imports);
    for (size_t i = 0; i < imports.count; i++)
        redirect(&imports.items[i]);
    free(imports.items);
}

/* NOLINTEND(performance-no-int-to-ptr) */
