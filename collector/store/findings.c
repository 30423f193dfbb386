#include "collector/store/findings.h"

#include "core/base/text.h"

const char *const finding_state_names[FINDING_STATE_COUNT] = { "open", "accepted", "fixed",
                                                               "noise" };

static struct finding_record read_record(struct rows rows, size_t row)
{
    struct finding_record record = {
        .id = row_i64(rows, row, 0),
        .kind = row_bool(rows, row, 1) ? CHANGE_STEP : CHANGE_DRIFT,
        .base = { .submission = row_i64(rows, row, 3), .revision = row_text(rows, row, 4) },
        .head = { .submission = row_i64(rows, row, 5), .revision = row_text(rows, row, 6) },
        .evidence_json = row_text(rows, row, 7),
        .withdrawn = row_bool(rows, row, 8),
    };
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
        if (text_equal(row_text(rows, row, 2), direction_names[direction]))
            record.direction = direction;
    return record;
}

bool store_findings_on(struct store *store, int64_t track, struct line line,
                       struct finding_record **records, size_t *count, struct error *err)
{
    static const char sql[] =
        "SELECT id, kind = 'step', direction, base_submission_id, base_revision, submission_id,"
        " revision, evidence, withdrawn FROM findings"
        " WHERE project_id = $1 AND track_id = $2"
        " AND revision IN (SELECT json_array_elements_text($3))"
        " ORDER BY id";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_i64(track),
                          db_line_revisions(store->arena, line)),
                  &rows, err))
        return false;
    *count = rows.count;
    *records = arena_array(store->arena, struct finding_record, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*records)[row] = read_record(rows, row);
    return true;
}

bool store_finding_put(struct store *store, int64_t track, const struct finding_record *record,
                       struct error *err)
{
    static const char add[] =
        "INSERT INTO findings (project_id, track_id, kind, direction, base_submission_id,"
        " base_revision, submission_id, revision, evidence, announce_at)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9,"
        "  (SELECT now() FROM webhooks WHERE project_id = $1))";
    static const char revise[] =
        "WITH marked AS (SELECT size_pct FROM marks"
        "  WHERE project_id = $1 AND finding_id = $2 ORDER BY id DESC LIMIT 1),"
        " outgrown AS (SELECT FROM marked WHERE finding_outgrows($9, size_pct))"
        " UPDATE findings SET kind = $3, direction = $4, base_submission_id = $5,"
        " base_revision = $6, submission_id = $7, revision = $8, evidence = $9, withdrawn = false,"
        " state = CASE WHEN EXISTS (TABLE outgrown) THEN 'open' ELSE state END,"
        " announce_at = CASE WHEN EXISTS (TABLE outgrown) AND state <> 'open'"
        "  THEN (SELECT now() FROM webhooks WHERE project_id = $1) ELSE announce_at END"
        " WHERE project_id = $1 AND id = $2";
    return db_query(store->db, record->id ? revise : add,
                    DB_ARGS(db_i64(store->project.id), db_i64(record->id ? record->id : track),
                            db_text(record->kind == CHANGE_STEP ? "step" : "drift"),
                            db_text(direction_names[record->direction]),
                            db_i64(record->base.submission), db_text(record->base.revision),
                            db_i64(record->head.submission), db_text(record->head.revision),
                            db_text(record->evidence_json)),
                    NULL, err);
}

bool store_finding_withdraw(struct store *store, int64_t id, struct error *err)
{
    static const char sql[] =
        "UPDATE findings SET withdrawn = true WHERE project_id = $1 AND id = $2 AND NOT withdrawn";
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), NULL, err);
}

bool store_findings_withdraw_dropped(struct store *store, int64_t track, struct error *err)
{
    static const char sql[] =
        "UPDATE findings f SET withdrawn = true"
        " WHERE project_id = $1 AND track_id = $2 AND NOT withdrawn AND NOT EXISTS (SELECT FROM"
        "  points WHERE project_id = $1 AND revision = f.revision AND track_id + 0 = $2"
        "  AND branch = '' OFFSET 0)";
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(track)), NULL, err);
}

bool store_findings_move(struct store *store, int64_t track, const char *revision,
                         const struct measurement *before, const struct measurement *after,
                         struct error *err)
{
    static const char *const sql[] = {
        ("UPDATE findings SET base_revision = $4, base_submission_id = $5"
         " WHERE project_id = $1 AND track_id = $2 AND base_revision = $3"),
        ("UPDATE findings SET revision = $4, submission_id = $5"
         " WHERE project_id = $1 AND track_id = $2 AND revision = $3"),
    };
    const struct measurement *neighbours[] = { before, after };
    for (size_t i = 0; i < COUNT(sql); i++)
        if (neighbours[i] &&
            !db_query(store->db, sql[i],
                      DB_ARGS(db_i64(store->project.id), db_i64(track), db_text(revision),
                              db_text(neighbours[i]->revision), db_i64(neighbours[i]->submission)),
                      NULL, err))
            return false;
    return true;
}

/* Marks are counted only once the finding is locked. */
bool store_finding_mark(struct store *store, int64_t id, const struct finding_mark *mark,
                        struct error *err)
{
    static const char lock[] =
        "SELECT id FROM findings WHERE project_id = $1 AND id = $2 FOR NO KEY UPDATE";
    static const char sql[] =
        "WITH marked AS (UPDATE findings SET state = $3, note = nullif(coalesce($4, note), ''),"
        "  marked_by = $5, marked_at = now() WHERE project_id = $1 AND id = $2"
        "  AND finding_outgrows(evidence, $7) IS NOT true AND ($6::float8 IS NULL"
        "   OR $6 = (SELECT count(*) FROM marks WHERE project_id = $1 AND finding_id = $2))"
        "  RETURNING note, finding_size_pct(evidence) AS size_pct)"
        " INSERT INTO marks (project_id, finding_id, state, note, size_pct, token_name)"
        " SELECT $1, $2, $3, note, coalesce($7, size_pct), $5 FROM marked RETURNING id";
    struct ids found;
    struct rows rows;
    if (!store_query_ids(store, lock, id, &found, err) ||
        !db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_i64(id), db_text(mark->state),
                          db_text(mark->note), db_text(mark->token_name),
                          db_figure(mark->seen_marks), db_figure(mark->seen_size_pct)),
                  &rows, err))
        return false;
    return rows.count == found.count ||
           fail(err, ERR_CONFLICT,
                "the finding has grown or been marked since you read it; look at it again");
}

bool store_findings_list(struct store *store, const struct finding_filter *filter, json_t **shown,
                         struct error *err)
{
    static const char sql[] =
        "SELECT '{\"owners\": []}'::jsonb || evidence"
        " || jsonb_build_object('id', f.id::text, 'created_at', rfc3339(created_at),"
        " 'track', t.id::text, 'benchmark', benchmark, 'variant', variant, 'machine', machine,"
        " 'kind', kind, 'direction', direction, 'base_commit', base_revision,"
        " 'base_submission', base_submission_id::text, 'commit', revision,"
        " 'submission', submission_id::text, 'state', state, 'note', note, 'marked_by', marked_by,"
        " 'marked_at', rfc3339(marked_at), 'withdrawn', withdrawn,"
        " 'size_pct', finding_size_pct(evidence), 'marks', (SELECT coalesce(jsonb_agg("
        "  jsonb_build_object('state', m.state, 'note', m.note, 'marked_by', token_name,"
        "   'marked_at', rfc3339(m.created_at), 'size_pct', size_pct) ORDER BY m.id), '[]')"
        "  FROM marks m WHERE m.project_id = $1 AND finding_id = f.id))"
        " FROM findings f JOIN tracks t ON t.project_id = f.project_id AND t.id = f.track_id"
        " WHERE f.project_id = $1"
        " AND (f.id = $2 OR ($2::bigint IS NULL AND (NOT withdrawn OR marked_at IS NOT NULL)))"
        " AND ($3::bigint IS NULL OR track_id = $3)"
        " AND ($4::bigint IS NULL OR f.id < $4)"
        " AND ($5::text IS NULL OR (state = $5 AND NOT (withdrawn AND state = 'open')))"
        " AND ($6::text IS NULL OR direction = $6)"
        " AND (NOT $7 OR (" FINDING_IS_WAITING " AND announce_at <= now()))"
        " AND ($9::text IS NULL OR evidence -> 'owners' ? $9)"
        " ORDER BY f.id DESC LIMIT $8";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_id(filter->id), db_id(filter->track),
                          db_id(filter->page.before), db_text(filter->state),
                          db_text(filter->direction), db_bool(filter->due),
                          db_id((int64_t)filter->page.rows), db_text(filter->owner)),
                  &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}

bool store_findings_owners(struct store *store, json_t **names, struct error *err)
{
    static const char sql[] =
        "SELECT DISTINCT jsonb_array_elements(evidence -> 'owners') FROM findings"
        " WHERE project_id = $1 AND (NOT withdrawn OR marked_at IS NOT NULL) ORDER BY 1";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *names = rows_json(rows);
    return true;
}
