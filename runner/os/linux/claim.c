#include "runner/os/claim.h"

#include "core/base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct claim {
    int descriptor;
};

struct claim *claim_try(const char *path, enum claim_kind kind, struct error *err)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct stat status;
    bool locked = descriptor >= 0 &&
                  flock(descriptor, (kind == CLAIM_ALONE ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 &&
                  fstat(descriptor, &status) == 0;

    /* A file that its last holder removed after we opened it keeps nobody out. */
    if (locked && status.st_nlink > 0) {
        struct claim *claim = memory_resize(NULL, sizeof *claim);
        claim->descriptor = descriptor;
        return claim;
    }
    if (locked || errno == EWOULDBLOCK)
        error_set(err, ERR_CONFLICT, "%s is in use", path);
    else
        error_set(err, ERR_SYSTEM, "cannot lock %s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

void claim_release(struct claim *claim)
{
    if (claim)
        close(claim->descriptor);
    free(claim);
}
