/* Locks and claims. A locked byte cannot be read, so they lock one that no file reaches. */
#include "runner/os/claim.h"
#include "runner/os/lock.h"

#include "core/base/text.h"
#include "runner/os/system.h"
#include "runner/os/windows/win32.h"

#include <stdlib.h>

#define SIGNATURE "framegate "

struct claim {
    HANDLE file;
};

struct lock {
    HANDLE file;
};

static bool lock_far_byte(HANDLE file, DWORD flags)
{
    OVERLAPPED far_away = { .OffsetHigh = 1U << 30 };
    return LockFileEx(file, flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &far_away);
}

/* Another user's file may only be readable, and can still be locked. */
static HANDLE open_shared(const char *path)
{
    HANDLE file =
        CreateFileA(path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, OPEN_ALWAYS, 0, NULL);
    if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_ACCESS_DENIED)
        file = CreateFileA(path, GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    return file;
}

struct claim *claim_try(const char *path, enum claim_kind kind, struct error *err)
{
    HANDLE file = open_shared(path);
    if (file == INVALID_HANDLE_VALUE) {
        win32_fail(err, "lock", path);
        return NULL;
    }

    /* A file that its last holder removed after we opened it keeps nobody out. */
    FILE_STANDARD_INFO facts;
    if (lock_far_byte(file, kind == CLAIM_ALONE ? LOCKFILE_EXCLUSIVE_LOCK : 0) &&
        GetFileInformationByHandleEx(file, FileStandardInfo, &facts, sizeof facts) &&
        !facts.DeletePending) {
        struct claim *claim = memory_resize(NULL, sizeof *claim);
        claim->file = file;
        return claim;
    }
    CloseHandle(file);
    error_set(err, ERR_CONFLICT, "%s is in use", path);
    return NULL;
}

void claim_release(struct claim *claim)
{
    if (claim)
        CloseHandle(claim->file);
    free(claim);
}

const char *lock_default_path(void)
{
    static char path[MAX_PATH];
    const char *shared = environment_get("ProgramData");
    snprintf(path, sizeof path, "%s/framegate.lock", shared ? shared : "C:/ProgramData");
    return path;
}

/* Only a courtesy, so failure is no matter. */
static void sign(struct arena *arena, HANDLE file, const char *purpose)
{
    const char *line =
        arena_printf(arena, SIGNATURE "%s (process %lu)", purpose, GetCurrentProcessId());
    DWORD written;
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    if (WriteFile(file, line, (DWORD)strlen(line), &written, NULL))
        SetEndOfFile(file);
}

struct lock *lock_try(const char *path, const char *purpose, struct error *err)
{
    HANDLE file = open_shared(path);
    if (file == INVALID_HANDLE_VALUE) {
        win32_fail(err, "lock", path);
        return NULL;
    }
    struct arena scratch = { 0 };
    struct lock *lock = NULL;
    char start[200];
    DWORD size = 0;
    ReadFile(file, start, sizeof start, &size, NULL);
    const char *holder = text_printable(&scratch, text_clean(&scratch, start, size));
    bool is_signed = text_starts_with(holder, SIGNATURE);

    if (lock_far_byte(file, LOCKFILE_EXCLUSIVE_LOCK)) {
        if (is_signed || size == 0)
            sign(&scratch, file, purpose);
        lock = memory_resize(NULL, sizeof *lock);
        lock->file = file;
    } else {
        error_set(err, ERR_CONFLICT, "%s", is_signed ? holder : "a process");
        CloseHandle(file);
    }
    arena_free(&scratch);
    return lock;
}

void lock_release(struct lock *lock)
{
    if (lock)
        CloseHandle(lock->file);
    free(lock);
}
