#include "runner/os/mapping.h"

#include "runner/os/files.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

bool file_map(const char *path, struct bytes *contents, struct error *err)
{
    *contents = (struct bytes){ 0 };
    if (file_kind(path) == FILE_SPECIAL)
        return fail(err, ERR_INPUT, "%s is not an ordinary file", path);
    FILE *file = file_open(path, err);
    if (!file)
        return false;

    struct stat status;
    bool ok = fstat(fileno(file), &status) == 0;
    if (ok && status.st_size > 0) {
        void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
        ok = data != MAP_FAILED;
        if (ok)
            *contents = (struct bytes){ data, (size_t)status.st_size };
    }
    if (!ok)
        fail(err, ERR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return ok;
}

void file_unmap(struct bytes contents)
{
    if (contents.data)
        munmap((void *)contents.data, contents.size);
}
