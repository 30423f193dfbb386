#include "collector/store/retention.h"

#include "collector/store/scans.h"

/* Submissions at a time, so that no transaction is long. */
#define BATCH "50"

/* Deletes the submissions that `chosen` lists. Runs follow by their foreign key. */
#define DELETE_CHOSEN                                                                              \
    " blocks AS (DELETE FROM block_summaries"                                                      \
    "  WHERE project_id = $1 AND submission_id = ANY (ARRAY(TABLE chosen))),"                      \
    " counters AS (DELETE FROM counter_summaries"                                                  \
    "  WHERE project_id = $1 AND submission_id = ANY (ARRAY(TABLE chosen)))"                       \
    " DELETE FROM submissions WHERE project_id = $1 AND id = ANY (ARRAY(TABLE chosen))"            \
    " RETURNING id"

#define IS_OLD "project_id = $1 AND $2 > 0 AND created_at < now() - $2 * interval '1 day'"

/* Each statement takes the project and a number of days, and returns a row for each change. */
static bool expire(struct store *store, const char *sql, int64_t days, bool *more,
                   struct error *err)
{
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(days)), &rows, err))
        return false;
    *more |= rows.count > 0;
    return true;
}

/* Pinned releases stay, and so do the likely baselines: the main branch's last three commits, and
 * each branch's newest upload. */
static bool expire_raw(struct store *store, bool *more, struct error *err)
{
    static const char sql[] =
        "WITH chosen AS (SELECT id FROM submissions s WHERE has_raw AND " IS_OLD
        "  AND NOT EXISTS (SELECT FROM pins"
        "   WHERE project_id = $1 AND track_id = s.track_id AND revision = s.revision"
        "   AND s.kind = 'history')"
        "  AND NOT EXISTS (SELECT FROM tracks WHERE project_id = $1 AND id = s.track_id"
        "   AND s.id = ANY (scanned_tail[cardinality(scanned_tail) - 2:]))"
        "  AND NOT EXISTS (SELECT FROM unscanned WHERE project_id = $1 AND track_id = s.track_id"
        "   AND submission_id = s.id)"
        "  AND (kind <> 'history' OR EXISTS (SELECT FROM submissions"
        "   WHERE project_id = $1 AND track_id = s.track_id AND kind = 'history' AND id > s.id"
        "   AND branch IS NOT DISTINCT FROM s.branch))"
        "  LIMIT " BATCH "),"
        " pieces AS (DELETE FROM run_pieces"
        "  WHERE project_id = $1 AND submission_id = ANY (ARRAY(TABLE chosen)))"
        " UPDATE submissions SET has_raw = false"
        " WHERE project_id = $1 AND id = ANY (ARRAY(TABLE chosen)) RETURNING id";
    return expire(store, sql, store->project.keep_raw_days, more, err);
}

static bool expire_pull_requests(struct store *store, bool *more, struct error *err)
{
    static const char submissions[] =
        "WITH chosen AS (SELECT id FROM submissions WHERE kind <> 'history' AND " IS_OLD
        " LIMIT " BATCH ")," DELETE_CHOSEN;
    static const char comparisons[] =
        "DELETE FROM comparisons WHERE project_id = $1 AND id IN (SELECT id FROM comparisons"
        " WHERE pull_request IS NOT NULL AND " IS_OLD " LIMIT " BATCH ") RETURNING id";
    int64_t days = store->project.keep_pull_request_days;
    return expire(store, comparisons, days, more, err) &&
           expire(store, submissions, days, more, err);
}

struct expiry {
    struct store *store;
    bool claimed;
};

/* NO KEY leaves uploads free to refer to the project. */
static bool claim_and_expire(struct db *db, void *context, struct error *err)
{
    static const char claim[] = "SELECT slug FROM projects WHERE expire_at <= now()"
                                " ORDER BY expire_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED";
    static const char again[] =
        "UPDATE projects SET expire_at = now()"
        " + CASE WHEN $2 THEN interval '0' ELSE interval '1 hour' END WHERE id = $1";
    struct expiry *expiry = context;
    struct store *store = expiry->store;
    struct rows rows;
    if (!db_query(db, claim, DB_NO_ARGS, &rows, err))
        return false;
    expiry->claimed = rows.count > 0;
    if (!expiry->claimed)
        return true;

    bool more = false;
    store->project.slug = row_text(rows, 0, 0);
    return store_project_find(store, err) && expire_pull_requests(store, &more, err) &&
           expire_raw(store, &more, err) &&
           db_query(db, again, DB_ARGS(db_i64(store->project.id), db_bool(more)), NULL, err);
}

bool store_expire_next(struct store *store, bool *worked, struct error *err)
{
    struct expiry expiry = { .store = store };
    bool ok = db_transaction(store->db, claim_and_expire, &expiry, err);
    *worked = expiry.claimed;
    return ok;
}

struct withdrawal {
    struct store *store;
    const struct submission *submission;
};

/* The track is scanned anew, for findings may have rested on it. */
static bool withdraw(struct db *db, void *context, struct error *err)
{
    static const char sql[] = "WITH chosen AS (SELECT $2::bigint)," DELETE_CHOSEN;
    const struct withdrawal *withdrawal = context;
    const struct submission *submission = withdrawal->submission;
    struct store *store = withdrawal->store;
    if (submission->kind == SUBMISSION_HISTORY &&
        !store_scans_restart(store, submission->track.id, err))
        return false;
    return db_query(db, sql, DB_ARGS(db_i64(store->project.id), db_i64(submission->id)), NULL, err);
}

bool store_submission_withdraw(struct store *store, const struct submission *submission,
                               struct error *err)
{
    struct withdrawal withdrawal = { store, submission };
    return db_transaction(store->db, withdraw, &withdrawal, err);
}
