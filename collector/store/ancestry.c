#include "collector/store/ancestry.h"

#include "core/base/json.h"

/* A link that so many submissions agree on is there to stay. */
#define MAX_SENDERS "32"

#define MAX_COMMITS_SINCE_POINTS 2000

#define SENT_LINKS                                                                                 \
    "sent AS (SELECT DISTINCT ON (1, 2) (entry ->> 'commit') COLLATE \"C\" AS revision,"           \
    "  parent COLLATE \"C\", place - 1 AS position FROM jsonb_array_elements($2) AS entry,"        \
    "  jsonb_array_elements_text(entry -> 'parents') WITH ORDINALITY AS listed (parent, place)"    \
    "  ORDER BY 1, 2, 3)"

#define IS_UNSENT "senders = '{}' AND revision IN (SELECT json_array_elements_text($2))"

bool store_ancestry_add(struct store *store, int64_t submission, const json_t *commits,
                        bool *reorders, struct error *err)
{
    /* Every part sees the table as it was before. A link that a withdrawal left as a bridge gives
     * way to what is sent now. OFFSET keeps a step a look-up, whatever the statistics say. */
    static const char sql[] =
        "WITH " SENT_LINKS ","
        " stored AS (SELECT link.* FROM (SELECT DISTINCT revision FROM sent) AS named, LATERAL"
        "  (SELECT revision, parent, senders FROM commit_parents"
        "   WHERE project_id = $1 AND revision = named.revision OFFSET 0) AS link),"
        " links AS (SELECT revision, parent, position, senders, stored.parent IS NULL AS is_new"
        "  FROM sent FULL JOIN stored USING (revision, parent)),"
        " replaced AS (DELETE FROM commit_parents c USING links l"
        "  WHERE l.position IS NULL AND l.senders = '{}'"
        "  AND (c.project_id, c.revision, c.parent) = ($1, l.revision, l.parent) RETURNING 1),"
        " added AS (INSERT INTO commit_parents AS old"
        "  SELECT $1, revision, parent, position, ARRAY[$3::bigint] FROM links"
        "  WHERE position IS NOT NULL AND (is_new OR $3 <> ALL (senders))"
        "  ON CONFLICT (project_id, revision, parent) DO UPDATE SET senders ="
        "   CASE WHEN cardinality(old.senders) < " MAX_SENDERS
        " THEN old.senders || $3::bigint END)"
        " SELECT EXISTS (TABLE replaced) OR EXISTS (SELECT FROM links l WHERE is_new AND ("
        "  EXISTS (SELECT FROM commit_parents WHERE project_id = $1 AND parent = l.revision OFFSET "
        "0)"
        "  OR EXISTS (SELECT FROM points WHERE project_id = $1 AND revision = l.revision OFFSET "
        "0)))";
    struct rows rows;
    *reorders = false;
    if (json_array_size(commits) == 0)
        return true;
    if (!db_query(
            store->db, sql,
            DB_ARGS(db_i64(store->project.id), db_json(store->arena, commits), db_i64(submission)),
            &rows, err))
        return false;
    *reorders = row_bool(rows, 0, 0);
    return true;
}

bool store_ancestry_disown(struct store *store, int64_t submission, json_t **unsent,
                           struct error *err)
{
    static const char sql[] =
        "WITH disowned AS (UPDATE commit_parents SET senders = array_remove(senders, $2)"
        "  WHERE project_id = $1 AND $2 = ANY (senders) RETURNING revision, senders)"
        " SELECT to_json(revision) FROM disowned WHERE senders = '{}'";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(submission)), &rows,
                  err))
        return false;
    *unsent = rows_json(rows);
    return true;
}

bool store_ancestry_remove(struct store *store, const json_t *unsent, struct error *err)
{
    static const char sql[] = "DELETE FROM commit_parents WHERE project_id = $1 AND " IS_UNSENT;
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_json(store->arena, unsent)), NULL, err);
}

/* Each row is a revision and a parent, first parents first. */
static void rows_link(struct ancestry *ancestry, struct rows rows)
{
    for (size_t row = 0; row < rows.count; row++)
        if (row_text(rows, row, 1))
            ancestry_link(ancestry, row_text(rows, row, 0), row_text(rows, row, 1));
}

bool store_ancestry_load(struct store *store, const json_t *unsent, struct ancestry *ancestry,
                         struct error *err)
{
    static const char sql[] = "SELECT revision, parent FROM commit_parents WHERE project_id = $1"
                              " AND (" IS_UNSENT ") IS NOT true ORDER BY position, parent";
    struct rows rows;
    struct db_arg left_out = unsent ? db_json(store->arena, unsent) : db_text("[]");
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), left_out), &rows, err))
        return false;
    *ancestry = (struct ancestry){ .arena = store->arena };
    rows_link(ancestry, rows);
    return true;
}

bool store_commit_has_child(struct store *store, const char *revision, bool *has_child,
                            struct error *err)
{
    static const char sql[] =
        "SELECT FROM commit_parents WHERE project_id = $1 AND parent = $2 LIMIT 1";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_text(revision)), &rows,
                  err))
        return false;
    *has_child = rows.count > 0;
    return true;
}

bool store_history_near(struct store *store, int64_t track, const json_t *starts, size_t reach,
                        struct ancestry *ancestry, struct measurements *measurements, bool *whole,
                        struct error *err)
{
    /* Breadth first. OFFSET keeps each step a look-up, whatever the statistics say. */
    static const char links[] =
        "WITH RECURSIVE reached (revision) AS ("
        "  SELECT json_array_elements_text($2) COLLATE \"C\""
        "  UNION SELECT parent FROM reached, LATERAL (SELECT parent FROM commit_parents"
        "   WHERE project_id = $1 AND revision = reached.revision OFFSET 0) AS link)"
        " SELECT revision, parent FROM (SELECT revision FROM reached LIMIT $3) AS near"
        " LEFT JOIN LATERAL (SELECT parent, position FROM commit_parents"
        "  WHERE project_id = $1 AND revision = near.revision OFFSET 0) AS link ON true"
        " ORDER BY position, parent";
    static const char measured[] =
        "SELECT " MEASUREMENT_COLUMNS " FROM ("
        "  SELECT id, revision, branch, benchmark_version, committed_at"
        "  FROM (SELECT json_array_elements_text($4) AS name) AS near, LATERAL (SELECT * FROM"
        "   submissions WHERE project_id = $1 AND revision = near.name COLLATE \"C\" OFFSET 0) AS s"
        "  WHERE track_id = $2 AND kind = 'history'"
        "  UNION (SELECT id, revision, branch, benchmark_version, committed_at FROM submissions"
        "   WHERE project_id = $1 AND track_id = $2 AND kind = 'history'"
        "   AND revision_number(revision) <= (SELECT max(revision_number(name))"
        "    FROM json_array_elements_text($4) AS name)"
        "   ORDER BY revision_number(revision) DESC LIMIT $5)) AS found ORDER BY id DESC";
    struct db_arg project = db_i64(store->project.id), limit = db_i64((int64_t)reach);
    struct rows parents, submissions;
    if (!db_query(store->db, links, DB_ARGS(project, db_json(store->arena, starts), limit),
                  &parents, err))
        return false;

    json_t *near = json_array();
    for (size_t row = 0; row < parents.count; row++)
        json_array_append_new(near, json_string(row_text(parents, row, 0)));
    struct db_args args = DB_ARGS(project, db_i64(track), db_text(store->project.main_branch),
                                  db_json(store->arena, near), limit);
    json_decref(near);
    if (!db_query(store->db, measured, args, &submissions, err))
        return false;

    *ancestry = (struct ancestry){ .arena = store->arena };
    rows_link(ancestry, parents);
    *measurements = rows_measurements(store->arena, submissions);
    *whole = parents.count < reach && submissions.count < reach;
    return true;
}

bool store_history_since_points(struct store *store, int64_t track, const char *branch,
                                const char *revision, struct ancestry *ancestry,
                                struct measurements *measurements, bool *whole, struct error *err)
{
#define DEPTH_OF(commit)                                                                           \
    "(SELECT depth FROM points WHERE project_id = $1 AND revision = " commit                       \
    " AND track_id + 0 = $2 AND branch = $3)"
    static const char links[] =
        "WITH RECURSIVE reached (revision, depth) AS ("
        "  SELECT $4::text COLLATE \"C\", " DEPTH_OF("$4") "  UNION SELECT parent, " DEPTH_OF(
            "parent") " FROM reached, LATERAL (SELECT parent"
                      "   FROM commit_parents WHERE project_id = $1 AND revision = "
                      "reached.revision OFFSET 0)"
                      "   AS link WHERE depth IS NULL)"
                      " SELECT revision, parent, depth FROM (TABLE reached LIMIT $5) AS near"
                      " LEFT JOIN LATERAL (SELECT parent, position FROM commit_parents WHERE "
                      "project_id = $1"
                      "  AND revision = near.revision AND depth IS NULL OFFSET 0) AS link ON true"
                      " ORDER BY position, parent";
#undef DEPTH_OF
    static const char measured[] =
        "SELECT " MEASUREMENT_COLUMNS " FROM json_array_elements_text($4) AS near (name), LATERAL"
        " (SELECT * FROM submissions WHERE project_id = $1 AND revision = name COLLATE \"C\""
        "  OFFSET 0) AS s WHERE track_id = $2 AND kind = 'history' ORDER BY " BEST_FIRST;
    struct db_arg project = db_i64(store->project.id);
    struct rows rows;
    if (!db_query(store->db, links,
                  DB_ARGS(project, db_i64(track), db_text(branch), db_text(revision),
                          db_i64(MAX_COMMITS_SINCE_POINTS)),
                  &rows, err))
        return false;

    *whole = rows.count < MAX_COMMITS_SINCE_POINTS;
    *ancestry = (struct ancestry){ .arena = store->arena };
    rows_link(ancestry, rows);
    json_t *near = json_array();
    for (size_t row = 0; row < rows.count; row++) {
        ancestry_set_depth(ancestry, row_text(rows, row, 0), row_i64(rows, row, 2));
        json_array_append_new(near, json_string(row_text(rows, row, 0)));
    }
    if (!db_query(store->db, measured,
                  DB_ARGS(project, db_i64(track), db_text(store->project.main_branch),
                          db_document(store->arena, near)),
                  &rows, err))
        return false;
    *measurements = rows_measurements(store->arena, rows);
    return true;
}
