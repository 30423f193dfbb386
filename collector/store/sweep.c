#include "collector/store/sweep.h"

#include "collector/base/bucket.h"
#include "collector/base/log.h"
#include "collector/store/objects.h"
#include "core/base/text.h"

#include <sodium.h>

#define KEEP_UNUSED "7 days"
#define MAX_DELETIONS 100 /* in a transaction */
#define MARKER_BYTES 16

struct sweep {
    struct store *store;
    bool claimed;
    const char *folder, *marker_key;
    const char *marker, *swept_to;
    bool is_late; /* nobody swept for a day, so another copy may have gone unnoticed */
    bool has_more_to_delete;
};

static bool check_marker(struct sweep *sweep, struct error *err)
{
    struct buffer found = { 0 };
    bool ok = bucket_get(sweep->marker_key, &found, err) || err->kind == ERR_NOT_FOUND;
    bool is_ours = text_equal(buffer_text(&found), sweep->marker);
    buffer_free(&found);
    if (!ok || (is_ours && !sweep->is_late))
        return ok;
    if (!is_ours && sweep->marker)
        log_line("a copy of this database may be using %s/%s, so no object is deleted "
                 "for " KEEP_UNUSED,
                 bucket_address(), sweep->folder);
    return db_query(sweep->store->db, "DELETE FROM unused_objects", DB_NO_ARGS, NULL, err);
}

/* No move is under way, and none takes up an old key: what is unused now stays so. */
static bool note_unused(struct sweep *sweep, struct error *err)
{
    static const char sql[] =
        "INSERT INTO unused_objects (object) SELECT key FROM unnest(string_to_array($1, ' ')) AS "
        "key"
        " WHERE NOT EXISTS (SELECT FROM used_objects WHERE object = key OFFSET 0)"
        " ON CONFLICT DO NOTHING RETURNING 1";
    struct store *store = sweep->store;
    struct words keys, objects = { 0 };
    struct rows rows;
    bool more = false;
    if (!bucket_list(store->arena, sweep->folder, sweep->swept_to, &keys, &more, err))
        return false;
    sweep->swept_to = more && keys.count > 0 ? keys.items[keys.count - 1] : NULL;

    for (size_t i = 0; i < keys.count; i++)
        if (store_is_object_key(sweep->folder, keys.items[i]))
            words_add(store->arena, &objects, keys.items[i]);
    if (!db_query(store->db, sql, DB_ARGS(db_text(text_join(store->arena, objects, " "))), &rows,
                  err))
        return false;
    if (rows.count > 0)
        log_line("found %zu unused object%s, to be deleted in " KEEP_UNUSED, rows.count,
                 text_plural(rows.count));
    return true;
}

static bool delete_old(struct sweep *sweep, struct error *err)
{
    static const char sql[] =
        "DELETE FROM unused_objects WHERE object IN (SELECT object FROM unused_objects"
        " WHERE since < now() - interval '" KEEP_UNUSED "' LIMIT $1) RETURNING object";
    struct rows rows;
    if (!db_query(sweep->store->db, sql, DB_ARGS(db_i64(MAX_DELETIONS)), &rows, err))
        return false;
    for (size_t row = 0; row < rows.count; row++)
        if (!bucket_delete(row_text(rows, row, 0), err))
            return false;
    if (rows.count > 0)
        log_line("deleted %zu unused object%s", rows.count, text_plural(rows.count));
    sweep->has_more_to_delete = rows.count == MAX_DELETIONS;
    return true;
}

/* The marker comes last, so that a sweep which fails leaves the old one in both places. The rest
 * varies, or two copies could always sweep at one moment and overwrite each other's marker unseen.
 */
static bool finish(const struct sweep *sweep, struct error *err)
{
    static const char sql[] = "UPDATE object_store SET marker = $1, swept_to = $2,"
                              " sweep_at = now() + $3::interval * (0.5 + random())";
    uint8_t random[MARKER_BYTES];
    randombytes_buf(random, sizeof random);
    const char *marker = text_hex(sweep->store->arena, random, sizeof random);
    const char *rest = sweep->has_more_to_delete ? "0" : sweep->swept_to ? "5 seconds" : "1 hour";
    return db_query(sweep->store->db, sql,
                    DB_ARGS(db_text(marker), db_text(sweep->swept_to), db_text(rest)), NULL, err) &&
           bucket_put(sweep->marker_key, text_bytes(marker), err);
}

/* It waits for the lock, which a long series of moves would otherwise never leave free. */
static bool claim_and_sweep(struct db *db, void *context, struct error *err)
{
    static const char claim[] =
        "SELECT folder, marker, swept_to, sweep_at < now() - interval '1 day'"
        " FROM object_store WHERE sweep_at <= now() FOR UPDATE";
    struct sweep *sweep = context;
    struct rows rows;
    if (!db_query(db, claim, DB_NO_ARGS, &rows, err))
        return false;
    sweep->claimed = rows.count > 0;
    if (!sweep->claimed)
        return true;

    sweep->folder = row_text(rows, 0, 0);
    sweep->marker_key = arena_printf(sweep->store->arena, "%smarker", sweep->folder);
    sweep->marker = row_text(rows, 0, 1);
    sweep->swept_to = row_text(rows, 0, 2);
    sweep->is_late = row_bool(rows, 0, 3);
    return store_objects_confirm(sweep->store, err) && check_marker(sweep, err) &&
           note_unused(sweep, err) && delete_old(sweep, err) && finish(sweep, err);
}

bool store_sweep_next(struct store *store, bool *worked, struct error *err)
{
    struct sweep sweep = { .store = store };
    bool ok = db_transaction(store->db, claim_and_sweep, &sweep, err);
    *worked = sweep.claimed;
    return ok;
}
