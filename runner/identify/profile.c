#include "runner/identify/profile.h"

#include "core/base/text.h"
#include "runner/identify/digest.h"
#include "runner/os/files.h"
#include "runner/os/mapping.h"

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

const char *profile_file_name(const char *path, const char *file)
{
    const char *within = file + strlen(path);
    return *within ? within + strspn(within, "/") : file_name(path);
}

bool profile_copy(struct arena *arena, const char *path, const char *folder, struct error *err)
{
    struct words files;
    if (!profile_files(arena, path, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *copy = file_join(arena, folder, profile_file_name(path, files.items[i]));
        if (!folder_make(file_folder(arena, copy), err) || !file_copy(files.items[i], copy, err))
            return false;
    }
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

/* `llvm-profdata merge` makes a valid file even of a training run that wrote nothing. Its header's
 * fifth number is the place of a table, which starts with its counts of buckets and functions. */
static bool check_has_functions(const char *path, struct error *err)
{
    struct bytes file;
    if (!file_map(path, &file, err))
        return false;
    uint64_t header[5] = { 0 }, table[2] = { 1, 1 };
    if (file.size >= sizeof header && memcmp(file.data, "\377lprofi\201", 8) == 0)
        memcpy(header, file.data, sizeof header);
    if (header[4] > 0 && header[4] <= file.size - sizeof table)
        memcpy(table, file.data + header[4], sizeof table);
    file_unmap(file);
    return table[1] > 0 ||
           fail(err, ERR_INPUT, "%s describes no function; did the training run, and exit?", path);
}

const char *profile_hash(struct arena *arena, const char *path, struct error *err)
{
    struct words files;
    if (!profile_files(arena, path, &files, err))
        return NULL;
    struct digest *parts = arena_array(arena, struct digest, files.count);
    for (size_t i = 0; i < files.count; i++)
        if (!digest_file(files.items[i], normalise, &parts[i], err) ||
            !check_has_functions(files.items[i], err))
            return NULL;
    if (files.count == 1)
        return digest_text(arena, parts);

    /* Names are left out because GCC spells the build's folder into them. */
    return digest_of_set(arena, parts, files.count);
}

bool profile_check_read(struct arena *arena, const char *path, double since, struct error *err)
{
    struct words files;
    if (!profile_files(arena, path, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (!text_ends_with(files.items[i], ".gcda") || file_read_at(files.items[i]) >= since)
            return true;

    /* Nothing can be told on a file system that does not note our own reading either. */
    struct digest digest;
    if (!digest_file(files.items[0], normalise, &digest, err))
        return false;
    return file_read_at(files.items[0]) < since ||
           fail(err, ERR_MEASUREMENT,
                "the profile was not used: the compiler read none of the files in %s. gcc names "
                "them after the object files, so both builds must write those to the same paths",
                path);
}
