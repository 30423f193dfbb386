#include "runner/client/archive.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/console/console.h"
#include "runner/identify/digest.h"
#include "runner/identify/profile.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>

/* The collector takes only a few large files at a time, and says nothing while it stores one. */
#define BUSY_SECONDS 900
#define SILENCE_SECONDS 360
#define SLOWEST_BYTES_PER_SECOND ((size_t)1 << 20)
#define MAX_IDENTITY_DIGITS 128

bool archive_check_size(const char *path, struct error *err)
{
    return file_size(path) <= ARCHIVE_MAX_FILE_BYTES ||
           fail(err, ERR_LIMIT, "%s is larger than the limit of 4 GiB a file", path);
}

bool archive_add(struct arena *arena, struct archive_request *request, enum archive_role role,
                 const char *path, const char *name, const char *sha256, struct error *err)
{
    struct digest digest;
    if (!sha256) {
        if (!archive_check_size(path, err) || !digest_file(path, NULL, &digest, err))
            return false;
        sha256 = digest_text(arena, &digest);
    }
    *arena_push(arena, request->sources, request->source_count) =
        (struct archive_source){ path, .file = { role, name, sha256, file_size(path) } };
    return true;
}

bool archive_add_profile(struct arena *arena, struct archive_request *request, const char *profile,
                         struct error *err)
{
    struct words paths;
    if (!profile_files(arena, profile, &paths, err))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = profile_file_name(profile, paths.items[i]);
        if (!archive_add(arena, request, ARCHIVE_PROFILE, paths.items[i],
                         file_join(arena, ARCHIVE_PROFILE_FOLDER, name), NULL, err))
            return false;
    }
    return true;
}

/* Releases the document. */
static json_t *post(const struct collector *collector, const char *route, json_t *document,
                    const char *expected, struct error *err)
{
    struct buffer text = { 0 };
    json_write(&text, document, false);
    json_decref(document);
    struct bytes body = buffer_bytes(&text);
    struct http_request request = {
        .method = "POST",
        .body = &body,
        .body_count = 1,
        .silence_seconds = SILENCE_SECONDS,
    };
    json_t *reply = collector_call(collector, route, request, expected, err);
    buffer_free(&text);
    return reply;
}

static bool transfer(const struct collector *collector, const struct archive_file *file,
                     struct http_request request, struct error *err)
{
    const char *route = arena_printf(collector->arena, "archives/files/%s", file->sha256);
    console_progress("%s (%zu bytes)", text_printable(collector->arena, file->name), file->bytes);
    request.repeatable = true;
    json_t *reply = collector_call(collector, route, request, NULL, err);
    bool ok = reply || fail_within(err, "%s", file->name);
    json_decref(reply);
    return ok;
}

static bool upload(const struct collector *collector, struct archive_source *source,
                   struct error *err)
{
    size_t size = source->file.bytes;
    struct http_request request = {
        .method = "PUT",
        .body_file = { file_open(source->path, err), size },
        .silence_seconds = SILENCE_SECONDS + (long)(size / SLOWEST_BYTES_PER_SECOND),
        .busy_seconds = BUSY_SECONDS,
    };
    if (!request.body_file.file)
        return false;
    source->sent = transfer(collector, &source->file, request, err);
    fclose(request.body_file.file);
    return source->sent;
}

static bool upload_missing(const struct collector *collector, const struct archive_request *request,
                           struct error *err)
{
    json_t *hashes = json_array();
    for (size_t i = 0; i < request->source_count; i++)
        json_array_append_new(hashes, json_text(request->sources[i].file.sha256));
    json_t *reply =
        post(collector, "archives/missing", json_pack("{s:o}", "sha256", hashes), "missing", err);
    if (!reply)
        return false;

    const json_t *missing = json_object_get(reply, "missing");
    json_t *wanted = json_object();
    for (size_t i = 0; i < json_array_size(missing); i++)
        json_object_set_new(wanted, json_string_value(json_array_get(missing, i)), json_true());
    json_decref(reply);

    bool ok = true;
    for (size_t i = 0; ok && i < request->source_count; i++)
        if (json_object_del(wanted, request->sources[i].file.sha256) == 0)
            ok = upload(collector, &request->sources[i], err);
    json_decref(wanted);
    return ok;
}

json_t *archive_send(const struct collector *collector, const struct archive_request *request,
                     struct error *err)
{
    json_t *files = json_array();
    for (size_t i = 0; i < request->source_count; i++)
        json_array_append_new(files, archive_file_to_json(&request->sources[i].file));

    /* Whatever the collector would refuse in the end is refused before gigabytes are sent. */
    struct archive_files checked;
    if (!label_check("commit", request->commit, err) ||
        !label_check("variant", request->variant, err) ||
        !archive_files_from_json(collector->arena, files, &checked, err) ||
        !upload_missing(collector, request, err)) {
        json_decref(files);
        return NULL;
    }
    json_t *document = json_pack("{s:s, s:s?, s:O, s:o}", "commit", request->commit, "variant",
                                 request->variant, "build", request->build, "files", files);
    return post(collector, "archives", document, "id", err);
}

json_t *archive_find(const struct collector *collector, const char *identity, struct error *err)
{
    size_t digits = strspn(identity, "0123456789abcdefABCDEF");
    if (digits == 0 || digits > MAX_IDENTITY_DIGITS || identity[digits]) {
        fail(err, ERR_USAGE, "\"%.200s\" is neither a SHA-256 nor a build id", identity);
        return NULL;
    }

    const struct http_request get = { .method = "GET" };
    const char *route = arena_printf(collector->arena, "archives?limit=1&identity=%s", identity);
    json_t *list = collector_call(collector, route, get, "archives", err);
    if (!list)
        return NULL;
    const char *id = json_get_text(json_array_get(json_object_get(list, "archives"), 0), "id");
    route = id ? arena_printf(collector->arena, "archives/%s", id) : NULL;
    json_decref(list);
    if (route)
        return collector_call(collector, route, get, "files", err);
    fail(err, ERR_NOT_FOUND, "project \"%s\" has no binary whose whole SHA-256 or build id is %s",
         collector->project, identity);
    return NULL;
}

static bool download(const struct collector *collector, const struct archive_file *file,
                     const char *folder, struct error *err)
{
    struct arena *arena = collector->arena;
    const char *path = file_join(arena, folder, file->name);
    if (!folder_make(file_folder(arena, path), err))
        return false;
    FILE *stream = file_open_new(path, file->role == ARCHIVE_BINARY, err);
    if (!stream)
        return false;

    struct http_request request = { .method = "GET", .reply_file = { stream, file->bytes } };
    bool ok = transfer(collector, file, request, err);
    if (fclose(stream) != 0 && ok)
        return fail(err, ERR_SYSTEM, "cannot write %s: %s", path, strerror(errno));

    struct digest digest;
    if (!ok || !digest_file(path, NULL, &digest, err))
        return false;
    return text_equal(digest_text(arena, &digest), file->sha256) ||
           fail(err, ERR_SYSTEM, "%s arrived damaged: its SHA-256 is wrong", file->name);
}

static bool fill(const struct collector *collector, const json_t *archive, const char *folder,
                 struct error *err)
{
    struct archive_files files;
    if (!archive_files_from_json(collector->arena, json_object_get(archive, "files"), &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (!download(collector, &files.items[i], folder, err))
            return false;

    struct buffer manifest = { 0 };
    json_write(&manifest, archive, true);
    buffer_putc(&manifest, '\n');
    bool ok = file_create(file_join(collector->arena, folder, ARCHIVE_MANIFEST),
                          buffer_bytes(&manifest), err);
    buffer_free(&manifest);
    return ok;
}

bool archive_fetch(const struct collector *collector, const json_t *archive, const char *folder,
                   struct error *err)
{
    if (file_kind(folder) != FILE_MISSING)
        return fail(err, ERR_CONFLICT, "%s exists already; name a new folder with --out", folder);

    size_t size = strlen(folder);
    while (size > 0 && folder[size - 1] == '/')
        size--;
    const char *partial = arena_printf(collector->arena, "%.*s.partial-%08x", (int)size, folder,
                                       randombytes_random());
    if (!folder_make(partial, err))
        return false;
    if (fill(collector, archive, partial, err) && file_move(partial, folder, err))
        return true;
    folder_remove(partial);
    return false;
}

FILE *archive_open_debug_file(const char *build_id)
{
    struct arena arena = { 0 };
    struct error ignored;
    struct collector collector;
    bool is_named = environment_get("FRAMEGATE_URL") &&
                    collector_from_environment(&arena, &collector, &ignored);
    FILE *file = is_named ? file_open_temporary(&ignored) : NULL;
    if (file) {
        const struct http_header token = {
            "Authorization",
            collector.token ? arena_printf(&arena, "Bearer %s", collector.token) : NULL,
        };
        const struct http_request request = {
            "GET",
            arena_printf(&arena, "%s/symbols/%s/buildid/%s/debuginfo", collector.url,
                         collector.project, build_id),
            &token,
            1,
            .reply_file = { file, UINT64_MAX },
            .is_brief = true,
        };
        struct http_reply reply;
        if (!http_send(&arena, &request, &reply, &ignored) || reply.status != 200 || fflush(file)) {
            fclose(file);
            file = NULL;
        }
    }
    arena_free(&arena);
    return file;
}
