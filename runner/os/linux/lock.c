#include "runner/os/lock.h"

#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOR_EVERYONE 0666
#define SIGNATURE "framegate "

struct lock {
    int descriptor;
};

const char *lock_default_path(void)
{
    return "/tmp/framegate.lock";
}

/* In a folder like /tmp, O_CREAT is refused on another user's file, so making and opening are
 * separate steps. A file that can only be read can still be locked. */
static int open_shared(const char *path)
{
    int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int descriptor = open(path, flags | O_RDWR | O_CREAT | O_EXCL, FOR_EVERYONE);
    if (descriptor >= 0) {
        fchmod(descriptor, FOR_EVERYONE);
        return descriptor;
    }
    if (errno != EEXIST)
        return -1;
    descriptor = open(path, flags | O_RDWR);
    return descriptor < 0 && errno == EACCES ? open(path, flags | O_RDONLY) : descriptor;
}

/* The start of the file; "" if it is empty and NULL if it cannot be read. */
static const char *read_holder(struct arena *arena, int descriptor)
{
    char line[200];
    ssize_t size = pread(descriptor, line, sizeof line, 0);
    return size < 0 ? NULL : text_clean(arena, line, (size_t)size);
}

/* Only a courtesy, so failure is no matter. A file with anything else in it is left as it is. */
static void sign(struct arena *arena, int descriptor, const char *purpose)
{
    const char *before = read_holder(arena, descriptor);
    if (!before || (*before && !text_starts_with(before, SIGNATURE)) ||
        ftruncate(descriptor, 0) != 0)
        return;
    const struct passwd *user = getpwuid(getuid());
    dprintf(descriptor, SIGNATURE "%s (process %d of %s)", purpose, (int)getpid(),
            user ? user->pw_name : arena_printf(arena, "user %u", getuid()));
}

static void describe_holder(struct arena *arena, int descriptor, struct error *err)
{
    const char *holder = read_holder(arena, descriptor);
    bool is_signed = holder && text_starts_with(holder, SIGNATURE);
    error_set(err, ERR_CONFLICT, "%s", is_signed ? text_printable(arena, holder) : "a process");
}

struct lock *lock_try(const char *path, const char *purpose, struct error *err)
{
    struct arena scratch = { 0 };
    struct lock *lock = NULL;
    int descriptor = open_shared(path);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
        sign(&scratch, descriptor, purpose);
        lock = memory_resize(NULL, sizeof *lock);
        lock->descriptor = descriptor;
    } else if (descriptor >= 0 && errno == EWOULDBLOCK) {
        describe_holder(&scratch, descriptor, err);
    } else {
        fail(err, ERR_SYSTEM, "cannot lock %s: %s", path, strerror(errno));
    }

    if (!lock && descriptor >= 0)
        close(descriptor);
    arena_free(&scratch);
    return lock;
}

void lock_release(struct lock *lock)
{
    if (lock)
        close(lock->descriptor);
    free(lock);
}
