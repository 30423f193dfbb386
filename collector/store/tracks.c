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
