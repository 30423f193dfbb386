#include "runner/identify/profile.h"

#include "core/base/text.h"
#include "runner/identify/digest.h"
#include "runner/os/files.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 32
#define MAX_ENTRIES 1000000
#define GCDA_STAMP_OFFSET 8
#define GCDA_STAMP_BYTES 4

static const char raw_advice[] =
    "a raw profile differs after every run, and is not what the compiler reads. Give the "
    ".profdata that `llvm-profdata merge` makes of it, or for MSVC the .pgd";

struct search {
    struct arena *arena;
    struct words found;
    size_t entry_count;
    bool saw_raw;
};

static bool is_consumed(const char *name)
{
    return text_ends_with(name, ".gcda") || text_ends_with(name, ".profdata") ||
           text_ends_with(name, ".pgd");
}

static bool is_raw(const char *name)
{
    return text_ends_with(name, ".profraw") || text_ends_with(name, ".pgc");
}

static bool search_folder(struct search *search, const char *folder, size_t depth,
                          struct error *err)
{
    const char **names;
    size_t count;
    if (!folder_list(search->arena, folder, &names, &count, err))
        return false;
    search->entry_count += count;
    if (depth > MAX_DEPTH || search->entry_count > MAX_ENTRIES)
        return fail(err, ERR_LIMIT, "the search for profiles passed %d levels or %d files at %s",
                    MAX_DEPTH, MAX_ENTRIES, folder);

    for (size_t i = 0; i < count; i++) {
        if (names[i][0] == '.')
            continue;
        const char *path = file_join(search->arena, folder, names[i]);
        const char *name = text_lowercase(search->arena, names[i]);
        search->saw_raw |= is_raw(name);
        if (is_consumed(name))
            *arena_push(search->arena, search->found.items, search->found.count) = path;
        else if (file_kind(path) == FILE_FOLDER && !search_folder(search, path, depth + 1, err))
            return false;
    }
    return true;
}

bool profile_files(struct arena *arena, const char *path, struct words *files, struct error *err)
{
    struct search search = { .arena = arena };
    if (file_kind(path) == FILE_FOLDER) {
        if (!search_folder(&search, path, 0, err))
            return false;
    } else if (is_raw(text_lowercase(arena, path))) {
        search.saw_raw = true;
    } else {
        *arena_push(arena, search.found.items, search.found.count) = path;
    }

    *files = search.found;
    if (files->count == 0 && search.saw_raw)
        return fail(err, ERR_INPUT, "%s: %s", path, raw_advice);
    if (files->count == 0)
        return fail(err, ERR_INPUT,
                    "%s holds no .gcda, .profdata or .pgd file; did the training run?", path);
    return true;
}

static bool has_magic(const uint8_t *start, size_t size, const char *little, const char *big)
{
    size_t length = strlen(little);
    return size >= length && (!memcmp(start, little, length) || !memcmp(start, big, length));
}

static bool normalise(uint8_t *start, size_t size, struct error *err)
{
    if (size == 0)
        return fail(err, ERR_INPUT, "the file is empty; did the training run?");
    if (has_magic(start, size, "\201rforpl\377", "\377lprofr\201") ||
        has_magic(start, size, "\201Rforpl\377", "\377lprofR\201"))
        return fail(err, ERR_INPUT, "%s", raw_advice);
    if (has_magic(start, size, "adcg", "gcda") && size >= GCDA_STAMP_OFFSET + GCDA_STAMP_BYTES)
        memset(start + GCDA_STAMP_OFFSET, 0, GCDA_STAMP_BYTES);
    return true;
}

static int digest_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct digest));
}

const char *profile_hash(struct arena *arena, const char *path, struct error *err)
{
    struct words files;
    if (!profile_files(arena, path, &files, err))
        return NULL;
    struct digest *parts = arena_array(arena, struct digest, files.count);
    for (size_t i = 0; i < files.count; i++)
        if (!digest_file(files.items[i], normalise, &parts[i], err))
            return NULL;
    if (files.count == 1)
        return digest_text(arena, parts);

    /* Names are left out because GCC spells the build's folder into them. */
    struct digest whole;
    qsort(parts, files.count, sizeof *parts, digest_compare);
    crypto_hash_sha256(whole.bytes, parts->bytes, files.count * sizeof *parts);
    return digest_text(arena, &whole);
}
