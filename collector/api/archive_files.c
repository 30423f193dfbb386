/* The bytes of archives, on their way in and out. */
#include "collector/api/api.h"

#include "collector/base/log.h"
#include "collector/store/archive_files.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/binary/archive.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

bool archive_files_missing(struct request *request, struct error *err)
{
    json_t *hashes = NULL;
    const struct field fields[] = {
        { "sha256", .array = &hashes, .max = ARCHIVE_MAX_FILES, .required = true },
    };
    if (!request_json(request, request->body, fields, COUNT(fields), err))
        return false;
    for (size_t i = 0; i < json_array_size(hashes); i++)
        if (!archive_check_hash(json_string_value(json_array_get(hashes, i)), err))
            return false;

    json_t *missing = NULL;
    return store_files_missing(&request->store, hashes, &missing, err) &&
           reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "missing", missing));
}

static const char *hash_body(struct request *request)
{
    struct bytes body = request->body;
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    for (size_t start = 0; start < body.size; start += ARCHIVE_PIECE_BYTES) {
        struct bytes piece = { body.data + start, MIN(ARCHIVE_PIECE_BYTES, body.size - start) };
        crypto_hash_sha256_update(&state, piece.data, piece.size);
        spool_let_go(piece);
    }
    uint8_t hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_final(&state, hash);
    return text_hex(&request->arena, hash, sizeof hash);
}

struct arrival {
    struct request *request;
    struct stored_file file;
    bool created;
};

static bool store_arrival(struct db *db, void *context, struct error *err)
{
    (void)db;
    struct arrival *arrival = context;
    return store_file_insert(&arrival->request->store, &arrival->file, arrival->request->body,
                             &arrival->created, err);
}

bool archive_files_put(struct request *request, struct error *err)
{
    if (!archive_check_hash(request->rest, err))
        return false;
    struct arrival arrival = { request, .file = { .sha256 = hash_body(request),
                                                  .bytes = request->body.size } };
    struct stored_file *file = &arrival.file;
    if (!text_equal(file->sha256, request->rest))
        return fail(err, ERR_INPUT,
                    "what arrived has the SHA-256 %s; did the file change while it was sent?",
                    file->sha256);

    struct error ignored;
    if (!binary_read(&request->arena, request->body, &file->binary, &ignored))
        file->binary = (struct binary){ .format = BINARY_OTHER };

    return store_project_ensure(&request->store, err) &&
           db_transaction(request->store.db, store_arrival, &arrival, err) &&
           reply_json(
               request, arrival.created ? MHD_HTTP_CREATED : MHD_HTTP_OK,
               json_pack("{s:s, s:o}", "sha256", file->sha256, "bytes", json_count(file->bytes)));
}

/* It outlives its request, and holds a database connection only while it reads one piece, so a slow
 * debugger keeps nobody waiting. */
struct download {
    struct pool *pool;
    int64_t project;
    char sha256[2 * crypto_hash_sha256_BYTES + 1];
    size_t bytes;
    size_t start, end; /* of the piece, within the file */
    uint8_t piece[ARCHIVE_PIECE_BYTES];
};

static bool read_piece(struct store *store, struct download *download, size_t index,
                       struct error *err)
{
    download->start = index * ARCHIVE_PIECE_BYTES;
    download->end = MIN(download->start + ARCHIVE_PIECE_BYTES, download->bytes);
    return store_file_piece(store, download->sha256, index, download->piece,
                            download->end - download->start, err);
}

static bool load_piece(struct download *download, size_t index, struct error *err)
{
    struct store store = { .db = pool_take(download->pool, err), .project.id = download->project };
    if (!store.db)
        return false;
    bool ok = read_piece(&store, download, index, err);
    pool_give_back(download->pool, store.db);
    return ok;
}

static ssize_t send_more(void *context, uint64_t position, char *out, size_t room)
{
    struct download *download = context;
    struct error err;
    if (position >= download->end && !load_piece(download, position / ARCHIVE_PIECE_BYTES, &err)) {
        log_line("error: %s", err.message);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    size_t size = MIN(room, download->end - position);
    memcpy(out, download->piece + (position - download->start), size);
    return (ssize_t)size;
}

/* The first piece is read before the reply begins, so that a store which is down gives a status. */
static bool reply_file(struct request *request, const struct stored_file *file, struct error *err)
{
    struct download *download = memory_resize(NULL, sizeof *download);
    download->pool = request->readers;
    download->project = request->store.project.id;
    memcpy(download->sha256, file->sha256, sizeof download->sha256);
    download->bytes = file->bytes;
    if (!read_piece(&request->store, download, 0, err)) {
        free(download);
        return false;
    }
    return reply_stream(request, "application/octet-stream", file->bytes, send_more, download);
}

bool archive_files_get(struct request *request, struct error *err)
{
    struct stored_file file;
    return archive_check_hash(request->rest, err) &&
           store_file_find_archived(&request->store, request->rest, &file, err) &&
           reply_file(request, &file, err);
}

bool archive_files_for_debugger(struct request *request, struct error *err)
{
    struct arena *arena = &request->arena;
    const char *key = text_clean(arena, request->rest, strlen(request->rest));
    struct stored_file file;
    return store_file_find_by_key(&request->store, text_lowercase(arena, key), &file, err) &&
           reply_file(request, &file, err);
}
