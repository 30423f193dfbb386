#include "collector/store/objects.h"

#include "collector/base/bucket.h"
#include "collector/base/log.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

/* A key is the folder and then, in hexadecimal, the time, a random number and the contents' hash.
 */
#define TIME_DIGITS 14
#define RANDOM_BYTES 8
#define HASH_BYTES 16
#define NAME_DIGITS (TIME_DIGITS + 2 * RANDOM_BYTES + 2 * HASH_BYTES)

#define BATCH "16" /* pieces of each table in a transaction */

static const char *hash_of(struct arena *arena, struct bytes contents)
{
    uint8_t hash[HASH_BYTES];
    crypto_generichash(hash, sizeof hash, contents.data, contents.size, NULL, 0);
    return text_hex(arena, hash, sizeof hash);
}

static const char *new_key(struct arena *arena, const char *folder, int64_t time_us,
                           struct bytes contents)
{
    uint8_t random[RANDOM_BYTES];
    randombytes_buf(random, sizeof random);
    return arena_printf(arena, "%s%0*" PRIx64 "%s%s", folder, TIME_DIGITS, (uint64_t)time_us,
                        text_hex(arena, random, sizeof random), hash_of(arena, contents));
}

bool store_is_object_key(const char *folder, const char *key)
{
    return text_starts_with(key, folder) && strlen(key) == strlen(folder) + NAME_DIGITS &&
           strspn(key + strlen(folder), "0123456789abcdef") == NAME_DIGITS;
}

static bool fetch(const char *key, struct buffer *contents, struct error *err)
{
    struct arena scratch = { 0 };
    bool ok = bucket_get(key, contents, err) &&
              (text_ends_with(key, hash_of(&scratch, buffer_bytes(contents))) ||
               fail(err, ERR_SYSTEM, "the object %s is damaged", key));
    arena_free(&scratch);
    if (!ok && err->kind == ERR_NOT_FOUND)
        return fail(err, ERR_SYSTEM, "the object %s is not in %s", key, bucket_address());
    return ok;
}

bool store_piece_read(struct store *store, const char *sql, struct db_args args,
                      struct buffer *piece, struct error *err)
{
    struct bytes columns[2];
    buffer_truncate(piece, 0);
    if (!db_query_bytes(store->db, sql, args, columns, err))
        return false;
    struct bytes data = columns[0], key = columns[1];
    if (data.size > 0)
        buffer_append(piece, data.data, data.size);
    if (key.size == 0 || fetch((const char *)key.data, piece, err))
        return true;
    store->missed_object = true;
    return false;
}

/* An address other than the last may be another way to the same store, a full copy of it, or a
 * mistake. The newest object tells which. */
static bool check_address(struct store *store, bool *is_new, struct error *err)
{
    static const char sql[] =
        "SELECT address, (SELECT max(object) FROM used_objects) FROM object_store";
    struct rows rows;
    if (!db_query(store->db, sql, DB_NO_ARGS, &rows, err))
        return false;
    const char *last = row_text(rows, 0, 0), *newest = row_text(rows, 0, 1);
    *is_new = !text_equal(last, bucket_address());
    if (!*is_new || !newest)
        return true;
    if (!bucket_address())
        return fail(err, ERR_USAGE,
                    "this database keeps raw runs or builds in an object store; add --objects %s",
                    last);

    struct buffer contents = { 0 };
    bool ok = fetch(newest, &contents, err);
    buffer_free(&contents);
    return ok || fail_within(err,
                             "this database's objects are in %s, and another --objects must "
                             "hold a full copy",
                             last);
}

bool store_objects_confirm(struct store *store, struct error *err)
{
    static const char sql[] = "UPDATE object_store SET address = $1";
    bool is_new = false;
    return check_address(store, &is_new, err) &&
           (!is_new || db_query(store->db, sql, DB_ARGS(db_text(bucket_address())), NULL, err));
}

bool store_objects_check(struct store *store, struct error *err)
{
    struct rows rows;
    struct words keys;
    bool is_new = false, more = false;
    if (!bucket_address())
        return check_address(store, &is_new, err);
    if (!db_query(store->db, "SELECT folder FROM object_store", DB_NO_ARGS, &rows, err))
        return false;

    const char *folder = row_text(rows, 0, 0);
    if (bucket_list(store->arena, folder, NULL, &keys, &more, err) &&
        check_address(store, &is_new, err))
        log_line("raw runs and builds go to %s/%s", bucket_address(), folder);
    else if (err->kind == ERR_UNAVAILABLE)
        log_line("error: %s; uploads wait in the database meanwhile", err->message);
    else
        return false;
    return true;
}

/* Statements on a table of pieces. $1 to $4 are a row's key; a shorter one is padded with a 0. */
struct piece_table {
    const char *waiting, *read, *replace;
};

#define PIECE_TABLE(table, key, order)                                                             \
    {                                                                                              \
        "SELECT " key ", (extract(epoch FROM clock_timestamp()) * 1e6)::bigint FROM " table        \
        " WHERE object IS NULL ORDER BY " order " LIMIT " BATCH,                                   \
            "SELECT data FROM " table " WHERE (" key ") = ($1, $2, $3, $4)",                       \
            "UPDATE " table " SET data = NULL, object = $5, object_bytes = $6"                     \
            " WHERE (" key ") = ($1, $2, $3, $4)",                                                 \
    }

static const struct piece_table tables[] = {
    PIECE_TABLE("run_pieces", "project_id, submission_id, number, piece", "submission_id"),
    PIECE_TABLE("archive_pieces", "project_id, sha256, 0, piece", "sha256"),
};

struct move {
    const struct piece_table *table;
    struct db_arg args[6];
};

struct batch {
    struct store *store;
    const char *folder;
    struct move *moves;
    size_t count;
};

static bool write_objects(struct batch *batch, const struct piece_table *table, struct error *err)
{
    struct store *store = batch->store;
    struct rows rows;
    if (!db_query(store->db, table->waiting, DB_NO_ARGS, &rows, err))
        return false;
    for (size_t row = 0; row < rows.count; row++) {
        struct move move = { .table = table };
        struct bytes data;
        for (int column = 0; column < 4; column++)
            move.args[column] = db_text(row_text(rows, row, column));
        if (!db_query_bytes(store->db, table->read, (struct db_args){ move.args, 4 }, &data, err))
            return false;
        if (data.size == 0) /* it was deleted meanwhile */
            continue;

        const char *key = new_key(store->arena, batch->folder, row_i64(rows, row, 4), data);
        if (!bucket_put(key, data, err))
            return false;
        move.args[4] = db_text(key);
        move.args[5] = db_i64((int64_t)data.size);
        *arena_push(store->arena, batch->moves, batch->count) = move;
    }
    return true;
}

/* Rows change only after the last request, so that no withdrawal waits for the store. The claim is
 * tried every second; with EXISTS in place of min(), it could read the whole of a table. */
static bool move_batch(struct db *db, void *context, struct error *err)
{
    static const char claim[] =
        "SELECT folder FROM object_store"
        " WHERE (SELECT min(submission_id) FROM run_pieces WHERE object IS NULL) IS NOT NULL"
        " OR (SELECT min(sha256) FROM archive_pieces WHERE object IS NULL) IS NOT NULL"
        " FOR UPDATE SKIP LOCKED";
    struct batch *batch = context;
    struct rows rows;
    *batch = (struct batch){ .store = batch->store };
    if (!db_query(db, claim, DB_NO_ARGS, &rows, err))
        return false;
    if (rows.count == 0)
        return true;

    batch->folder = row_text(rows, 0, 0);
    bool ok = store_objects_confirm(batch->store, err);
    for (size_t i = 0; ok && i < COUNT(tables); i++)
        ok = write_objects(batch, &tables[i], err);
    for (size_t i = 0; ok && i < batch->count; i++) {
        const struct move *move = &batch->moves[i];
        ok = db_query(db, move->table->replace, (struct db_args){ move->args, COUNT(move->args) },
                      NULL, err);
    }
    return ok;
}

bool store_move_next(struct store *store, bool *worked, struct error *err)
{
    struct batch batch = { .store = store };
    bool ok = db_transaction(store->db, move_batch, &batch, err);
    *worked = batch.count > 0;
    return ok;
}
