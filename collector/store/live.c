#include "collector/store/live.h"

#define AGE "extract(epoch FROM now() - updated_at)::float8"

/* A runner reports every two seconds, so one that is silent for ten has died or lost its network.
 */
#define STATE                                                                                      \
    "CASE WHEN snapshot ->> 'state' <> 'running' THEN snapshot ->> 'state'"                        \
    " WHEN " AGE " > 10 THEN 'lost' ELSE 'running' END"

bool store_live_put(struct store *store, int64_t id, const char *command, const json_t *snapshot,
                    struct error *err)
{
    static const char sql[] =
        "WITH forgotten AS (DELETE FROM live WHERE project_id = $1 AND id IN"
        "  (SELECT id FROM live WHERE project_id = $1 AND id <> $2"
        "   ORDER BY updated_at DESC OFFSET 19))"
        " INSERT INTO live (project_id, id, command, snapshot) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (project_id, id) DO UPDATE SET command = $3, snapshot = $4, updated_at = "
        "now()";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(id), db_text(command),
                            db_json(store->arena, snapshot)),
                    NULL, err);
}

bool store_live_get(struct store *store, int64_t id, json_t **shown, struct error *err)
{
    static const char sql[] =
        "SELECT snapshot, " AGE ", " STATE " FROM live WHERE project_id = $1 AND id = $2";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), &rows, err))
        return false;
    if (rows.count == 0)
        return fail(err, ERR_NOT_FOUND,
                    "there is no such live run, or newer ones have replaced it");
    *shown = row_json(rows, 0, 0);
    json_object_set_new(*shown, "age_s", json_real(row_figure(rows, 0, 1)));
    json_object_set_new(*shown, "state", json_string(row_text(rows, 0, 2)));
    return true;
}

bool store_live_list(struct store *store, json_t **shown, struct error *err)
{
    static const char sql[] =
        "SELECT json_build_object('id', id::text, 'command', command, 'age_s', " AGE ","
        " 'state', " STATE ", 'run', snapshot -> 'run', 'runs', snapshot -> 'runs') FROM live"
        " WHERE project_id = $1 AND updated_at > now() - interval '1 minute' ORDER BY id";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}
