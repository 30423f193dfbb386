#include "runner/sample/source_files.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/os/files.h"

#include <string.h>

/* NULL unless there is such a file. */
static const char *existing(struct source_files *files, const char *path)
{
    struct error ignored;
    path = files->top ? file_from_folder(files->arena, files->top, path) : path;
    return file_kind(path) == FILE_REGULAR ? file_absolute(files->arena, path, &ignored) : NULL;
}

/* Where the top, or a folder above it, was given another name: the longest end of the path that
 * leads from the top to a file. */
static const char *with_start_removed(struct source_files *files, const char *recorded)
{
    const char *found = NULL;
    for (const char *rest = recorded; !found && (rest = strpbrk(rest, "/\\"));) {
        rest += strspn(rest, "/\\");
        found = text_starts_with(rest, "..") ? NULL : existing(files, rest);
    }
    return found;
}

static void list_tracked(struct source_files *files)
{
    const struct git git = { files->arena, .top = files->top };
    if (!files->is_listed)
        files->tracked = git_list_or_none(&git, GIT_ARGS("ls-files", "-z", "--recurse-submodules"));
    files->is_listed = true;
}

/* Where a folder below the top lost its name: the only file of the project that ends so. */
static const char *with_start_added(struct source_files *files, const char *recorded)
{
    const char *dot = strstr(recorded, "./"), *found = NULL;
    if (file_is_absolute(recorded) && !dot)
        return NULL;
    for (; dot; dot = strstr(recorded, "./"))
        recorded = dot + 2;
    const char *end = arena_printf(files->arena, "/%s", recorded);
    size_t matches = 0;
    list_tracked(files);
    for (size_t i = 0; i < files->tracked.count; i++)
        if (text_ends_with(files->tracked.items[i], end) && ++matches)
            found = files->tracked.items[i];
    return matches == 1 ? existing(files, found) : NULL;
}

static struct source_file find(struct source_files *files, const char *recorded)
{
    const char *top = files->top, *path = existing(files, recorded);
    if (!path && top)
        path = with_start_removed(files, recorded);
    if (!path && top)
        path = with_start_added(files, recorded);
    const char *inside = top && path ? file_within(path, top) : NULL;
    const char *name = inside && *inside ? inside + 1 : path ? path : recorded;
    return (struct source_file){ text_clean(files->arena, name, strlen(name)), .path = path };
}

struct source_file *source_files_find(struct source_files *files, const char *recorded)
{
    size_t number = table_intern(files->arena, &files->numbers, recorded, strlen(recorded));
    if (number == files->count) {
        struct source_file file = find(files, recorded);
        *arena_push(files->arena, files->items, files->count) = file;
    }
    return &files->items[number];
}

size_t source_files_lambda(struct source_files *files, const char *recorded, size_t line)
{
    struct source_file *file = source_files_find(files, recorded);
    if (!file->lambdas.count) {
        const char *code = file->path ? source_read_code(files->arena, file->path, true) : NULL;
        file->lambdas = source_lambdas(files->arena, code ? code : "");
    }
    return line < file->lambdas.count ? file->lambdas.items[line] : 0;
}
