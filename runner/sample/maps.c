#include "runner/sample/maps.h"

#include "core/base/text.h"
#include "runner/identify/program.h"
#include "runner/os/files.h"

#include <stdlib.h>
#include <string.h>

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
static struct mapping read_mapping(struct arena *arena, const char *line)
{
    char *rest;
    struct mapping mapping = { .start = strtoull(line, &rest, 16) };
    mapping.end = strtoull(rest + 1, &rest, 16);
    mapping.offset = strtoull(rest + strspn(rest, " rwxps-"), NULL, 16);

    for (int field = 0; field < 4; field++) {
        rest += strspn(rest, " ");
        rest += strcspn(rest, " ");
    }
    rest += strspn(rest, " ");
    const char *path = file_is_absolute(rest) ? rest : NULL;
    const char *name = path ? file_name(path) : strstr(line, "[vdso]") ? "vdso" : "generated code";
    mapping.name = arena_printf(arena, "(%s)", text_clean(arena, name, strlen(name)));
    mapping.is_own =
        path && !program_is_system_library(arena, path) && !text_starts_with(name, "libframegate-");
    mapping.code = path ? code_open(path, mapping.is_own) : NULL;
    return mapping;
}

void maps_add(struct arena *arena, struct maps *maps, const char *text, size_t place)
{
    for (size_t size; *text; text += size + (text[size] != '\0')) {
        size = strcspn(text, "\n");
        size_t access = strcspn(text, " \n");
        if (access + 4 >= size || text[access + 3] != 'x')
            continue;
        size_t number = table_intern(arena, &maps->numbers, text, size);
        if (number == maps->count)
            *arena_push(arena, maps->items, maps->count) =
                read_mapping(arena, arena_copy(arena, text, size));
        maps->items[number].last_listed = place;
    }
}

const struct mapping *maps_find(const struct maps *maps, uint64_t address, size_t place)
{
    const struct mapping *found = NULL;
    for (size_t i = 0; i < maps->count && !(found && found->last_listed >= place); i++)
        if (address >= maps->items[i].start && address < maps->items[i].end)
            found = &maps->items[i];
    return found;
}
