#include "runner/os/files.h"

#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PIPED_BYTES ((size_t)1 << 30)

/* Describes errno. */
static bool fail_to(struct error *err, const char *action, const char *path)
{
    enum error_kind kind = errno == ENOENT ? ERR_NOT_FOUND : ERR_SYSTEM;
    return fail(err, kind, "cannot %s %s: %s", action, path, strerror(errno));
}

enum file_kind file_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FILE_MISSING;
    if (S_ISDIR(status.st_mode))
        return FILE_FOLDER;
    return S_ISREG(status.st_mode) ? FILE_REGULAR : FILE_SPECIAL;
}

const char *file_stamp(struct arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return arena_printf(arena, "%ju %jd %jd.%ld", (uintmax_t)status.st_ino,
                        (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec);
}

bool file_is_absolute(const char *path)
{
    return path[0] == '/';
}

uint64_t file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

char *file_join(struct arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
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
    FILE *file = fopen(path, "rbe");
    if (!file) {
        fail_to(err, "read", path);
        return NULL;
    }
    if (lseek(fileno(file), 0, SEEK_CUR) >= 0)
        return file;

    FILE *copy = tmpfile();
    if (!copy) {
        fail_to(err, "keep a copy of", path);
    } else if (!copy_pipe(file, copy, path, err)) {
        fclose(copy);
        copy = NULL;
    }
    fclose(file);
    return copy;
}

FILE *file_open_new(const char *path, bool executable, struct error *err)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file)
        fail_to(err, "write", path);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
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
    FILE *file = fopen(path, "abe");
    if (!file)
        return fail_to(err, "write", path);
    bool written = fwrite(contents.data, 1, contents.size, file) == contents.size;
    return (fclose(file) == 0 && written) || fail_to(err, "write", path);
}

static bool write_new(const char *path, struct bytes contents)
{
    FILE *file = fopen(path, "wbxe");
    if (!file)
        return false;
    bool written = contents.size == 0 || fwrite(contents.data, contents.size, 1, file) == 1;
    written = written && fflush(file) == 0 && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && written;
}

/* Network and FAT file systems each lack one of the two ways to refuse an existing name. */
static int rename_unless_taken(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    return errno == EEXIST ? -1 : link(from, to);
}

static bool publish(const char *path, struct bytes contents,
                    int (*move)(const char *from, const char *to), struct error *err)
{
    struct arena arena = { 0 };
    const char *draft = arena_printf(&arena, "%.*s.framegate-%08x", (int)(file_name(path) - path),
                                     path, randombytes_random());
    bool ok = write_new(draft, contents) && move(draft, path) == 0;
    if (!ok && errno == EEXIST)
        fail(err, ERR_CONFLICT, "%s already exists", path);
    else if (!ok)
        fail_to(err, "write", path);
    unlink(draft);
    arena_free(&arena);
    return ok;
}

bool file_create(const char *path, struct bytes contents, struct error *err)
{
    return publish(path, contents, rename_unless_taken, err);
}

bool file_replace(const char *path, struct bytes contents, struct error *err)
{
    return publish(path, contents, rename, err);
}

bool file_move(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 || fail_to(err, "move", from);
}

const char *file_absolute(struct arena *arena, const char *path, struct error *err)
{
    char *resolved = realpath(path, NULL);
    if (!resolved)
        fail_to(err, "find", path);
    const char *absolute = arena_text(arena, resolved);
    free(resolved);
    return absolute;
}

static const char *program_at(struct arena *arena, const char *path, const char *folder)
{
    if (folder && path[0] != '/')
        path = file_join(arena, folder, path);
    return file_kind(path) == FILE_REGULAR && access(path, X_OK) == 0 ? path : NULL;
}

const char *file_find_program(struct arena *arena, const char *name, const char *folder)
{
    if (strchr(name, '/'))
        return program_at(arena, name, folder);

    const char *search = getenv("PATH");
    char *rest = arena_text(arena, search ? search : "/bin:/usr/bin");
    for (const char *place; (place = strsep(&rest, ":"));) {
        const char *found = program_at(arena, file_join(arena, *place ? place : ".", name), folder);
        if (found)
            return found;
    }
    return NULL;
}

bool folder_make(const char *path, struct error *err)
{
    struct arena arena = { 0 };
    bool ok = true;
    for (size_t end = 1; ok && end <= strlen(path); end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        const char *part = arena_copy(&arena, path, end);
        if (mkdir(part, 0777) != 0 && file_kind(part) == FILE_MISSING)
            ok = fail_to(err, "make the folder", part);
        else if (file_kind(part) != FILE_FOLDER)
            ok = fail(err, ERR_INPUT, "%s is a file, not a folder", part);
    }
    arena_free(&arena);
    return ok && (access(path, W_OK | X_OK) == 0 || fail_to(err, "write in", path));
}

const char *folder_make_temporary(struct arena *arena, struct error *err)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";

    char *absolute = realpath(parent, NULL);
    char *path = absolute ? mkdtemp(file_join(arena, absolute, "framegate-XXXXXX")) : NULL;
    if (!path)
        error_set(err, ERR_SYSTEM, "cannot make a temporary folder in %s: %s; set TMPDIR", parent,
                  strerror(errno));
    free(absolute);
    return path;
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

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    enum {
        OPEN_FOLDERS = 16
    };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
