#include "runner/os/files.h"

#include "core/base/text.h"
#include "runner/os/mapping.h"
#include "runner/os/native.h"

#include <dirent.h>
#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <utime.h>

#define MAX_PIPED_BYTES ((size_t)1 << 30)
#define YEAR_2000_S 946684800

bool fail_to(struct error *err, const char *action, const char *path)
{
    enum error_kind kind = errno == ENOENT ? ERR_NOT_FOUND : ERR_SYSTEM;
    return fail(err, kind, "cannot %s %s: %s", action, path, strerror(errno));
}

char *file_join(struct arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *file_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !strchr(PATH_SEPARATORS, name[-1]))
        name--;
    return name;
}

static bool copy_pipe(FILE *pipe, FILE *copy, const char *path, struct error *err)
{
    char piece[1 << 16];
    size_t total = 0;
    while (!feof(pipe)) {
        size_t size = fread(piece, 1, sizeof piece, pipe);
        total += size;
        if (total > MAX_PIPED_BYTES)
            return fail(err, ERR_LIMIT, "%s: more than %zu MiB came through the pipe; use a file",
                        path, MAX_PIPED_BYTES >> 20);
        if (ferror(pipe) || fwrite(piece, 1, size, copy) != size)
            return fail_to(err, "keep a copy of", path);
    }
    return fseek(copy, 0, SEEK_SET) == 0 || fail_to(err, "keep a copy of", path);
}

FILE *file_open(const char *path, struct error *err)
{
    if (file_kind(path) == FILE_FOLDER) {
        error_set(err, ERR_INPUT, "%s is a folder, not a file", path);
        return NULL;
    }
    FILE *file = native_open(path, OPEN_READ);
    if (!file) {
        fail_to(err, "read", path);
        return NULL;
    }
    if (native_is_seekable(file))
        return file;

    FILE *copy = file_open_temporary(err);
    if (copy && !copy_pipe(file, copy, path, err)) {
        fclose(copy);
        copy = NULL;
    }
    fclose(file);
    return copy;
}

FILE *file_open_new(const char *path, bool executable, struct error *err)
{
    FILE *file = native_open(path, executable ? OPEN_NEW_PROGRAM : OPEN_NEW);
    if (!file)
        fail_to(err, "write", path);
    return file;
}

void file_remove(const char *path)
{
    remove(path);
}

bool file_contents(struct arena *arena, FILE *file, size_t max_bytes, struct bytes *contents,
                   struct error *err)
{
    off_t size = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : -1;
    if (size < 0 || fseeko(file, 0, SEEK_SET) != 0)
        return fail_to(err, "read", "the file");
    if ((size_t)size > max_bytes)
        return fail(err, ERR_LIMIT, "the file is larger than the limit of %g MiB",
                    (double)max_bytes / (1 << 20));

    uint8_t *data = arena_array(arena, uint8_t, (size_t)size + 1);
    *contents = (struct bytes){ data, fread(data, 1, (size_t)size, file) };
    return !ferror(file) || fail_to(err, "read", "the file");
}

bool file_read(struct arena *arena, const char *path, size_t max_bytes, struct bytes *contents,
               struct error *err)
{
    FILE *file = file_open(path, err);
    if (!file)
        return false;
    bool ok = file_contents(arena, file, max_bytes, contents, err) || fail_within(err, "%s", path);
    fclose(file);
    return ok;
}

bool file_append(const char *path, struct bytes contents, struct error *err)
{
    FILE *file = native_open(path, OPEN_APPEND);
    if (!file)
        return fail_to(err, "write", path);
    bool written = fwrite(contents.data, 1, contents.size, file) == contents.size;
    return (fclose(file) == 0 && written) || fail_to(err, "write", path);
}

static bool write_new(const char *path, struct bytes contents)
{
    FILE *file = native_open(path, OPEN_NEW);
    if (!file)
        return false;
    bool written = contents.size == 0 || fwrite(contents.data, contents.size, 1, file) == 1;
    written = written && fflush(file) == 0 && native_sync(file);
    return fclose(file) == 0 && written;
}

static bool publish(const char *path, struct bytes contents, bool replace, struct error *err)
{
    struct arena arena = { 0 };
    const char *draft = arena_printf(&arena, "%.*s.framegate-%08x", (int)(file_name(path) - path),
                                     path, randombytes_random());
    bool ok = write_new(draft, contents) && native_move(draft, path, replace);
    if (!ok && errno == EEXIST)
        fail(err, ERR_CONFLICT, "%s already exists", path);
    else if (!ok)
        fail_to(err, "write", path);
    file_remove(draft);
    arena_free(&arena);
    return ok;
}

bool file_create(const char *path, struct bytes contents, struct error *err)
{
    return publish(path, contents, false, err);
}

bool file_replace(const char *path, struct bytes contents, struct error *err)
{
    return publish(path, contents, true, err);
}

bool file_move(const char *from, const char *to, struct error *err)
{
    return native_move(from, to, true) || fail_to(err, "move", from);
}

bool folder_make(const char *path, struct error *err)
{
    struct arena arena = { 0 };
    bool ok = true;
    for (size_t end = native_root_size(path) + 1; ok && end <= strlen(path); end++) {
        if (!strchr(PATH_SEPARATORS, path[end]))
            continue;
        const char *part = arena_copy(&arena, path, end);
        if (!native_make_folder(part) && file_kind(part) == FILE_MISSING)
            ok = fail_to(err, "make the folder", part);
        else if (file_kind(part) != FILE_FOLDER)
            ok = fail(err, ERR_INPUT, "%s is a file, not a folder", part);
    }
    arena_free(&arena);
    return ok && (native_may_write_in(path) || fail_to(err, "write in", path));
}

static int by_name(const void *a, const void *b)
{
    return text_natural_order(*(const char *const *)a, *(const char *const *)b);
}

bool folder_list(struct arena *arena, const char *path, const char ***names, size_t *count,
                 struct error *err)
{
    *names = NULL;
    *count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return fail_to(err, "list", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            *arena_push(arena, *names, *count) = arena_text(arena, entry->d_name);
    closedir(folder);
    if (*names)
        qsort((void *)*names, *count, sizeof **names, by_name);
    return true;
}

const char *folder_find(struct arena *arena, const char *folder,
                        bool (*wanted)(const char *path, const void *context), const void *context)
{
    struct arena scratch = { 0 };
    struct words names = { 0 };
    struct error ignored;
    const char *found = NULL;
    bool listed = folder_list(&scratch, folder, &names.items, &names.count, &ignored);
    for (size_t i = 0; listed && !found && i < names.count; i++) {
        const char *path = file_join(&scratch, folder, names.items[i]);
        if (text_equal(names.items[i], ".git") || file_is_link(path))
            continue;
        if (file_kind(path) == FILE_FOLDER)
            found = folder_find(arena, path, wanted, context);
        else if (wanted(path, context))
            found = arena_text(arena, path);
    }
    arena_free(&scratch);
    return found;
}

bool file_write_new(const char *path, struct bytes contents, bool executable, struct error *err)
{
    FILE *out = file_open_new(path, executable, err);
    if (!out)
        return false;
    bool written = fwrite(contents.data, 1, contents.size, out) == contents.size;
    return (fclose(out) == 0 && written) || fail(err, ERR_SYSTEM, "cannot write all of %s", path);
}

const char *file_from_folder(struct arena *arena, const char *folder, const char *path)
{
    return !path || file_is_absolute(path) ? path : file_join(arena, folder, path);
}

bool file_backdate(const char *path, struct error *err)
{
    struct utimbuf times = { .actime = YEAR_2000_S, .modtime = YEAR_2000_S };
    return utime(path, &times) == 0 || fail_to(err, "set the time of", path);
}

bool period_holds(struct period period, double written_at)
{
    return written_at >= period.from - FILE_TIME_STEP_S && written_at <= period.until;
}

const char *file_within(const char *path, const char *folder)
{
    const char *rest = text_starts_with(path, folder) ? path + strlen(folder) : NULL;
    return rest && (*rest == '/' || !*rest) ? rest : NULL;
}

const char *file_folder(struct arena *arena, const char *path)
{
    return arena_copy(arena, path, (size_t)(file_name(path) - path) - 1);
}

bool file_copy(const char *from, const char *to, struct error *err)
{
    struct bytes contents;
    if (!file_map(from, &contents, err))
        return false;
    bool ok = file_replace(to, contents, err);
    file_unmap(contents);
    return ok;
}
