#include "runner/os/memory.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The two versions of control groups differ only in their names. */
struct hierarchy {
    const char *entry; /* in /proc/self/cgroup, just before our group's path */
    const char *mount;
    const char *limit, *usage;
    const char *active_cache, *inactive_cache; /* keys of memory.stat */
};

static const struct hierarchy hierarchies[] = {
    { "0::", "/sys/fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file " },
    { ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
      "total_active_file ", "total_inactive_file " },
};

/* The rest of the first line that has `key` in it, though not as the end of a longer word. */
static char *read_after(struct arena *arena, const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *rest = NULL;
    for (char line[4096]; !rest && fgets(line, sizeof line, file);) {
        const char *found = strstr(line, key);
        if (found && found <= line + strspn(line, "0123456789"))
            rest = arena_copy(arena, found + strlen(key), strcspn(found + strlen(key), "\n"));
    }
    fclose(file);
    return rest;
}

/* NaN if there is no such number; a limit of "max" is none. */
static double read_number(struct arena *arena, const char *folder, const char *name,
                          const char *key)
{
    char *end;
    const char *text = read_after(arena, file_join(arena, folder, name), key);
    double number = text ? strtod(text, &end) : NAN;
    return text && end > text ? number : NAN;
}

/* Cached files count as used, but give way when memory is wanted. */
static double room_in_group(struct arena *arena, const struct hierarchy *hierarchy,
                            const char *folder)
{
    double cached = read_number(arena, folder, "memory.stat", hierarchy->active_cache) +
                    read_number(arena, folder, "memory.stat", hierarchy->inactive_cache);
    double used = read_number(arena, folder, hierarchy->usage, "") - fmax(cached, 0);
    return read_number(arena, folder, hierarchy->limit, "") - fmax(used, 0);
}

/* Every group above ours limits us too. In a container, only the topmost may be visible. */
static double room_in_hierarchy(struct arena *arena, const struct hierarchy *hierarchy,
                                const char *root)
{
    double room = INFINITY;
    char *group =
        read_after(arena, arena_printf(arena, "%s/proc/self/cgroup", root), hierarchy->entry);
    while (group) {
        const char *folder = arena_printf(arena, "%s%s%s", root, hierarchy->mount, group);
        room = fmin(room, room_in_group(arena, hierarchy, folder));
        char *last = strrchr(group, '/');
        if (!last)
            break;
        *last = '\0';
    }
    return room;
}

size_t memory_available(const char *root)
{
    struct arena scratch = { 0 };
    const char *proc = arena_printf(&scratch, "%s/proc", root);
    double room = 1024 * read_number(&scratch, proc, "meminfo", "MemAvailable:");
    for (size_t i = 0; i < COUNT(hierarchies); i++)
        room = fmin(room, room_in_hierarchy(&scratch, &hierarchies[i], root));
    arena_free(&scratch);
    return room < (double)SIZE_MAX ? (size_t)fmax(room, 0) : SIZE_MAX;
}
