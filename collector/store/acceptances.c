#include "collector/store/acceptances.h"

#define ACCEPTANCE_JSON                                                                            \
    "json_build_object('id', id::text, 'created_at', rfc3339(created_at),"                         \
    " 'pull_request', pull_request, 'benchmark', benchmark, 'up_to_pct', up_to_pct,"               \
    " 'allow', allow, 'reason', reason, 'token_name', token_name)"

bool store_acceptance_insert(struct store *store, const struct acceptance_record *record,
                             json_t **shown, struct error *err)
{
    static const char sql[] =
        "INSERT INTO acceptances (project_id, pull_request, benchmark, up_to_pct, reason,"
        " token_name, allow) VALUES ($1, $2, $3, $4, $5, $6, coalesce($7::json -> 'allow', '[]'))"
        " RETURNING " ACCEPTANCE_JSON;
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_text(record->pull_request),
                          db_text(record->benchmark), db_figure(record->terms.up_to_pct),
                          db_text(record->terms.reason), db_text(record->token_name),
                          db_document(store->arena, acceptance_to_json(&record->terms))),
                  &rows, err))
        return false;
    *shown = row_json(rows, 0, 0);
    return true;
}

bool store_acceptances_list(struct store *store, const struct acceptance_filter *filter,
                            json_t **shown, struct error *err)
{
    static const char sql[] = "SELECT " ACCEPTANCE_JSON " FROM acceptances WHERE project_id = $1"
                              " AND ($2::bigint IS NULL OR id < $2)"
                              " AND ($3::text IS NULL OR pull_request = $3)"
                              " ORDER BY id DESC LIMIT $4";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_id(filter->page.before),
                          db_text(filter->pull_request), db_id((int64_t)filter->page.rows)),
                  &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}
