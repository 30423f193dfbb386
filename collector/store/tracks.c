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

bool store_tracks_list(struct store *store, struct track **tracks, size_t *count, struct error *err)
{
    static const char sql[] = "SELECT id, benchmark, variant, machine FROM tracks"
                              " WHERE project_id = $1 ORDER BY benchmark, variant, machine";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *count = rows.count;
    *tracks = arena_array(store->arena, struct track, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*tracks)[row] = (struct track){ row_i64(rows, row, 0), row_text(rows, row, 1),
                                         row_text(rows, row, 2), row_text(rows, row, 3) };
    return true;
}

bool store_renames_add(struct store *store, int64_t track, const struct rename *renames,
                       size_t count, struct error *err)
{
    static const char sql[] =
        "INSERT INTO renames (project_id, track_id, digest, old_path, new_path)"
        " SELECT $1, $2, sha256(convert_to(entry::text, 'UTF8')), entry ->> 'from', entry ->> 'to'"
        " FROM jsonb_array_elements($3) WITH ORDINALITY AS listed (entry, place)"
        " ORDER BY place ON CONFLICT DO NOTHING";
    if (count == 0)
        return true;
    json_t *list = renames_to_json(renames, count);
    struct db_args args =
        DB_ARGS(db_i64(store->project.id), db_i64(track), db_json(store->arena, list));
    json_decref(list);
    return db_query(store->db, sql, args, NULL, err);
}

bool store_renames_list(struct store *store, int64_t track, struct rename **renames, size_t *count,
                        struct error *err)
{
    static const char sql[] = "SELECT old_path, new_path FROM renames"
                              " WHERE project_id = $1 AND track_id = $2 ORDER BY id";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(track)), &rows, err))
        return false;
    *count = rows.count;
    *renames = arena_array(store->arena, struct rename, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*renames)[row] = (struct rename){ row_text(rows, row, 0), row_text(rows, row, 1) };
    return true;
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
