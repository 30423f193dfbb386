#include "collector/base/spool.h"

#include "collector/base/disk.h"
#include "core/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *spool_folder;

void spool_use_folder(const char *folder)
{
    spool_folder = folder;
}

static bool unavailable(struct error *err)
{
    return fail(err, ERR_UNAVAILABLE, "cannot use a temporary file in %s: %s", spool_folder,
                strerror(errno));
}

/* Reading a run takes a spool, and must work on a full disk. */
static int open_nameless(void)
{
    if (disk_free_bytes(spool_folder) < RUN_MAX_BYTES)
        return memfd_create("framegate", MFD_CLOEXEC);

    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/framegate-XXXXXX", spool_folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

bool spool_check_room(uint64_t bytes, struct error *err)
{
    return bytes < disk_free_bytes(spool_folder) ||
           fail(err, ERR_UNAVAILABLE, "%s has no room for %" PRIu64 " bytes", spool_folder, bytes);
}

static bool create(struct spool *spool, struct error *err)
{
    int descriptor = open_nameless();
    if (descriptor < 0)
        return unavailable(err);

    spool->file = fdopen(descriptor, "w+");
    if (!spool->file) {
        unavailable(err);
        close(descriptor);
    }
    return spool->file != NULL;
}

bool spool_append(struct spool *spool, struct bytes bytes, struct error *err)
{
    if (!spool->file && !create(spool, err))
        return false;
    if (fwrite(bytes.data, 1, bytes.size, spool->file) != bytes.size)
        return unavailable(err);
    spool->size += bytes.size;
    return true;
}

bool spool_map(struct spool *spool, struct bytes *bytes, struct error *err)
{
    *bytes = (struct bytes){ (const uint8_t *)"", 0 };
    if (spool->size == 0)
        return true;
    if (fflush(spool->file) != 0)
        return unavailable(err);

    void *mapping = mmap(NULL, spool->size, PROT_READ, MAP_PRIVATE, fileno(spool->file), 0);
    if (mapping == MAP_FAILED)
        return unavailable(err);
    spool->mapping = mapping;
    *bytes = (struct bytes){ mapping, spool->size };
    return true;
}

void spool_let_go(struct bytes part)
{
    madvise((void *)part.data, part.size, MADV_DONTNEED);
}

bool spool_share(struct spool *spool, int *descriptor, struct error *err)
{
    if (fflush(spool->file) != 0)
        return unavailable(err);
    *descriptor = fcntl(fileno(spool->file), F_DUPFD_CLOEXEC, 0);
    return *descriptor >= 0 || unavailable(err);
}

void spool_close(struct spool *spool)
{
    if (spool->mapping)
        munmap(spool->mapping, spool->size);
    if (spool->file)
        fclose(spool->file);
    *spool = (struct spool){ 0 };
}
