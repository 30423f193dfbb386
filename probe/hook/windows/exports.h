/* Puts our functions in place of those that a DLL exports, however a program comes by them. */
#ifndef PROBE_HOOK_WINDOWS_EXPORTS_H
#define PROBE_HOOK_WINDOWS_EXPORTS_H

#include <stddef.h>

/* A row without a name ends a list. `next` gets the DLL's own function. */
struct exported {
    const char *name;
    void *ours, **next;
};

/* For a function of ours beside a pointer named next_ and then the same. */
/* clang-format off */
#define EXPORT(name, ours) { name, (void *)(ours), (void **)&next_##ours }
/* clang-format on */

struct library {
    const char *name;
    const struct exported *exports;
    void *(*ours_for)(const char *name); /* for other exports, or NULL */
    const char *only_with;               /* another DLL that must be loaded too, or NULL */

    /* Zero at first. */
    void *module;
    struct replacement *replacements;
    size_t replacement_count;
};

/* From now on, also for DLLs that are loaded later. Call it once, from DllMain. */
void exports_replace(struct library *list, size_t count);

/* From the other files of this folder. */
extern const struct exported child_exports[], event_exports[], vulkan_exports[];
void *vulkan_ours_for_export(const char *name);

#endif
