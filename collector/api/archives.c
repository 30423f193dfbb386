#include "collector/api/api.h"

#include "collector/store/archive_files.h"
#include "collector/store/archives.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/binary/archive.h"

#include <sodium.h>
#include <string.h>

#define MAX_BUILD_BYTES ((size_t)256 << 10)

struct filing {
    struct store *store;
    struct archive_record record;
    struct archive_files files;
    json_t *build;
    int64_t id;
    bool created;
};

static void add_key(struct filing *filing, const struct archive_file *file, const char *first,
                    const char *id, const char *last)
{
    struct arena *arena = filing->store->arena;
    const char *key = text_lowercase(arena, arena_printf(arena, "%s/%s/%s", first, id, last));
    *arena_push(arena, filing->record.keys, filing->record.key_count) =
        (struct symbol_key){ key, file->sha256 };
}

static void add_debuginfod_keys(struct filing *filing, const struct binary *binary)
{
    const struct archive_files *files = &filing->files;
    const char *id = binary->build.build_id;
    add_key(filing, files->binary, "buildid", id, "executable");
    if (files->symbols)
        add_key(filing, files->symbols, "buildid", id, "debuginfo");
    else if (binary->has_debug_info || binary->has_symbol_table)
        add_key(filing, files->binary, "buildid", id, "debuginfo");
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A debugger asks for a PDB by the name in the binary, whatever the file was called since. */
static void add_microsoft_keys(struct filing *filing, const struct binary *binary, bool has_pdb)
{
    const struct archive_files *files = &filing->files;
    const char *name = last_part(files->binary->name);
    add_key(filing, files->binary, name, binary->image_id, name);
    if (!has_pdb)
        return;
    bool is_named = binary->pdb_name && strlen(binary->pdb_name) <= ARCHIVE_MAX_NAME_BYTES;
    name = is_named ? binary->pdb_name : last_part(files->symbols->name);
    add_key(filing, files->symbols, name, binary->build.build_id, name);
}

/* Identity comes from the stored bytes, never from what the request says about them. */
static bool identify_files(struct filing *filing, struct error *err)
{
    const struct archive_files *files = &filing->files;
    struct stored_file program;
    struct stored_file symbols = { 0 };
    if (!store_file_find(filing->store, files->binary->sha256, &program, err) ||
        !binary_check_program(&program.binary, err))
        return fail_within(err, "%s", files->binary->name);
    if (files->symbols && (!store_file_find(filing->store, files->symbols->sha256, &symbols, err) ||
                           !binary_check_symbols(&program.binary, &symbols.binary, err)))
        return fail_within(err, "%s", files->symbols->name);

    struct archive_record *record = &filing->record;
    record->sha256 = program.sha256;
    record->build_id = program.binary.build.build_id;
    json_object_set_new(filing->build, "sha256", json_text(record->sha256));
    json_object_set_new(filing->build, "build_id", json_text(record->build_id));

    record->keys = NULL;
    record->key_count = 0;
    if (program.binary.format == BINARY_PE)
        add_microsoft_keys(filing, &program.binary, symbols.binary.format == BINARY_PDB);
    else if (record->build_id)
        add_debuginfod_keys(filing, &program.binary);
    return true;
}

/* The collector cannot check this hash, which leaves out parts of the files. Whoever fetches the
 * profile does. */
static bool identify_profile(struct filing *filing, struct error *err)
{
    filing->record.is_profile = true;
    filing->record.sha256 = json_get_text(filing->build, "profile_sha256");
    return archive_check_hash(filing->record.sha256, err) ||
           fail_within(err, "a profile without a binary needs \"profile_sha256\" in \"build\"");
}

static bool check_all_arrived(struct filing *filing, struct error *err)
{
    json_t *hashes = json_array();
    json_t *missing = NULL;
    for (size_t i = 0; i < filing->files.count; i++)
        json_array_append_new(hashes, json_text(filing->files.items[i].sha256));
    bool ok = store_files_missing(filing->store, hashes, &missing, err);
    if (ok && json_array_size(missing))
        ok = fail(err, ERR_CONFLICT, "file %s has not been uploaded",
                  json_string_value(json_array_get(missing, 0)));
    json_decref(hashes);
    json_decref(missing);
    return ok;
}

static bool file_archive(struct db *db, void *context, struct error *err)
{
    (void)db;
    struct filing *filing = context;
    return store_archives_lock(filing->store, err) && check_all_arrived(filing, err) &&
           (filing->files.binary ? identify_files(filing, err) : identify_profile(filing, err)) &&
           store_archive_insert(filing->store, &filing->record, &filing->id, &filing->created, err);
}

bool archives_create(struct request *request, struct error *err)
{
    struct filing filing = { &request->store, .record.variant = DEFAULT_NAME };
    struct archive_record *record = &filing.record;
    json_t *files = NULL;
    const struct field fields[] = {
        { "commit", .text = &record->revision, .required = true },
        { "variant", .text = &record->variant },
        { "build", .object = &filing.build, .required = true },
        { "files", .array = &files, .required = true },
    };
    if (!request_json(request, request->body, fields, COUNT(fields), err) ||
        !label_check("commit", record->revision, err) ||
        !label_check("variant", record->variant, err) ||
        !archive_files_from_json(&request->arena, files, &filing.files, err))
        return false;
    if (json_dumpb(filing.build, NULL, 0, JSON_COMPACT) > MAX_BUILD_BYTES)
        return fail(err, ERR_LIMIT, "\"build\" has more than %zu bytes", MAX_BUILD_BYTES);

    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, request->body.data, request->body.size);
    record->digest = (struct bytes){ digest, sizeof digest };
    record->build = filing.build;
    record->files = files;

    json_t *shown = NULL;
    return db_transaction(request->store.db, file_archive, &filing, err) &&
           store_archive_get(&request->store, filing.id, &shown, err) &&
           reply_json(request, filing.created ? MHD_HTTP_CREATED : MHD_HTTP_OK, shown);
}

static bool list(struct request *request, const char *name, struct archive_filter filter,
                 struct error *err)
{
    const struct field fields[] = {
        { "commit", .text = &filter.revision },
        { "variant", .text = &filter.variant },
        { "identity", .text = &filter.identity },
    };
    json_t *rows = NULL;
    return request_page(request, fields, COUNT(fields), &filter.page, err) &&
           store_archives_list(&request->store, &filter, &rows, err) &&
           reply_page(request, name, rows, filter.page);
}

bool archives_list(struct request *request, struct error *err)
{
    return list(request, "archives", (struct archive_filter){ .profiles = false }, err);
}

bool archives_list_profiles(struct request *request, struct error *err)
{
    return list(request, "profiles", (struct archive_filter){ .profiles = true }, err);
}

bool archives_get(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return store_archive_get(&request->store, request->id, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, shown);
}

static bool remove_archive(struct db *db, void *context, struct error *err)
{
    (void)db;
    struct request *request = context;
    return store_archives_lock(&request->store, err) &&
           store_archive_delete(&request->store, request->id, err);
}

bool archives_delete(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    if (store_archive_get(&request->store, request->id, &shown, err) &&
        db_transaction(request->store.db, remove_archive, request, err))
        return reply_json(request, MHD_HTTP_OK, shown);
    json_decref(shown);
    return false;
}
