#include "collector/store/scans.h"

#include "core/base/table.h"

bool store_scan_request(struct store *store, int64_t track, struct ids submissions,
                        struct error *err)
{
    static const char sql[] = "INSERT INTO unscanned SELECT $1, $2, unnest($3::bigint[])"
                              " ON CONFLICT (project_id, track_id, submission_id)"
                              " DO UPDATE SET due_at = excluded.due_at";
    return submissions.count == 0 ||
           db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(track),
                            db_ids(store->arena, submissions.items, submissions.count)),
                    NULL, err);
}

bool store_scans_restart(struct store *store, int64_t track, struct error *err)
{
    /* The first waits for scans that are under way, and holds off those that would follow. */
    static const char *const sql[] = {
        ("SELECT FROM tracks"
         " WHERE project_id = $1 AND ($2::bigint IS NULL OR id = $2) FOR NO KEY UPDATE"),
        ("UPDATE findings SET withdrawn = true"
         " WHERE project_id = $1 AND ($2::bigint IS NULL OR track_id = $2)"),
        ("INSERT INTO unscanned SELECT project_id, track_id, id FROM submissions"
         " WHERE project_id = $1 AND ($2::bigint IS NULL OR track_id = $2) AND kind = 'history'"
         " ON CONFLICT DO NOTHING"),
    };
    for (size_t i = 0; i < COUNT(sql); i++)
        if (!db_query(store->db, sql[i], DB_ARGS(db_i64(store->project.id), db_id(track)), NULL,
                      err))
            return false;
    return true;
}

bool store_scans_pending(struct store *store, json_t **shown, struct error *err)
{
    static const char sql[] = "SELECT to_json(track_id::text) FROM unscanned WHERE project_id = $1"
                              " GROUP BY track_id ORDER BY track_id";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}

/* Two statements, since a join or a subquery gets a quadratic plan whenever statistics are stale.
 */
static bool load_queue(struct store *store, struct scan *scan, struct error *err)
{
    static const char queued[] =
        "SELECT submission_id FROM unscanned WHERE project_id = $1 AND track_id = $2";
    static const char placed[] =
        "SELECT submission_id, place FROM points"
        " WHERE project_id = $1 AND track_id = $2 AND branch = '' AND submission_id = ANY ($3)";
    struct arena *arena = store->arena;
    struct rows rows;
    if (!store_query_ids(store, queued, scan->track, &scan->queued, err) ||
        !db_query(store->db, placed,
                  DB_ARGS(db_i64(store->project.id), db_i64(scan->track),
                          db_ids(arena, scan->queued.items, scan->queued.count)),
                  &rows, err))
        return false;

    struct table numbers = { 0 };
    for (size_t i = 0; i < scan->queued.count; i++) {
        table_intern(arena, &numbers, &scan->queued.items[i], sizeof(int64_t));
        *arena_push(arena, scan->places.items, scan->places.count) = -1;
    }
    for (size_t row = 0, number = 0; row < rows.count; row++)
        if (table_find(&numbers, &(int64_t){ row_i64(rows, row, 0) }, sizeof(int64_t), &number))
            scan->places.items[number] = row_i64(rows, row, 1);
    return true;
}

bool store_scan_claim(struct store *store, struct scan *scan, struct error *err)
{
    /* NO KEY leaves uploads free to refer to the track. */
    static const char claim[] =
        "SELECT t.id, slug FROM unscanned u"
        " JOIN tracks t ON t.project_id = u.project_id AND t.id = u.track_id"
        " JOIN projects p ON p.id = u.project_id"
        " WHERE due_at <= now() ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE OF t SKIP LOCKED";
    struct rows rows;
    *scan = (struct scan){ 0 };
    if (!db_query(store->db, claim, DB_NO_ARGS, &rows, err))
        return false;
    if (rows.count == 0)
        return true;

    store->project.slug = row_text(rows, 0, 1);
    scan->track = row_i64(rows, 0, 0);
    return store_project_find(store, err) && load_queue(store, scan, err);
}

bool store_scan_finish(struct store *store, int64_t track, struct ids done, struct error *err)
{
    static const char sql[] =
        "DELETE FROM unscanned"
        " WHERE project_id = $1 AND track_id = $2 AND submission_id = ANY ($3)";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(track),
                            db_ids(store->arena, done.items, done.count)),
                    NULL, err);
}

bool store_scan_postpone(struct store *store, int64_t track, struct error *err)
{
    static const char sql[] = "UPDATE unscanned SET due_at = now() + interval '1 minute'"
                              " WHERE project_id = $1 AND track_id = $2";
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(track)), NULL, err);
}
