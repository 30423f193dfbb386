#include "runner/identify/program.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "runner/identify/digest.h"
#include "runner/os/files.h"
#include "runner/os/mapping.h"

#include <string.h>

static bool read_headers(struct arena *arena, const char *path, struct binary *binary,
                         struct error *err)
{
    struct bytes contents;
    if (!file_map(path, &contents, err))
        return false;
    bool ok = binary_read(arena, contents, binary, err) || fail_within(err, "%s", path);
    file_unmap(contents);
    return ok;
}

static bool add_hash(struct arena *arena, const char *path, struct binary *binary,
                     struct error *err)
{
    struct digest digest;
    if (!digest_file(path, NULL, &digest, err))
        return false;
    binary->build.sha256 = digest_text(arena, &digest);
    return true;
}

bool program_read(struct arena *arena, const char *path, struct binary *binary, struct error *err)
{
    return read_headers(arena, path, binary, err) && add_hash(arena, path, binary, err);
}

const struct binary *program_identify(const char *path, struct error *err)
{
    static struct arena arena;
    static struct table versions;
    static const struct binary **answers;

    const char *stamp = file_stamp(&arena, path);
    const char *key = arena_printf(&arena, "%s %s", stamp ? stamp : "", path);
    size_t count = versions.count;
    size_t number;
    if (answers && table_find(&versions, key, strlen(key), &number))
        return answers[number];

    struct binary *binary = arena_new(&arena, struct binary);
    if (!read_headers(&arena, path, binary, err))
        *binary = (struct binary){ .format = binary->format };
    if (!add_hash(&arena, path, binary, err))
        return NULL;
    table_intern(&arena, &versions, key, strlen(key));
    *arena_push(&arena, answers, count) = binary;
    return binary;
}

static bool holds_text(struct bytes contents, const char *text)
{
    size_t size = strlen(text);
    const uint8_t *end = contents.data + contents.size;
    for (const uint8_t *at = contents.data; (at = memchr(at, *text, (size_t)(end - at))); at++)
        if ((size_t)(end - at) >= size && memcmp(at, text, size) == 0)
            return true;
    return false;
}

bool program_file_has_probe(const char *path)
{
    struct error ignored;
    struct bytes contents;
    if (!file_map(path, &contents, &ignored))
        return false;
    bool found = holds_text(contents, "FRAMEGATE_STREAM") || holds_text(contents, "fg_frame");
    file_unmap(contents);
    return found;
}

bool program_has_probe(const char *path)
{
    struct error ignored;
    const struct binary *binary = path ? program_identify(path, &ignored) : NULL;
    return binary && binary->has_code && !strstr(file_name(path), ".so") &&
           !text_ends_with(path, ".dll") && program_file_has_probe(path);
}

bool program_is_system_library(struct arena *arena, const char *path)
{
    static const char *const patterns[] = { "/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*",
                                            "*:/windows/*" };
    for (size_t i = 0; i < COUNT(patterns); i++)
        if (text_matches(patterns[i], text_lowercase(arena, path)))
            return true;
    return false;
}

bool program_is_injected(const char *path)
{
    return text_starts_with(file_name(path), "libframegate-");
}

struct words program_own_modules(struct arena *arena, struct program_file program)
{
    struct words own = { 0 };
    struct error ignored;
    for (size_t i = 0; program.path && i <= program.modules.count; i++) {
        const char *path = i ? program.modules.items[i - 1] : program.path;
        path = file_kind(path) == FILE_REGULAR ? file_absolute(arena, path, &ignored) : NULL;
        if (path && !program_is_system_library(arena, path) && !program_is_injected(path) &&
            !words_have(own, path))
            words_add(arena, &own, path);
    }
    return own;
}

const char *program_libraries_hash(struct arena *arena, struct program_file program,
                                   const char *binary)
{
    struct arena scratch = { 0 };
    struct error ignored;
    struct words modules = program_own_modules(&scratch, program);
    const char *itself = binary ? file_absolute(&scratch, binary, &ignored) : NULL;
    struct digest *parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < modules.count; i++) {
        const struct binary *library = program_identify(modules.items[i], &ignored);
        if (library && !text_equal(modules.items[i], itself))
            *arena_push(&scratch, parts, count) = digest_of_text(library->build.sha256);
    }
    const char *hash = count ? digest_of_set(arena, parts, count) : NULL;
    arena_free(&scratch);
    return hash;
}

static json_t *pdb_to_json(const struct binary *binary)
{
    if (!binary->pdb_guid)
        return json_null();
    return json_pack("{s:o, s:s, s:o}", "name", json_text(binary->pdb_name), "guid",
                     binary->pdb_guid, "age", json_count(binary->pdb_age));
}

json_t *program_to_json(const struct binary *binary)
{
    json_t *object = build_to_json(&binary->build);
    json_object_set_new(object, "format", json_text(binary_format_names[binary->format]));
    json_object_set_new(object, "architecture", json_text(binary->architecture));
    json_object_set_new(object, "libraries", words_to_json(binary->libraries));
    json_object_set_new(object, "debug_info", json_boolean(binary->has_debug_info));
    json_object_set_new(object, "pdb", pdb_to_json(binary));
    return object;
}
