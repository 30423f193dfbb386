#include "runner/measure/capture.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

/* Several tools write a summary beside each log. */
static struct words matching_files(struct arena *arena, const char *path)
{
    struct words files = { 0 };
    const char *pattern = file_name(path), **names = NULL;
    const char *folder = arena_copy(arena, path, (size_t)(pattern - path));
    size_t count;
    struct error ignored;
    if (!strchr(pattern, '*'))
        words_add(arena, &files, path);
    else if (folder_list(arena, *folder ? folder : ".", &names, &count, &ignored))
        for (size_t i = 0; i < count; i++)
            if (text_matches(pattern, names[i]) &&
                !text_ends_with(text_lowercase(arena, names[i]), "summary.csv"))
                words_add(arena, &files, arena_printf(arena, "%s%s", folder, names[i]));
    return files;
}

/* NULL if there is no such file. */
static const char *stamp_of(struct arena *arena, const char *path)
{
    const char *stamp = file_stamp(arena, path);
    return stamp ? arena_printf(arena, "%s %s", stamp, path) : NULL;
}

struct capture capture_expect(struct arena *arena, const char *folder, const char *path)
{
    struct capture capture = { .path = folder && !file_is_absolute(path)
                                           ? file_join(arena, folder, path)
                                           : path };
    struct words files = matching_files(arena, capture.path);
    for (size_t i = 0; i < files.count; i++) {
        const char *stamp = stamp_of(arena, files.items[i]);
        if (stamp)
            table_intern(arena, &capture.earlier_stamps, stamp, strlen(stamp));
    }
    if (capture.earlier_stamps.count)
        clock_sleep(FILE_TIME_STEP_S);
    return capture;
}

const char *capture_written(struct arena *arena, struct capture *capture, struct error *err)
{
    struct words files = matching_files(arena, capture->path), written = { 0 };
    size_t number;
    for (size_t i = 0; i < files.count; i++) {
        const char *stamp = stamp_of(arena, files.items[i]);
        if (stamp && !table_find(&capture->earlier_stamps, stamp, strlen(stamp), &number))
            words_add(arena, &written, files.items[i]);
    }
    if (written.count == 0)
        fail(err, ERR_NOT_FOUND, "nothing was recorded");
    else if (written.count > 1)
        fail(err, ERR_INPUT, "both %s and %s were written; make the pattern fit only one",
             written.items[0], written.items[1]);
    return written.count == 1 ? written.items[0] : NULL;
}
