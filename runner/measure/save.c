#include "runner/measure/save.h"

#include "core/base/text.h"
#include "core/run/file.h"
#include "runner/import/load.h"
#include "runner/os/files.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "run-"
#define SUFFIX ".fgrun"
#define MAX_DIGITS 9

/* 0 for a name that is not one of ours. */
static size_t number_in(const char *name)
{
    if (!text_starts_with(name, PREFIX))
        return 0;
    const char *number = name + strlen(PREFIX);
    size_t digits = strspn(number, "0123456789");
    return digits <= MAX_DIGITS && text_equal(number + digits, SUFFIX) ? strtoul(number, NULL, 10)
                                                                       : 0;
}

const char *save_latest(struct arena *arena, const char *folder)
{
    const char **names;
    size_t count;
    struct error ignored;
    if (!folder_list(arena, folder, &names, &count, &ignored))
        return NULL;
    while (count-- > 0)
        if (number_in(names[count]))
            return file_join(arena, folder, names[count]);
    return NULL;
}

const char *save_set_aside(struct arena *arena, const char *folder, struct error *err)
{
    const char *aside;
    size_t number = 0;
    do
        aside = arena_printf(arena, "%s/" LOAD_EARLIER_PREFIX "%zu", folder, ++number);
    while (file_kind(aside) != FILE_MISSING);

    struct words names;
    if (!folder_list(arena, folder, &names.items, &names.count, err) || !folder_make(aside, err))
        return NULL;
    for (size_t i = 0; i < names.count; i++)
        if (number_in(names.items[i]) && !file_move(file_join(arena, folder, names.items[i]),
                                                    file_join(arena, aside, names.items[i]), err))
            return NULL;
    return aside;
}

static const char *create_next(struct arena *arena, const char *folder, struct bytes contents,
                               struct error *err)
{
    const char *latest = save_latest(arena, folder);
    for (size_t number = latest ? number_in(file_name(latest)) + 1 : 1;; number++) {
        const char *name = arena_printf(arena, PREFIX "%03zu" SUFFIX, number);
        const char *path = file_join(arena, folder, name);
        if (file_create(path, contents, err))
            return path;
        if (err->kind != ERR_CONFLICT)
            return NULL;
    }
}

const char *save_run(struct arena *arena, const char *folder, const struct run *run,
                     struct error *err)
{
    struct buffer file = { 0 };
    const char *path = NULL;
    if (run_encode(run, &file, err))
        path = create_next(arena, folder, buffer_bytes(&file), err);
    buffer_free(&file);
    return path;
}
