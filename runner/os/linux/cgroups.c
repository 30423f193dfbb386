#include "runner/os/linux/cgroups.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A small file's lines; none if it cannot be read. */
static struct words read_lines(struct arena *arena, const char *path)
{
    struct words lines = { 0 };
    FILE *file = fopen(path, "re");
    for (char line[4096]; file && fgets(line, sizeof line, file);)
        words_add(arena, &lines, arena_copy(arena, line, strcspn(line, "\n")));
    if (file)
        fclose(file);
    return lines;
}

/* The rest of the first line that starts with `key`; "" if none does. */
static const char *read_after(struct arena *arena, const char *folder, const char *name,
                              const char *key)
{
    struct words lines = read_lines(arena, file_join(arena, folder, name));
    for (size_t i = 0; i < lines.count; i++)
        if (text_starts_with(lines.items[i], key))
            return lines.items[i] + strlen(key);
    return "";
}

/* NaN if there is no such number; a limit of "max" is none. */
static double read_number(struct arena *arena, const char *folder, const char *name,
                          const char *key)
{
    char *end;
    const char *text = read_after(arena, folder, name, key);
    double number = strtod(text, &end);
    return end > text ? number : NAN;
}

/* Reads a group's limit from its folder. NaN if it has none. */
typedef double limit_reader(struct arena *arena, const char *folder);

/* Every group above ours limits us too. In a container, only the topmost may be visible. */
static double least_from(struct arena *arena, const char *mount, char *group, limit_reader *read)
{
    double least = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        least = fmin(least, read(arena, arena_printf(arena, "%s%s", mount, group)));
    }
    return least;
}

/* A line of /proc/self/cgroup is "ID:CONTROLLERS:GROUP". Version 2 names no controllers. Version 1
 * has a folder for each, which is a link where several share a hierarchy. */
static double least_limit(struct arena *arena, const char *root, const char *controller,
                          limit_reader *version_1, limit_reader *version_2)
{
    double least = INFINITY;
    const char *mount = arena_printf(arena, "%s/sys/fs/cgroup", root);
    struct words lines = read_lines(arena, arena_printf(arena, "%s/proc/self/cgroup", root));
    for (size_t i = 0; i < lines.count; i++) {
        char *controllers = strchr(arena_text(arena, lines.items[i]), ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group)
            continue;
        *group++ = '\0';
        if (!*controllers)
            least = fmin(least, least_from(arena, mount, group, version_2));
        else if (words_have(text_split(arena, controllers, ","), controller))
            least = fmin(least,
                         least_from(arena, file_join(arena, mount, controller), group, version_1));
    }
    return least;
}

/* Cached files count as used, but give way when memory is wanted. */
static double room_in(struct arena *arena, const char *folder, const char *limit, const char *usage,
                      const char *active_cache, const char *inactive_cache)
{
    double cached = read_number(arena, folder, "memory.stat", active_cache) +
                    read_number(arena, folder, "memory.stat", inactive_cache);
    double used = read_number(arena, folder, usage, "") - fmax(cached, 0);
    return read_number(arena, folder, limit, "") - fmax(used, 0);
}

static double room_in_version_1(struct arena *arena, const char *folder)
{
    return room_in(arena, folder, "memory.limit_in_bytes", "memory.usage_in_bytes",
                   "total_active_file ", "total_inactive_file ");
}

static double room_in_version_2(struct arena *arena, const char *folder)
{
    return room_in(arena, folder, "memory.max", "memory.current", "active_file ", "inactive_file ");
}

size_t memory_available(const char *root)
{
    struct arena scratch = { 0 };
    const char *proc = arena_printf(&scratch, "%s/proc", root);
    double room = fmin(1024 * read_number(&scratch, proc, "meminfo", "MemAvailable:"),
                       least_limit(&scratch, root, "memory", room_in_version_1, room_in_version_2));
    arena_free(&scratch);
    return room < (double)SIZE_MAX ? (size_t)fmax(room, 0) : SIZE_MAX;
}

/* A quota of -1 is none. */
static double quota_in_version_1(struct arena *arena, const char *folder)
{
    double cores = read_number(arena, folder, "cpu.cfs_quota_us", "") /
                   read_number(arena, folder, "cpu.cfs_period_us", "");
    return cores > 0 ? cores : NAN;
}

/* The file holds "QUOTA PERIOD", or "max PERIOD". */
static double quota_in_version_2(struct arena *arena, const char *folder)
{
    char *period;
    double quota = strtod(read_after(arena, folder, "cpu.max", ""), &period);
    return quota > 0 ? quota / strtod(period, NULL) : NAN;
}

double cgroups_cpu_quota(const char *root)
{
    struct arena scratch = { 0 };
    double cores = least_limit(&scratch, root, "cpu", quota_in_version_1, quota_in_version_2);
    arena_free(&scratch);
    return cores;
}
