#include "collector/store/scans.h"

#include <endian.h>
#include <string.h>

#define MAX_SURROUNDING_COMMITS 20000

/* The range is for the index. "+ 0" keeps the list a filter: as a key it costs a search a row. */
#define READINGS(table, column)                                                                    \
    "SELECT series_id, submission_id, " column "::float8 AS value FROM " table                     \
    " WHERE project_id = $1 AND track_id = $2 AND history AND series_id = ANY ($3)"                \
    " AND submission_id BETWEEN $4 AND $5 AND submission_id + 0 = ANY ($6::bigint[])"
#define BLOCK_READINGS READINGS("block_summaries", "self_ms")
#define COUNTER_READINGS READINGS("counter_summaries", "mean")

bool store_scan_request(struct store *store, int64_t track, int64_t submission, struct error *err)
{
    static const char sql[] =
        "INSERT INTO unscanned (project_id, track_id, submission_id) VALUES ($1, $2, $3)";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(track), db_i64(submission)), NULL,
                    err);
}

bool store_scans_restart(struct store *store, int64_t track, struct error *err)
{
    /* The first waits for scans that are under way, and holds off those that would follow. */
    static const char *const sql[] = {
        ("UPDATE tracks SET scanned_tail = '{}'"
         " WHERE project_id = $1 AND ($2::bigint IS NULL OR id = $2)"),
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

static bool query_ids(struct store *store, const char *sql, int64_t key, struct ids *ids,
                      struct error *err)
{
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(key)), &rows, err))
        return false;
    *ids = (struct ids){ arena_array(store->arena, int64_t, rows.count), rows.count };
    for (size_t row = 0; row < rows.count; row++)
        ids->items[row] = row_i64(rows, row, 0);
    return true;
}

/* One statement, so that a scan which ends meanwhile cannot hide a submission from both lists. */
bool store_scan_state(struct store *store, int64_t track, size_t most, struct scan *scan,
                      struct error *err)
{
    static const char sql[] =
        "SELECT unnest(scanned_tail[cardinality(scanned_tail) - $3 + 1:]), false, scanned_commits"
        "  FROM tracks WHERE project_id = $1 AND id = $2"
        " UNION ALL (SELECT submission_id, true, 0 FROM unscanned"
        "  WHERE project_id = $1 AND track_id = $2 LIMIT $3)";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_i64(track),
                          db_i64((int64_t)MIN(most, INT32_MAX))),
                  &rows, err))
        return false;
    *scan = (struct scan){ .track = track };
    for (size_t row = 0; row < rows.count; row++) {
        struct ids *ids = row_bool(rows, row, 1) ? &scan->queued : &scan->tail;
        *arena_push(store->arena, ids->items, ids->count) = row_i64(rows, row, 0);
        scan->commits = MAX(scan->commits, (size_t)row_i64(rows, row, 2));
    }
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
    return store_project_find(store, err) &&
           store_scan_state(store, scan->track, SIZE_MAX, scan, err);
}

bool store_scan_finish(struct store *store, int64_t track, struct ids done, struct line tail,
                       size_t commits, struct error *err)
{
    static const char sql[] =
        "WITH done AS (DELETE FROM unscanned"
        "  WHERE project_id = $1 AND track_id = $2 AND submission_id = ANY ($3))"
        " UPDATE tracks SET scanned_tail = $4, scanned_commits = $5"
        " WHERE project_id = $1 AND id = $2";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(track),
                            db_ids(store->arena, done.items, done.count),
                            db_line_ids(store->arena, tail), db_i64((int64_t)commits)),
                    NULL, err);
}

bool store_scan_postpone(struct store *store, int64_t track, struct error *err)
{
    static const char sql[] = "UPDATE unscanned SET due_at = now() + interval '1 minute'"
                              " WHERE project_id = $1 AND track_id = $2";
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(track)), NULL, err);
}

bool store_scan_surroundings(struct store *store, const struct scan *scan,
                             struct measurements *measurements, struct ancestry *ancestry,
                             struct error *err)
{
    static const char measured[] = "SELECT " MEASUREMENT_COLUMNS " FROM submissions"
                                   " WHERE project_id = $1 AND id = ANY ($2) ORDER BY id DESC";
    /* Breadth first, and not past the start of the tail. OFFSET keeps each step a look-up. */
    static const char links[] =
        "WITH RECURSIVE reached (revision) AS ("
        "  SELECT revision FROM submissions WHERE project_id = $1 AND id = ANY ($2)"
        "  UNION SELECT parent FROM reached, LATERAL (SELECT parent FROM commit_parents"
        "   WHERE project_id = $1 AND revision = reached.revision OFFSET 0) AS link"
        "  WHERE revision <> (SELECT revision FROM submissions WHERE project_id = $1 AND id = $3))"
        " SELECT revision, parent FROM (SELECT revision FROM reached LIMIT $4) AS near,"
        "  LATERAL (SELECT parent, position FROM commit_parents"
        "   WHERE project_id = $1 AND revision = near.revision OFFSET 0) AS link"
        " ORDER BY position, parent";

    size_t count = scan->tail.count + scan->queued.count;
    int64_t *ids = arena_array(store->arena, int64_t, count);
    memcpy(ids, scan->tail.items, scan->tail.count * sizeof *ids);
    for (size_t i = 0; i < scan->queued.count; i++)
        ids[scan->tail.count + i] = scan->queued.items[i];
    struct db_arg project = db_i64(store->project.id), all = db_ids(store->arena, ids, count);

    struct rows submissions, parents;
    if (!db_query(store->db, measured, DB_ARGS(project, all, db_text(store->project.main_branch)),
                  &submissions, err) ||
        !db_query(store->db, links,
                  DB_ARGS(project, all, db_i64(ids[0]), db_i64(MAX_SURROUNDING_COMMITS)), &parents,
                  err))
        return false;
    *measurements = rows_measurements(store->arena, submissions);
    rows_link(ancestry, parents);
    return true;
}

bool store_series_readings(struct store *store, struct arena *arena, int64_t track,
                           struct line line, struct ids series, struct series_reading **readings,
                           size_t *count, struct error *err)
{
    static const char sql[] =
        "SELECT string_agg(int8send(series_id) || int8send(submission_id) || float8send(value), '')"
        " FROM (" BLOCK_READINGS " UNION ALL " COUNTER_READINGS ") AS readings";
    int64_t lowest = INT64_MAX, highest = 0;
    for (size_t i = 0; i < line.count; i++) {
        lowest = MIN(lowest, line.points[i]->submission);
        highest = MAX(highest, line.points[i]->submission);
    }
    struct bytes packed;
    if (!db_query_bytes(store->db, sql,
                        DB_ARGS(db_i64(store->project.id), db_i64(track),
                                db_ids(arena, series.items, series.count), db_i64(lowest),
                                db_i64(highest), db_line_ids(arena, line)),
                        &packed, err))
        return false;

    uint64_t words[3];
    _Static_assert(sizeof words == sizeof **readings, "a reading is three words, as it is packed");
    *count = packed.size / sizeof words;
    *readings = arena_array(arena, struct series_reading, *count);
    for (size_t i = 0; i < *count; i++) {
        memcpy(words, packed.data + i * sizeof words, sizeof words);
        for (size_t word = 0; word < COUNT(words); word++)
            words[word] = be64toh(words[word]);
        memcpy(&(*readings)[i], words, sizeof words);
    }
    return true;
}

bool store_wait_blocks(struct store *store, int64_t submission, struct table *waits,
                       struct error *err)
{
    static const char sql[] = "SELECT series_id FROM block_summaries"
                              " WHERE project_id = $1 AND submission_id = $2 AND wait";
    struct ids ids;
    if (!query_ids(store, sql, submission, &ids, err))
        return false;
    for (size_t i = 0; i < ids.count; i++)
        table_intern(store->arena, waits, &ids.items[i], sizeof ids.items[i]);
    return true;
}
