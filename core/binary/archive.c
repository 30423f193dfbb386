#include "core/binary/archive.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"

#include <string.h>

#define HASH_DIGITS 64
#define MAX_PATH_BYTES 1000

const char *const archive_role_names[ARCHIVE_ROLE_COUNT] = {
    [ARCHIVE_BINARY] = "binary",
    [ARCHIVE_SYMBOLS] = "symbols",
    [ARCHIVE_PROFILE] = "profile",
    [ARCHIVE_ATTACHMENT] = "attachment",
};

bool archive_check_hash(const char *text, struct error *err)
{
    if (!text || strspn(text, "0123456789abcdef") != HASH_DIGITS || text[HASH_DIGITS])
        return fail(err, ERR_INPUT, "a SHA-256 is %d lowercase hexadecimal digits", HASH_DIGITS);
    return true;
}

json_t *archive_file_to_json(const struct archive_file *file)
{
    return json_pack("{s:s, s:o, s:s, s:o}", "role", archive_role_names[file->role], "name",
                     json_text(file->name), "sha256", file->sha256, "bytes",
                     json_count(file->bytes));
}

static bool check_name(const char *name, struct error *err)
{
    for (const char *next = name; *next; next++)
        if ((unsigned char)*next < ' ' || *next == '\\' || *next == ':')
            return fail(err, ERR_INPUT, "\"%.300s\" holds a control character, '\\' or ':'", name);

    for (const char *part = name;; part++) {
        size_t size = strcspn(part, "/");
        if (strspn(part, ". ") == size || size > ARCHIVE_MAX_NAME_BYTES)
            return fail(err, ERR_INPUT,
                        "\"%.300s\" is not a relative path of plain names of up to %d bytes", name,
                        ARCHIVE_MAX_NAME_BYTES);
        part += size;
        if (!*part)
            return true;
    }
}

static bool read_file(struct arena *arena, const json_t *object, struct archive_file *file,
                      struct error *err)
{
    int role = 0;
    const struct field fields[] = {
        { "role", .choice = &role, .choices = archive_role_names, .max = ARCHIVE_ROLE_COUNT,
          .required = true },
        { "name", .text = &file->name, .max = MAX_PATH_BYTES, .required = true },
        { "sha256", .text = &file->sha256, .required = true },
        { "bytes", .count = &file->bytes, .max = ARCHIVE_MAX_FILE_BYTES, .required = true },
    };
    if (!fields_read_known(arena, object, fields, COUNT(fields), err))
        return false;
    file->role = (enum archive_role)role;
    return check_name(file->name, err) && archive_check_hash(file->sha256, err);
}

static bool take_role(const struct archive_file *file, struct archive_files *files,
                      struct error *err)
{
    if (file->role != ARCHIVE_BINARY && file->role != ARCHIVE_SYMBOLS)
        return true;
    const struct archive_file **only =
        file->role == ARCHIVE_BINARY ? &files->binary : &files->symbols;
    if (*only)
        return fail(err, ERR_INPUT, "two files have the role \"%s\"",
                    archive_role_names[file->role]);
    *only = file;
    return true;
}

bool archive_files_from_json(struct arena *arena, const json_t *array, struct archive_files *files,
                             struct error *err)
{
    *files = (struct archive_files){ .count = json_array_size(array) };
    if (files->count > ARCHIVE_MAX_FILES)
        return fail(err, ERR_LIMIT, "an archive holds up to %d files, not %zu", ARCHIVE_MAX_FILES,
                    files->count);
    files->items = arena_array(arena, struct archive_file, files->count);

    struct table names = { 0 };
    size_t profile_count = 0;
    table_intern(arena, &names, ARCHIVE_MANIFEST, strlen(ARCHIVE_MANIFEST));
    for (size_t i = 0; i < files->count; i++) {
        struct archive_file *file = &files->items[i];
        if (!read_file(arena, json_array_get(array, i), file, err))
            return fail_within(err, "file %zu", i + 1);
        if (table_intern(arena, &names, file->name, strlen(file->name)) <= i)
            return fail(err, ERR_INPUT, "two files would be called \"%.300s\"", file->name);
        if (!take_role(file, files, err))
            return false;
        profile_count += file->role == ARCHIVE_PROFILE;
    }
    return files->binary || (files->count > 0 && profile_count == files->count) ||
           fail(err, ERR_INPUT, "no file has the role \"binary\"");
}
