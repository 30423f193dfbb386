#include "collector/store/tracks.h"

#include <inttypes.h>

bool store_track_ensure(struct store *store, struct track *track, struct error *err)
{
    static const char find[] =
        "SELECT id FROM tracks"
        " WHERE project_id = $1 AND benchmark = $2 AND variant = $3 AND machine = $4";
    static const char add[] = "INSERT INTO tracks (project_id, benchmark, variant, machine)"
                              " VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
    struct db_args args = DB_ARGS(db_i64(store->project.id), db_text(track->benchmark),
                                  db_text(track->variant), db_text(track->machine));
    struct rows rows;
    if (!db_query(store->db, find, args, &rows, err))
        return false;
    if (rows.count == 0 &&
        !(db_query(store->db, add, args, NULL, err) && db_query(store->db, find, args, &rows, err)))
        return false;
    track->id = row_i64(rows, 0, 0);
    return true;
}

bool store_track_check(struct store *store, int64_t id, struct error *err)
{
    static const char sql[] = "SELECT id FROM tracks WHERE project_id = $1 AND id = $2";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), &rows, err))
        return false;
    return rows.count > 0 || fail(err, ERR_NOT_FOUND, "the project has no track %" PRId64, id);
}

static bool query_tracks(struct store *store, const char *sql, struct db_args args,
                         struct track **tracks, size_t *count, struct error *err)
{
    struct rows rows;
    if (!db_query(store->db, sql, args, &rows, err))
        return false;
    *count = rows.count;
    *tracks = arena_array(store->arena, struct track, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*tracks)[row] = (struct track){ row_i64(rows, row, 0), row_text(rows, row, 1),
                                         row_text(rows, row, 2), row_text(rows, row, 3) };
    return true;
}

bool store_tracks_list(struct store *store, struct track **tracks, size_t *count, struct error *err)
{
    static const char sql[] = "SELECT id, benchmark, variant, machine FROM tracks"
                              " WHERE project_id = $1 ORDER BY benchmark, variant, machine";
    return query_tracks(store, sql, DB_ARGS(db_i64(store->project.id)), tracks, count, err);
}

bool store_tracks_named(struct store *store, const struct track *track, struct former_names former,
                        struct track **tracks, size_t *count, struct error *err)
{
    static const char sql[] =
        "SELECT id, benchmark, variant, machine FROM tracks WHERE project_id = $1"
        " AND benchmark IN ($2, $3) AND variant IN ($4, $5) AND machine = $6 ORDER BY id";
    return query_tracks(store, sql,
                        DB_ARGS(db_i64(store->project.id), db_text(track->benchmark),
                                db_text(former.benchmark), db_text(track->variant),
                                db_text(former.variant), db_text(track->machine)),
                        tracks, count, err);
}

#define OF_TRACK " WHERE project_id = $1 AND track_id = $2"
#define OF_ITS_SUBMISSIONS                                                                         \
    " WHERE project_id = $1 AND submission_id = ANY (ARRAY(SELECT id FROM submissions" OF_TRACK "))"

bool store_track_merge(struct store *store, int64_t from, int64_t into, struct error *err)
{
    static const char sql[] =
        "WITH blocks AS (UPDATE block_summaries SET track_id = $3" OF_ITS_SUBMISSIONS "),"
        " counters AS (UPDATE counter_summaries SET track_id = $3" OF_ITS_SUBMISSIONS "),"
        " ratios AS (UPDATE block_ratios SET track_id = $3" OF_ITS_SUBMISSIONS "),"
        " judged AS (UPDATE comparisons SET track_id = $3" OF_TRACK "),"
        " found AS (UPDATE findings SET track_id = $3" OF_TRACK "),"
        " named AS (INSERT INTO series SELECT $1, $3, history, id, thread, name, "
        "first_submission_id"
        "  FROM series" OF_TRACK " ON CONFLICT DO NOTHING),"
        " pinned AS (INSERT INTO pins SELECT $1, $3, revision, created_at"
        "  FROM pins" OF_TRACK " ON CONFLICT DO NOTHING)"
        " UPDATE submissions SET track_id = $3" OF_TRACK;
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(from), db_i64(into)),
                    NULL, err) &&
           store_track_remove_unused(store, from, err);
}

bool store_track_rename(struct store *store, const struct track *track, struct error *err)
{
    static const char sql[] =
        "UPDATE tracks SET benchmark = $3, variant = $4 WHERE project_id = $1 AND id = $2";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(track->id), db_text(track->benchmark),
                            db_text(track->variant)),
                    NULL, err);
}

bool store_track_remove_unused(struct store *store, int64_t id, struct error *err)
{
#define IF_UNUSED " AND NOT EXISTS (TABLE used)"
    static const char sql[] = "WITH used AS (SELECT FROM submissions" OF_TRACK
                              " UNION ALL SELECT FROM comparisons" OF_TRACK
                              "  UNION ALL SELECT FROM findings" OF_TRACK " LIMIT 1),"
                              " names AS (DELETE FROM series" OF_TRACK IF_UNUSED "),"
                              " releases AS (DELETE FROM pins" OF_TRACK IF_UNUSED "),"
                              " queued AS (DELETE FROM unscanned" OF_TRACK IF_UNUSED "),"
                              " placed AS (DELETE FROM points" OF_TRACK IF_UNUSED "),"
                              " branches AS (DELETE FROM lines" OF_TRACK IF_UNUSED ")"
                              " DELETE FROM tracks WHERE project_id = $1 AND id = $2" IF_UNUSED;
#undef IF_UNUSED
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), NULL, err);
}

bool store_pin_add(struct store *store, int64_t track, const char *revision, struct error *err)
{
    static const char sql[] = "INSERT INTO pins (project_id, track_id, revision)"
                              " VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    return !revision ||
           db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(track), db_text(revision)), NULL,
                    err);
}

bool store_pins_list(struct store *store, json_t **shown, struct error *err)
{
    static const char sql[] =
        "SELECT json_build_object('track', track_id::text, 'commit', revision,"
        " 'created_at', rfc3339(created_at))"
        " FROM pins WHERE project_id = $1 ORDER BY track_id, created_at";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}
