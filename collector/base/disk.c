#include "collector/base/disk.h"

#include "collector/base/log.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A segment of PostgreSQL's log, which it cannot do without, and a little more. The reserve is held
 * only while as much again is free. */
#define RESERVE_BYTES (UINT64_C(20) << 20)

static const char *data_folder;
static char reserve_path[PATH_MAX];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t disk_free_bytes(const char *folder)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && disk.f_blocks ? (uint64_t)disk.f_bavail * disk.f_frsize
                                                        : UINT64_MAX;
}

void disk_reserve_in(const char *folder)
{
    data_folder = folder;
    snprintf(reserve_path, sizeof reserve_path, "%s/reserve", folder);
    disk_tend_reserve();
}

static bool make_reserve(void)
{
    int descriptor = open(reserve_path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return false;
    bool made = posix_fallocate(descriptor, 0, RESERVE_BYTES) == 0;
    close(descriptor);
    if (!made)
        unlink(reserve_path);
    return made;
}

/* Gives the bytes that uploads may take. */
static uint64_t tend(void)
{
    pthread_mutex_lock(&lock);
    bool held = access(reserve_path, F_OK) == 0;
    uint64_t free_bytes = disk_free_bytes(data_folder);
    uint64_t needed = held ? RESERVE_BYTES : 2 * RESERVE_BYTES;
    if (held && free_bytes < needed && unlink(reserve_path) == 0)
        log_line("the disk is nearly full: uploads are refused until there is room");
    if (!held && free_bytes >= needed && !make_reserve())
        free_bytes = 0;
    pthread_mutex_unlock(&lock);
    return free_bytes - MIN(free_bytes, needed);
}

void disk_tend_reserve(void)
{
    if (data_folder)
        tend();
}

bool disk_check_room(uint64_t bytes, struct error *err)
{
    return !data_folder || bytes < tend() ||
           fail(err, ERR_UNAVAILABLE, "the collector's disk has no room for uploads");
}
