#include "runner/identify/digest.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <sodium.h>

bool digest_file(const char *path, digest_filter *filter, struct digest *digest, struct error *err)
{
    if (file_kind(path) == FILE_SPECIAL)
        return fail(err, ERR_INPUT, "%s is not an ordinary file", path);
    FILE *file = file_open(path, err);
    if (!file)
        return false;

    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    uint8_t piece[1 << 16];
    size_t size = fread(piece, 1, sizeof piece, file);
    bool ok = !filter || filter(piece, size, err) || fail_within(err, "%s", path);
    for (; ok && size; size = fread(piece, 1, sizeof piece, file))
        crypto_hash_sha256_update(&state, piece, size);
    crypto_hash_sha256_final(&state, digest->bytes);

    if (ferror(file))
        ok = fail(err, ERR_SYSTEM, "cannot read all of %s", path);
    fclose(file);
    return ok;
}

const char *digest_text(struct arena *arena, const struct digest *digest)
{
    return text_hex(arena, digest->bytes, sizeof digest->bytes);
}
