#include "runner/identify/build.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <sodium.h>
#include <string.h>

#define MAX_PROFILE_DEPTH 32

struct digest {
    uint8_t bytes[crypto_hash_sha256_BYTES];
};

static bool hash_file(const char *path, struct digest *digest, struct error *err)
{
    if (file_kind(path) == FILE_SPECIAL)
        return fail(err, ERR_INPUT, "%s is not an ordinary file", path);
    FILE *file = file_open(path, err);
    if (!file)
        return false;

    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    uint8_t piece[1 << 16];
    while (!feof(file) && !ferror(file))
        crypto_hash_sha256_update(&state, piece, fread(piece, 1, sizeof piece, file));
    crypto_hash_sha256_final(&state, digest->bytes);

    bool ok = !ferror(file) || fail(err, ERR_SYSTEM, "cannot read all of %s", path);
    fclose(file);
    return ok;
}

/* A folder's hash covers the names and hashes of what it holds, but not where it lies. */
static bool hash_tree(struct arena *arena, const char *path, size_t depth, struct digest *digest,
                      struct error *err)
{
    if (file_kind(path) != FILE_FOLDER)
        return hash_file(path, digest, err);
    if (depth == MAX_PROFILE_DEPTH)
        return fail(err, ERR_LIMIT, "%s lies more than %d folders deep", path, MAX_PROFILE_DEPTH);

    const char **names;
    size_t count;
    if (!folder_list(arena, path, &names, &count, err))
        return false;
    if (count == 0 && depth == 0)
        return fail(err, ERR_INPUT, "%s is empty", path);

    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    for (size_t i = 0; i < count; i++) {
        struct digest part;
        if (names[i][0] == '.')
            continue;
        if (!hash_tree(arena, file_join(arena, path, names[i]), depth + 1, &part, err))
            return false;
        crypto_hash_sha256_update(&state, (const uint8_t *)names[i], strlen(names[i]) + 1);
        crypto_hash_sha256_update(&state, part.bytes, sizeof part.bytes);
    }
    crypto_hash_sha256_final(&state, digest->bytes);
    return true;
}

bool build_identify(struct arena *arena, const struct build_options *options, struct build *build,
                    struct error *err)
{
    struct digest digest;
    if (options->binary) {
        if (!hash_file(options->binary, &digest, err))
            return fail_within(err, "the binary");
        build->sha256 = text_hex(arena, digest.bytes, sizeof digest.bytes);
    }
    if (options->profile) {
        if (!hash_tree(arena, options->profile, 0, &digest, err))
            return fail_within(err, "the profile");
        build->profile_sha256 = text_hex(arena, digest.bytes, sizeof digest.bytes);
        build->pgo = KNOWN_TRUE;
    }
    if (options->compiler)
        build->compiler = text_clean(arena, options->compiler, strlen(options->compiler));
    if (options->flags)
        build->flags = text_clean(arena, options->flags, strlen(options->flags));
    if (options->lto != KNOWN_NOT)
        build->lto = (enum known)options->lto;
    if (options->pgo != KNOWN_NOT)
        build->pgo = (enum known)options->pgo;
    return true;
}
