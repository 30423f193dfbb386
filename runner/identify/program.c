#include "runner/identify/program.h"

#include "core/base/json.h"
#include "core/base/table.h"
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
