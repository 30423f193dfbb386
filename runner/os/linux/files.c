#include "runner/os/files.h"

#include "runner/os/native.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *native_open(const char *path, enum open_mode mode)
{
    if (mode == OPEN_READ || mode == OPEN_APPEND)
        return fopen(path, mode == OPEN_READ ? "rbe" : "abe");
    int descriptor =
        open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode == OPEN_NEW ? 0666 : 0777);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

bool native_is_seekable(FILE *file)
{
    return lseek(fileno(file), 0, SEEK_CUR) >= 0;
}

bool native_sync(FILE *file)
{
    return fsync(fileno(file)) == 0;
}

size_t native_root_size(const char *path)
{
    (void)path;
    return 0;
}

bool native_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0;
}

bool native_may_write_in(const char *folder)
{
    return access(folder, W_OK | X_OK) == 0;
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

double file_written_at(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
}

double file_read_at(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return (double)status.st_atim.tv_sec + (double)status.st_atim.tv_nsec / 1e9;
}

bool file_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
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

FILE *file_open_memory(struct bytes contents, struct error *err)
{
    FILE *file = fmemopen((void *)contents.data, contents.size, "rb");
    if (!file)
        fail_to(err, "read", "memory");
    return file;
}

FILE *file_open_temporary(struct error *err)
{
    struct arena scratch = { 0 };
    const char *folder = folder_make_temporary(&scratch, err);
    FILE *file = folder ? fopen(file_join(&scratch, folder, "data"), "w+be") : NULL;
    if (folder && !file)
        fail_to(err, "write in", folder);
    if (folder)
        folder_remove(folder);
    arena_free(&scratch);
    return file;
}

/* Network and FAT file systems each lack one of the two ways to refuse an existing name. */
bool native_move(const char *from, const char *to, bool replace)
{
    if (replace)
        return rename(from, to) == 0;
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    return errno != EEXIST && link(from, to) == 0;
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
