#include "collector/process/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LOCK_POLL_MS 20
/* A collector that was just killed may not have gone yet. */
#define DYING_COLLECTOR_MS 500

const char *data_folder_default(struct arena *arena)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (geteuid() != 0 && state && state[0] == '/')
        return arena_printf(arena, "%s/framegate", state);
    if (geteuid() != 0 && home && home[0] == '/')
        return arena_printf(arena, "%s/.local/state/framegate", home);
    return "/var/lib/framegate";
}

bool data_folder_make(const char *folder, struct error *err)
{
    struct arena arena = { 0 };
    for (const char *slash = strchr(folder, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(arena_copy(&arena, folder, (size_t)(slash - folder)), 0755);
    arena_free(&arena);

    if (mkdir(folder, 0700) != 0 && errno != EEXIST)
        return fail(err, ERR_SYSTEM, "cannot make %s: %s; choose another folder with --data",
                    folder, strerror(errno));
    return true;
}

bool data_folder_lock(const char *folder, struct error *err)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(err, ERR_SYSTEM, "cannot open %s: %s; choose another folder with --data",
                    folder, strerror(errno));
    if (lock_within(descriptor, DYING_COLLECTOR_MS))
        return true;
    close(descriptor);
    return fail(err, ERR_CONFLICT,
                "another collector is using %s; stop it, or choose another folder with --data",
                folder);
}

bool lock_within(int descriptor, int wait_ms)
{
    for (int waited_ms = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0; waited_ms += LOCK_POLL_MS) {
        if (waited_ms >= wait_ms)
            return false;
        pause_ms(LOCK_POLL_MS);
    }
    return true;
}

void pause_ms(int ms)
{
    nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000L }, NULL);
}
