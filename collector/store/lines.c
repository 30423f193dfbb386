#include "collector/store/lines.h"

#include "collector/store/tracks.h"

bool store_track_line(struct store *store, int64_t track, const char *branch,
                      struct ancestry *ancestry, struct line *line, struct error *err)
{
    struct measurements all;
    if (!store_track_check(store, track, err) || !store_measurements(store, &track, 1, &all, err) ||
        !store_ancestry_load(store, ancestry, err))
        return false;
    *line = ancestry_line(ancestry, all, branch);
    return true;
}

bool store_track_stamp(struct store *store, int64_t track, const char **stamp, struct error *err)
{
    /* Submissions never change and no id is used twice; parents are only ever added. */
    static const char sql[] =
        "SELECT concat_ws(' ', count(*), sum(id),"
        " (SELECT count(*) FROM commit_parents WHERE project_id = $1))"
        " FROM submissions WHERE project_id = $1 AND track_id = $2 AND kind = 'history'";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(track)), &rows, err))
        return false;
    *stamp = row_text(rows, 0, 0);
    return true;
}

bool store_series_lost(struct store *store, int64_t earlier, int64_t later, bool *lost,
                       struct error *err)
{
#define SERIES_OF(submission)                                                                      \
    "(SELECT series_id FROM block_summaries WHERE project_id = $1 AND submission_id = " submission \
    " UNION ALL SELECT series_id FROM counter_summaries"                                           \
    " WHERE project_id = $1 AND submission_id = " submission ")"
    static const char sql[] = SERIES_OF("$2") " EXCEPT " SERIES_OF("$3") " LIMIT 1";
#undef SERIES_OF
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_i64(earlier), db_i64(later)), &rows, err))
        return false;
    *lost = rows.count > 0;
    return true;
}

bool store_line_readings(struct store *store, struct line line, bool self_time,
                         struct line_reading **readings, size_t *count, struct error *err)
{
    static const char sql[] =
        "SELECT series_id, array_position($2::bigint[], submission_id) - 1,"
        " CASE WHEN $3 THEN self_ms ELSE total_ms END"
        " FROM block_summaries WHERE project_id = $1 AND submission_id = ANY ($2)"
        " UNION ALL SELECT series_id, array_position($2, submission_id) - 1, mean"
        " FROM counter_summaries WHERE project_id = $1 AND submission_id = ANY ($2)";
    struct rows rows;
    if (!db_query(
            store->db, sql,
            DB_ARGS(db_i64(store->project.id), db_line_ids(store->arena, line), db_bool(self_time)),
            &rows, err))
        return false;
    *count = rows.count;
    *readings = arena_array(store->arena, struct line_reading, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*readings)[row] =
            (struct line_reading){ row_i64(rows, row, 0), (size_t)row_i64(rows, row, 1),
                                   row_figure(rows, row, 2) };
    return true;
}
