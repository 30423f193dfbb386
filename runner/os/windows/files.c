/* Paths that come from here have forward slashes, which Windows takes too. */
#include "runner/os/files.h"

#include "core/base/text.h"
#include "runner/os/mapping.h"
#include "runner/os/system.h"
#include "runner/os/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sodium.h>
#include <string.h>

#define LONGEST_PATH_BYTES 32768

/* A virus scanner or the indexer may hold a new file for a moment. */
#define MOVE_ATTEMPTS 20
#define MOVE_PAUSE_MS 50

static bool set_errno(void)
{
    DWORD code = GetLastError();
    if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND)
        errno = ENOENT;
    else if (code == ERROR_FILE_EXISTS || code == ERROR_ALREADY_EXISTS)
        errno = EEXIST;
    else if (code == ERROR_ACCESS_DENIED || code == ERROR_SHARING_VIOLATION)
        errno = EACCES;
    else
        errno = code == ERROR_DISK_FULL ? ENOSPC : code == ERROR_INVALID_NAME ? EINVAL : EIO;
    return false;
}

static FILE *open_stream(const char *path, DWORD access, DWORD disposition, DWORD flags,
                         const char *mode)
{
    HANDLE handle = CreateFileA(path, access, SHARE_ALL, NULL, disposition, flags, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        set_errno();
        return NULL;
    }
    int how = _O_BINARY | _O_NOINHERIT | (mode[0] == 'a' ? _O_APPEND : 0);
    return _fdopen(_open_osfhandle((intptr_t)handle, how), mode);
}

static HANDLE handle_of(FILE *file)
{
    return (HANDLE)_get_osfhandle(_fileno(file)); /* NOLINT(performance-no-int-to-ptr) */
}

FILE *native_open(const char *path, enum open_mode mode)
{
    if (mode == OPEN_READ)
        return open_stream(path, GENERIC_READ, OPEN_EXISTING, 0, "rb");
    if (mode == OPEN_APPEND)
        return open_stream(path, GENERIC_WRITE, OPEN_ALWAYS, 0, "ab");
    return open_stream(path, GENERIC_WRITE, CREATE_NEW, 0, "wb");
}

bool native_is_seekable(FILE *file)
{
    return GetFileType(handle_of(file)) == FILE_TYPE_DISK;
}

bool native_sync(FILE *file)
{
    return FlushFileBuffers(handle_of(file)) || set_errno();
}

bool native_move(const char *from, const char *to, bool replace)
{
    for (int attempt = 1; !MoveFileExA(from, to, replace ? MOVEFILE_REPLACE_EXISTING : 0);
         attempt++) {
        set_errno();
        if (errno != EACCES || attempt == MOVE_ATTEMPTS)
            return false;
        Sleep(MOVE_PAUSE_MS);
    }
    return true;
}

bool native_make_folder(const char *path)
{
    return CreateDirectoryA(path, NULL) || set_errno();
}

static FILE *open_temporary_in(const char *folder)
{
    char path[LONGEST_PATH_BYTES];
    snprintf(path, sizeof path, "%s/.framegate-%08x", folder, randombytes_random());
    return open_stream(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                       FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, "w+b");
}

bool native_may_write_in(const char *folder)
{
    FILE *trial = open_temporary_in(folder);
    return trial && fclose(trial) == 0;
}

/* "C:", or "//server/share". */
size_t native_root_size(const char *path)
{
    if (path[0] && path[1] == ':')
        return 2;
    if (strspn(path, PATH_SEPARATORS) != 2)
        return 0;
    size_t size = 2 + strcspn(path + 2, PATH_SEPARATORS);
    return path[size] ? size + 1 + strcspn(path + size + 1, PATH_SEPARATORS) : size;
}

/* It follows links, and needs no right to read. */
static HANDLE open_to_ask(const char *path)
{
    return CreateFileA(path, 0, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static enum file_kind inspect(const char *path, BY_HANDLE_FILE_INFORMATION *facts)
{
    *facts = (BY_HANDLE_FILE_INFORMATION){ 0 };
    HANDLE handle = open_to_ask(path);
    if (handle == INVALID_HANDLE_VALUE)
        return FILE_MISSING;
    bool on_disk =
        GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, facts);
    CloseHandle(handle);
    if (!on_disk)
        return FILE_SPECIAL;
    return facts->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR;
}

enum file_kind file_kind(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    return inspect(path, &facts);
}

const char *file_stamp(struct arena *arena, const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    if (inspect(path, &facts) == FILE_MISSING)
        return NULL;
    return arena_printf(arena, "%lx %lx %lx %lx", facts.nFileIndexLow, facts.nFileSizeLow,
                        facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime);
}

double file_written_at(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    return inspect(path, &facts) == FILE_MISSING ? 0 : win32_unix_seconds(facts.ftLastWriteTime);
}

double file_read_at(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    return inspect(path, &facts) == FILE_MISSING ? 0 : win32_unix_seconds(facts.ftLastAccessTime);
}

bool file_is_link(const char *path)
{
    DWORD attributes = GetFileAttributesA(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
}

uint64_t file_size(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    inspect(path, &facts);
    return (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
}

bool file_is_absolute(const char *path)
{
    return native_root_size(path) > 0 || strspn(path, PATH_SEPARATORS) > 0;
}

char *win32_with_slashes(char *path)
{
    for (char *backslash = path; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    return path;
}

/* The answer begins with "//?/", or for a share with "//?/UNC/". */
const char *file_absolute(struct arena *arena, const char *path, struct error *err)
{
    char found[LONGEST_PATH_BYTES];
    HANDLE handle = open_to_ask(path);
    bool opened = handle != INVALID_HANDLE_VALUE;
    DWORD size = opened ? GetFinalPathNameByHandleA(handle, found, sizeof found, 0) : 0;
    if (opened && size == 0) /* some RAM disks cannot say */
        size = GetFullPathNameA(path, sizeof found, found, NULL);
    if (size == 0 || size >= sizeof found)
        win32_fail(err, "find", path);
    if (opened)
        CloseHandle(handle);
    if (size == 0 || size >= sizeof found)
        return NULL;
    if (text_starts_with(win32_with_slashes(found), "//?/UNC/"))
        return arena_printf(arena, "//%s", found + strlen("//?/UNC/"));
    return arena_text(arena, found + (text_starts_with(found, "//?/") ? strlen("//?/") : 0));
}

static const char *temporary_folder(struct arena *arena)
{
    char path[LONGEST_PATH_BYTES] = ".";
    GetTempPathA(sizeof path, path);
    return arena_text(arena, win32_with_slashes(path));
}

FILE *file_open_temporary(struct error *err)
{
    struct arena scratch = { 0 };
    const char *folder = temporary_folder(&scratch);
    FILE *file = open_temporary_in(folder);
    if (!file)
        fail_to(err, "write in", folder);
    arena_free(&scratch);
    return file;
}

FILE *file_open_memory(struct bytes contents, struct error *err)
{
    FILE *file = file_open_temporary(err);
    if (!file ||
        (fwrite(contents.data, contents.size, 1, file) == 1 && fseek(file, 0, SEEK_SET) == 0))
        return file;
    fail_to(err, "write", "a temporary file");
    fclose(file);
    return NULL;
}

const char *folder_make_temporary(struct arena *arena, struct error *err)
{
    const char *name =
        arena_printf(arena, "framegate-%08x%08x", randombytes_random(), randombytes_random());
    const char *path = file_join(arena, temporary_folder(arena), name);
    if (CreateDirectoryA(path, NULL))
        return path;
    win32_fail(err, "make the temporary folder", path);
    return NULL;
}

static const char *program_at(struct arena *arena, const char *path, const char *folder)
{
    static const char *const endings[] = { ".exe", ".com", ".cmd", ".bat" };
    if (folder && !file_is_absolute(path))
        path = file_join(arena, folder, path);
    for (size_t i = 0; i < COUNT(endings); i++) {
        bool has_it = text_ends_with(text_lowercase(arena, path), endings[i]);
        const char *candidate = has_it ? path : arena_printf(arena, "%s%s", path, endings[i]);
        if (file_kind(candidate) == FILE_REGULAR)
            return candidate;
    }
    return NULL;
}

/* Unlike cmd, it looks in the folder itself last: a checkout must not replace git. */
const char *file_find_program(struct arena *arena, const char *name, const char *folder)
{
    const char *search = strpbrk(name, PATH_SEPARATORS) ? NULL : environment_get("PATH");
    for (const char *rest = search; rest && *rest; rest += strspn(rest, ";")) {
        const char *place = arena_copy(arena, rest, strcspn(rest, ";"));
        const char *found =
            *place ? program_at(arena, file_join(arena, place, name), folder) : NULL;
        if (found)
            return found;
        rest += strlen(place);
    }
    return program_at(arena, name, folder);
}

/* git makes its objects read-only, and those cannot be deleted as they are. */
void folder_remove(const char *path)
{
    DWORD attributes = GetFileAttributesA(path);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return;
    bool is_folder = attributes & FILE_ATTRIBUTE_DIRECTORY;
    struct arena scratch = { 0 };
    struct words names = { 0 };
    struct error ignored;
    if (is_folder && !(attributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
        folder_list(&scratch, path, &names.items, &names.count, &ignored))
        for (size_t i = 0; i < names.count; i++)
            folder_remove(file_join(&scratch, path, names.items[i]));
    arena_free(&scratch);
    if (attributes & FILE_ATTRIBUTE_READONLY)
        SetFileAttributesA(path, attributes & ~(DWORD)FILE_ATTRIBUTE_READONLY);
    (is_folder ? RemoveDirectoryA : DeleteFileA)(path);
}

bool file_map(const char *path, struct bytes *contents, struct error *err)
{
    *contents = (struct bytes){ 0 };
    if (file_kind(path) == FILE_SPECIAL)
        return fail(err, ERR_INPUT, "%s is not an ordinary file", path);
    FILE *file = file_open(path, err);
    if (!file)
        return false;

    LARGE_INTEGER size;
    bool ok = GetFileSizeEx(handle_of(file), &size);
    HANDLE mapping = NULL;
    if (ok && size.QuadPart > 0) {
        mapping = CreateFileMappingA(handle_of(file), NULL, PAGE_READONLY, 0, 0, NULL);
        contents->data = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
        ok = contents->data != NULL;
        contents->size = ok ? (size_t)size.QuadPart : 0;
    }
    if (!ok)
        win32_fail(err, "read", path);
    if (mapping)
        CloseHandle(mapping);
    fclose(file);
    return ok;
}

void file_unmap(struct bytes contents)
{
    if (contents.data)
        UnmapViewOfFile(contents.data);
}
