/* Changes to the tables through which a program calls. No machine code of its own is changed. */
#ifndef PROBE_HOOK_WINDOWS_PATCH_H
#define PROBE_HOOK_WINDOWS_PATCH_H

#include <stdbool.h>
#include <stddef.h>

/* Write to memory that may be read-only. Another thread sees the old value or the new one. */
bool patch_pointer(void **place, void *value);
bool patch_offset(unsigned long *place, unsigned long value);

/* Machine code that goes on to whichever function `*target` holds at the time. */
struct jump {
    unsigned char code[16];
};

/* A jump for each of the `count` pointers at `targets`. They last for ever, and lie less than 2 GiB
 * after `near_to` unless that is NULL. NULL if there is no room. */
const struct jump *patch_make_jumps(void *const *targets, size_t count, const void *near_to);

/* Keeps the DLL that holds this address from being unloaded. False if no DLL holds it. */
bool patch_keep_loaded(const void *address);

#endif
