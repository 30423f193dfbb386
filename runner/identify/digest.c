#include "runner/identify/digest.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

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

struct digest digest_of_bytes(struct bytes bytes)
{
    struct digest digest;
    crypto_hash_sha256(digest.bytes, bytes.data, bytes.size);
    return digest;
}

struct digest digest_of_text(const char *text)
{
    return digest_of_bytes(text_bytes(text));
}

static int digest_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct digest));
}

const char *digest_of_set(struct arena *arena, struct digest *parts, size_t count)
{
    struct digest whole;
    qsort(parts, count, sizeof *parts, digest_compare);
    crypto_hash_sha256(whole.bytes, parts->bytes, count * sizeof *parts);
    return digest_text(arena, &whole);
}
