#include "core/run/format.h"

#include "core/run/file.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

bool run_recognise(struct bytes start)
{
    /* Without the line ends, so that a file damaged there is still told why it cannot be read. */
    size_t size = FGRUN_MAGIC_BYTES - 2;
    return start.size >= size && memcmp(start.data, FGRUN_MAGIC, size) == 0;
}

void fgrun_hash(struct bytes contents, uint8_t hash[FGRUN_HASH_BYTES])
{
    if (sodium_init() < 0) /* it picks the fastest code for this CPU */
        abort();
    crypto_generichash(hash, FGRUN_HASH_BYTES, contents.data, contents.size, NULL, 0);
}

bool fgrun_check_size(size_t bytes, size_t manifest_bytes, struct error *err)
{
    if (manifest_bytes > RUN_MAX_MANIFEST_BYTES)
        return fail(err, ERR_LIMIT, "the run's manifest is over the limit of %zu MiB",
                    RUN_MAX_MANIFEST_BYTES >> 20);
    if (bytes > RUN_MAX_BYTES)
        return fail(err, ERR_LIMIT, "the run, unpacked, is over the limit of %zu MiB",
                    RUN_MAX_BYTES >> 20);
    return true;
}
