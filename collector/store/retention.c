#include "collector/store/retention.h"

#include "collector/base/log.h"

#include <inttypes.h>

/* Submissions at a time, so that no transaction is long. */
#define BATCH "50"

/* Deletes the submissions that `chosen` lists. Runs follow by their foreign key. */
#define DELETE_CHOSEN                                                                              \
    " blocks AS (DELETE FROM block_summaries"                                                      \
    "  WHERE project_id = $1 AND submission_id = ANY (ARRAY(TABLE chosen))),"                      \
    " counters AS (DELETE FROM counter_summaries"                                                  \
    "  WHERE project_id = $1 AND submission_id = ANY (ARRAY(TABLE chosen))),"                      \
    " ratios AS (DELETE FROM block_ratios"                                                         \
    "  WHERE project_id = $1 AND submission_id = ANY (ARRAY(TABLE chosen)))"                       \
    " DELETE FROM submissions WHERE project_id = $1 AND id = ANY (ARRAY(TABLE chosen))"            \
    " RETURNING id"

#define IS_OLD "project_id = $1 AND $2 > 0 AND created_at < now() - $2 * interval '1 day'"

/* What expires after $2 days, each as a table and its condition. */
#define OLD_SUBMISSIONS "submissions WHERE kind <> 'history' AND " IS_OLD
#define OLD_COMPARISONS "comparisons WHERE pull_request IS NOT NULL AND " IS_OLD

/* Pinned releases stay, and so do the likely baselines: the main branch's last three commits, and
 * each branch's newest upload. */
#define OLD_RAW                                                                                    \
    "submissions s WHERE has_raw"                                                                  \
    "  AND NOT EXISTS (SELECT FROM pins"                                                           \
    "   WHERE project_id = $1 AND track_id = s.track_id AND revision = s.revision"                 \
    "   AND s.kind = 'history')"                                                                   \
    "  AND (restored_at IS NULL OR restored_at < now() - $2 * interval '1 day')"                   \
    "  AND s.id NOT IN (SELECT submission_id FROM lines JOIN points"                               \
    "   USING (project_id, track_id, branch)"                                                      \
    "   WHERE project_id = $1 AND branch = '' AND place >= length - 3)"                            \
    "  AND (kind <> 'history' OR EXISTS (SELECT FROM submissions"                                  \
    "   WHERE project_id = $1 AND track_id = s.track_id AND kind = 'history' AND id > s.id"        \
    "   AND branch IS NOT DISTINCT FROM s.branch))"                                                \
    "  AND " IS_OLD

/* Each statement takes the project and a number of days, and returns the id of each change. */
static bool expire(struct store *store, const char *what, const char *sql, int64_t days, bool *more,
                   struct error *err)
{
    struct ids ids;
    if (!store_query_ids(store, sql, days, &ids, err))
        return false;
    if (ids.count > 0)
        log_line("project %s: removing, after %" PRId64 " days, %s %s", store->project.slug, days,
                 what, (const char *)db_ids(store->arena, ids.items, ids.count).data);
    *more |= ids.count > 0;
    return true;
}

static bool expire_raw(struct store *store, bool *more, struct error *err)
{
    static const char sql[] =
        "WITH chosen AS (SELECT id FROM " OLD_RAW " LIMIT " BATCH "),"
        " pieces AS (DELETE FROM run_pieces"
        "  WHERE project_id = $1 AND submission_id = ANY (ARRAY(TABLE chosen)))"
        " UPDATE submissions SET has_raw = false"
        " WHERE project_id = $1 AND id = ANY (ARRAY(TABLE chosen)) RETURNING id";
    return expire(store, "the raw runs of submissions", sql, store->project.keep_raw_days, more,
                  err);
}

static bool expire_pull_requests(struct store *store, bool *more, struct error *err)
{
    static const char submissions[] =
        "WITH chosen AS (SELECT id FROM " OLD_SUBMISSIONS " LIMIT " BATCH ")," DELETE_CHOSEN;
    static const char comparisons[] =
        "DELETE FROM comparisons WHERE project_id = $1 AND id IN "
        "(SELECT id FROM " OLD_COMPARISONS " LIMIT " BATCH ") RETURNING id";
    int64_t days = store->project.keep_pull_request_days;
    return expire(store, "comparisons", comparisons, days, more, err) &&
           expire(store, "submissions", submissions, days, more, err);
}

static bool count_old(struct store *store, const char *name, const char *sql, size_t days,
                      json_t *counts, struct error *err)
{
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64((int64_t)days)), &rows,
                  err))
        return false;
    json_object_set_new(counts, name, json_integer(row_i64(rows, 0, 0)));
    return true;
}

bool store_expiry_count(struct store *store, size_t raw_days, size_t pull_request_days,
                        json_t **counts, struct error *err)
{
    static const char raw[] = "SELECT count(*) FROM " OLD_RAW;
    static const char submissions[] = "SELECT count(*) FROM " OLD_SUBMISSIONS;
    static const char comparisons[] = "SELECT count(*) FROM " OLD_COMPARISONS;
    *counts = json_object();
    bool ok = count_old(store, "raw_submissions", raw, raw_days, *counts, err) &&
              count_old(store, "submissions", submissions, pull_request_days, *counts, err) &&
              count_old(store, "comparisons", comparisons, pull_request_days, *counts, err);
    if (!ok)
        json_decref(*counts);
    return ok;
}

struct expiry {
    struct store *store;
    bool claimed;
};

/* A project that is over a day late has probably come from a backup, which somebody wants to look
 * at. So it gets a day in which to change its periods. NO KEY leaves uploads free to refer to it.
 */
static bool claim_and_expire(struct db *db, void *context, struct error *err)
{
    static const char claim[] =
        "SELECT slug, expire_at < now() - interval '1 day' FROM projects WHERE expire_at <= now()"
        " ORDER BY expire_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED";
    static const char again[] =
        "UPDATE projects SET expire_at = now() + $2::interval WHERE id = $1";
    struct expiry *expiry = context;
    struct store *store = expiry->store;
    struct rows rows;
    if (!db_query(db, claim, DB_NO_ARGS, &rows, err))
        return false;
    expiry->claimed = rows.count > 0;
    if (!expiry->claimed)
        return true;

    bool more = false, is_late = row_bool(rows, 0, 1);
    store->project.slug = row_text(rows, 0, 0);
    if (!store_project_find(store, err) ||
        (!is_late && !(expire_pull_requests(store, &more, err) && expire_raw(store, &more, err))))
        return false;
    if (is_late && store->project.keep_raw_days + store->project.keep_pull_request_days > 0)
        log_line("project %s: old data will be removed in a day", store->project.slug);
    const char *rest = is_late ? "1 day" : more ? "0" : "1 hour";
    return db_query(db, again, DB_ARGS(db_i64(store->project.id), db_text(rest)), NULL, err);
}

bool store_expire_next(struct store *store, bool *worked, struct error *err)
{
    struct expiry expiry = { .store = store };
    bool ok = db_transaction(store->db, claim_and_expire, &expiry, err);
    *worked = expiry.claimed;
    return ok;
}

bool store_submission_remove(struct store *store, const struct submission *submission,
                             struct error *err)
{
#define OTHERS(table) "SELECT FROM " table " WHERE project_id = $1 AND track_id = s.track_id"
#define ONLY_ITS_OWN(table)                                                                        \
    "SELECT series_id, track_id FROM " table " s WHERE project_id = $1 AND submission_id = $2"     \
    " AND history AND NOT EXISTS (" OTHERS(table) " AND history AND series_id = s.series_id"       \
                                                  "  AND submission_id <> $2 OFFSET 0)"
    static const char *const sql[] = {
        ("DELETE FROM series WHERE project_id = $1 AND history AND (id, track_id) IN "
         "(" ONLY_ITS_OWN("block_summaries") " UNION ALL " ONLY_ITS_OWN("counter_summaries") ")"),
        ("DELETE FROM pins p USING submissions s WHERE s.project_id = $1 AND s.id = $2"
         " AND (p.project_id, p.track_id, p.revision) = ($1, s.track_id, s.pinned)"
         " AND NOT EXISTS (" OTHERS("submissions") " AND pinned = s.pinned AND id <> $2)"),
        ("UPDATE tracks t SET benchmark = former_benchmark, variant = former_variant"
         " FROM submissions s WHERE s.project_id = $1 AND s.id = $2"
         " AND (t.project_id, t.id) = ($1, s.track_id) AND former_benchmark IS NOT NULL"
         " AND NOT EXISTS (" OTHERS(
             "submissions") " AND kind = 'history' AND id > $2)"
                            " AND NOT EXISTS (SELECT FROM tracks WHERE project_id = $1 AND machine "
                            "= t.machine"
                            "  AND benchmark = former_benchmark AND variant = former_variant)"),
        ("WITH chosen AS (SELECT $2::bigint)," DELETE_CHOSEN),
    };
#undef ONLY_ITS_OWN
#undef OTHERS
    for (size_t i = 0; i < COUNT(sql); i++)
        if (!db_query(store->db, sql[i], DB_ARGS(db_i64(store->project.id), db_i64(submission->id)),
                      NULL, err))
            return false;
    return true;
}
