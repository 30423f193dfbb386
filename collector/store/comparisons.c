#include "collector/store/comparisons.h"

#include <inttypes.h>

/* A result can be large, so it is parsed only where it may have one of these members. */
#define REPORT_ONLY                                                                                \
    "(policy -> 'report_only' IS NOT NULL OR"                                                      \
    " CASE WHEN verdict = 'regression' THEN result ->> 'report_only' END IS NOT DISTINCT FROM "    \
    "'true')"
#define ACCEPTED "CASE WHEN policy -> 'accepted' IS NOT NULL THEN result -> 'accepted' END"
#define IS_GONE(id)                                                                                \
    "(" id                                                                                         \
    " IS NOT NULL AND NOT EXISTS (SELECT FROM submissions WHERE project_id = $1 AND id = " id "))"

#define COMPARISON_JSON                                                                            \
    "json_build_object('id', c.id::text, 'created_at', rfc3339(created_at), 'track', t.id::text,"  \
    " 'benchmark', benchmark, 'variant', variant, 'machine', machine, 'verdict', verdict,"         \
    " 'change_pct', change_pct, 'headline', headline, 'schedule', schedule, 'engine', engine,"     \
    " 'commit', revision, 'branch', branch, 'pull_request', pull_request,"                         \
    " 'head_submission', head_submission_id::text, 'base_commit', base_revision,"                  \
    " 'base_submission', base_submission_id::text, 'baseline_distance', baseline_distance,"        \
    " 'report_only', " REPORT_ONLY ", 'accepted', " ACCEPTED ")"
#define FROM_COMPARISONS                                                                           \
    " FROM comparisons c JOIN tracks t ON t.project_id = c.project_id AND t.id = c.track_id"       \
    " WHERE c.project_id = $1"

bool store_comparison_insert(struct store *store, const struct submission *base,
                             const struct submission *head, const struct comparison_input *input,
                             const struct comparison *comparison, int64_t *id, struct error *err)
{
    static const char sql[] =
        "INSERT INTO comparisons (project_id, track_id, head_submission_id, revision, branch,"
        " pull_request, base_submission_id, base_revision, baseline_distance, schedule, engine,"
        " verdict, change_pct, policy, result, headline)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15,"
        " $15::json -> 'headline') RETURNING id";
    struct db_arg none = db_text(NULL);
    struct db_args args =
        DB_ARGS(db_i64(store->project.id), db_i64(head->track.id), db_i64(head->id),
                db_text(head->revision), db_text(head->branch), db_text(head->pull_request),
                base ? db_i64(base->id) : none, base ? db_text(base->revision) : none,
                base ? db_i64((int64_t)input->baseline_distance) : none,
                db_text(schedule_names[comparison->schedule]), db_i64((int64_t)comparison->engine),
                db_text(verdict_names[comparison->decision.verdict]),
                db_figure(comparison->frame.percent.change),
                db_document(store->arena, policy_to_json(&input->policy)),
                db_document(store->arena, comparison_to_json(comparison)));

    struct rows rows;
    if (!db_query(store->db, sql, args, &rows, err))
        return false;
    *id = row_i64(rows, 0, 0);
    return true;
}

bool store_comparison_find(struct store *store, const struct submission *base,
                           const struct submission *head, const struct policy *policy,
                           const struct comparison *comparison, int64_t *id, struct error *err)
{
    static const char sql[] =
        "SELECT min(id) FROM comparisons WHERE project_id = $1 AND revision = $2"
        " AND head_submission_id = $3 AND base_submission_id IS NOT DISTINCT FROM $4"
        " AND policy::text = $5 AND result::text = $6";
    struct db_args args =
        DB_ARGS(db_i64(store->project.id), db_text(head->revision), db_i64(head->id),
                db_id(base ? base->id : 0), db_document(store->arena, policy_to_json(policy)),
                db_document(store->arena, comparison_to_json(comparison)));

    struct rows rows;
    if (!db_query(store->db, sql, args, &rows, err))
        return false;
    *id = row_i64(rows, 0, 0);
    return true;
}

bool store_comparison_get(struct store *store, int64_t id, json_t **shown, struct error *err)
{
    static const char sql[] = "SELECT " COMPARISON_JSON ", policy, result, " IS_GONE(
        "base_submission_id") ", " IS_GONE("head_submission_id") FROM_COMPARISONS " AND c.id = $2";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), &rows, err))
        return false;
    if (rows.count == 0)
        return fail(err, ERR_NOT_FOUND, "the project has no comparison %" PRId64, id);
    *shown = row_json(rows, 0, 0);
    json_object_set_new(*shown, "policy", row_json(rows, 0, 1));
    json_object_set_new(*shown, "result", row_json(rows, 0, 2));
    json_object_set_new(*shown, "base_withdrawn", json_boolean(row_bool(rows, 0, 3)));
    json_object_set_new(*shown, "head_withdrawn", json_boolean(row_bool(rows, 0, 4)));
    return true;
}

bool store_comparisons_list(struct store *store, const struct comparison_filter *filter,
                            json_t **shown, struct error *err)
{
    static const char sql[] =
        "SELECT " COMPARISON_JSON FROM_COMPARISONS " AND ($2::bigint IS NULL OR track_id = $2)"
        " AND ($3::bigint IS NULL OR c.id < $3)"
        " AND ($4::text IS NULL OR revision = $4)"
        " AND ($5::text IS NULL OR verdict = $5)"
        " AND ($6::text IS NULL OR pull_request = $6)"
        " AND ($7::bigint IS NULL OR $7 IN (head_submission_id, base_submission_id))"
        " ORDER BY c.id DESC LIMIT $8";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_id(filter->track),
                          db_id(filter->page.before), db_text(filter->revision),
                          db_text(filter->verdict), db_text(filter->pull_request),
                          db_id(filter->submission), db_id((int64_t)filter->page.rows)),
                  &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}
