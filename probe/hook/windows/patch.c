#include "probe/hook/windows/patch.h"

#include <stdint.h>
#include <string.h>
#include <windows.h>

#define ALLOCATION_STEP ((uintptr_t)64 << 10)

static SRWLOCK writing = SRWLOCK_INIT; /* two places may share a page */

/* A table may share its page with code, which other threads must be able to run meanwhile. */
static bool unprotect(void *place, DWORD *before)
{
    const DWORD runs =
        PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    MEMORY_BASIC_INFORMATION page;
    AcquireSRWLockExclusive(&writing);
    if (VirtualQuery(place, &page, sizeof page) &&
        VirtualProtect(place, 1, page.Protect & runs ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE,
                       before))
        return true;
    ReleaseSRWLockExclusive(&writing);
    return false;
}

static void protect(void *place, DWORD before)
{
    VirtualProtect(place, 1, before, &before);
    ReleaseSRWLockExclusive(&writing);
}

bool patch_pointer(void **place, void *value)
{
    DWORD before;
    if (!unprotect(place, &before))
        return false;
    __atomic_store_n(place, value, __ATOMIC_RELEASE);
    protect(place, before);
    return true;
}

bool patch_offset(unsigned long *place, unsigned long value)
{
    DWORD before;
    if (!unprotect(place, &before))
        return false;
    __atomic_store_n(place, value, __ATOMIC_RELEASE);
    protect(place, before);
    return true;
}

static void *allocate_after(const char *start, size_t size)
{
    MEMORY_BASIC_INFORMATION region;
    const char *at = start;
    while (at - start < INT32_MAX - (ptrdiff_t)size && VirtualQuery(at, &region, sizeof region)) {
        void *memory =
            region.State == MEM_FREE
                ? VirtualAlloc((void *)at, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)
                : NULL;
        if (memory)
            return memory;
        at += region.RegionSize;
        at += -(uintptr_t)at % ALLOCATION_STEP;
    }
    return NULL;
}

const struct jump *patch_make_jumps(void *const *targets, size_t count, const void *near_to)
{
    /* mov rax, <the target's address>; jmp [rax]. No argument is passed in rax. */
    const struct jump blank = { { 0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0x20 } };
    size_t size = count * sizeof blank;
    struct jump *jumps = near_to ? allocate_after(near_to, size)
                                 : VirtualAlloc(NULL, size, MEM_COMMIT, PAGE_READWRITE);
    for (size_t i = 0; jumps && i < count; i++) {
        void *const *target = &targets[i];
        jumps[i] = blank;
        memcpy(jumps[i].code + 2, &target, sizeof target);
    }
    bool ok = jumps && VirtualProtect(jumps, size, PAGE_EXECUTE_READ, &(DWORD){ 0 }) &&
              FlushInstructionCache(GetCurrentProcess(), jumps, size);
    return ok ? jumps : NULL;
}

bool patch_keep_loaded(const void *address)
{
    return GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN |
                                  GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                              address, &(HMODULE){ NULL });
}
