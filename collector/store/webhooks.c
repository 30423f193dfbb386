#include "collector/store/webhooks.h"

#include "collector/store/findings.h"

#define WEBHOOK_JSON                                                                               \
    "json_build_object('host', host, 'dashboard_url', dashboard_url, 'last_error', last_error,"    \
    " 'waiting', (SELECT count(*) FROM findings WHERE project_id = $1 AND " FINDING_IS_WAITING     \
    "))"

bool store_webhook_put(struct store *store, const struct webhook *webhook, struct error *err)
{
    /* A failing one is tried again at once. Otherwise a message may be on its way right now. */
    static const char sql[] =
        "INSERT INTO webhooks AS old (project_id, url, host, dashboard_url) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (project_id) DO UPDATE SET url = $2, host = $3, dashboard_url = $4,"
        " due_at = CASE WHEN old.failures > 0 THEN now() ELSE old.due_at END,"
        " failures = 0, last_error = NULL";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_text(webhook->url),
                            db_text(webhook->host), db_text(webhook->dashboard_url)),
                    NULL, err);
}

static bool query_one(struct store *store, const char *sql, struct rows *rows, struct error *err)
{
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), rows, err) &&
           (rows->count > 0 || fail(err, ERR_NOT_FOUND, "the project has no webhook"));
}

static bool query_shown(struct store *store, const char *sql, json_t **shown, struct error *err)
{
    struct rows rows;
    if (!query_one(store, sql, &rows, err))
        return false;
    *shown = row_json(rows, 0, 0);
    return true;
}

bool store_webhook_url(struct store *store, const char **url, struct error *err)
{
    struct rows rows;
    if (!query_one(store, "SELECT url FROM webhooks WHERE project_id = $1", &rows, err))
        return false;
    *url = row_text(rows, 0, 0);
    return true;
}

bool store_webhook_get(struct store *store, json_t **shown, struct error *err)
{
    return query_shown(store, "SELECT " WEBHOOK_JSON " FROM webhooks WHERE project_id = $1", shown,
                       err);
}

bool store_webhook_delete(struct store *store, json_t **shown, struct error *err)
{
    static const char sql[] = "WITH dropped AS (UPDATE findings SET announce_at = NULL"
                              "  WHERE project_id = $1 AND announce_at IS NOT NULL)"
                              " DELETE FROM webhooks WHERE project_id = $1 RETURNING " WEBHOOK_JSON;
    return query_shown(store, sql, shown, err);
}

bool store_announcements_hold(struct store *store, int64_t track, struct line recent, int seconds,
                              struct error *err)
{
    static const char sql[] =
        "UPDATE findings SET announce_at ="
        " CASE WHEN revision IN (SELECT json_array_elements_text($3))"
        "  THEN clock_timestamp() + make_interval(secs => $4) END"
        " WHERE project_id = $1 AND track_id = $2 AND announce_at IS NOT NULL";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(track),
                            db_line_revisions(store->arena, recent), db_i64(seconds)),
                    NULL, err);
}

bool store_webhook_claim(struct store *store, int seconds, struct webhook *webhook,
                         struct error *err)
{
    static const char sql[] =
        "UPDATE webhooks SET due_at = now() + make_interval(secs => $1) WHERE project_id = ("
        "  SELECT project_id FROM webhooks w WHERE due_at <= now() AND EXISTS (SELECT FROM findings"
        "   WHERE project_id = w.project_id AND " FINDING_IS_WAITING " AND announce_at <= now())"
        "  ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)"
        " RETURNING url, host, dashboard_url, failures,"
        "  (SELECT slug FROM projects WHERE id = project_id)";
    struct rows rows;
    *webhook = (struct webhook){ 0 };
    if (!db_query(store->db, sql, DB_ARGS(db_i64(seconds)), &rows, err))
        return false;
    if (rows.count == 0)
        return true;

    *webhook = (struct webhook){ row_text(rows, 0, 0), row_text(rows, 0, 1), row_text(rows, 0, 2),
                                 (size_t)row_i64(rows, 0, 3) };
    store->project.slug = row_text(rows, 0, 4);
    return store_project_find(store, err);
}

bool store_webhook_sent(struct store *store, struct ids findings, struct error *err)
{
    static const char sql[] =
        "WITH sent AS (UPDATE findings SET announce_at = NULL"
        "  WHERE project_id = $1 AND id = ANY ($2))"
        " UPDATE webhooks SET failures = 0, last_error = NULL WHERE project_id = $1";
    return db_query(
        store->db, sql,
        DB_ARGS(db_i64(store->project.id), db_ids(store->arena, findings.items, findings.count)),
        NULL, err);
}

bool store_webhook_failed(struct store *store, const char *why, int64_t retry_seconds,
                          struct error *err)
{
    static const char sql[] = "UPDATE webhooks SET failures = failures + 1, last_error = $2,"
                              " due_at = now() + make_interval(secs => $3) WHERE project_id = $1";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_text(why), db_i64(retry_seconds)), NULL,
                    err);
}
