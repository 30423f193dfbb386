#include "collector/store/projects.h"

#include "core/base/text.h"

#define SELECT_PROJECTS                                                                            \
    "SELECT id, slug, main_branch, public, public_badges, commit_url, keep_raw_days,"              \
    " keep_pull_request_days, main_branch_doubt FROM projects"

static struct project read_project(struct arena *arena, struct rows rows, size_t row)
{
    return (struct project){
        .id = row_i64(rows, row, 0),
        .slug = arena_text(arena, row_text(rows, row, 1)),
        .main_branch = arena_text(arena, row_text(rows, row, 2)),
        .public = row_bool(rows, row, 3),
        .public_badges = row_bool(rows, row, 4),
        .commit_url = arena_text(arena, row_text(rows, row, 5)),
        .keep_raw_days = row_i64(rows, row, 6),
        .keep_pull_request_days = row_i64(rows, row, 7),
        .main_branch_doubt = (size_t)row_i64(rows, row, 8),
    };
}

bool store_query_ids(struct store *store, const char *sql, int64_t key, struct ids *ids,
                     struct error *err)
{
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(key)), &rows, err))
        return false;
    *ids = (struct ids){ arena_array(store->arena, int64_t, rows.count), rows.count };
    for (size_t row = 0; row < rows.count; row++)
        ids->items[row] = row_i64(rows, row, 0);
    return true;
}

bool store_project_find(struct store *store, struct error *err)
{
    static const char sql[] = SELECT_PROJECTS " WHERE slug = $1";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_text(store->project.slug)), &rows, err))
        return false;
    store->project = rows.count ? read_project(store->arena, rows, 0)
                                : (struct project){ .slug = store->project.slug };
    return true;
}

bool store_project_ensure(struct store *store, struct error *err)
{
    static const char sql[] = "INSERT INTO projects (slug) VALUES ($1) ON CONFLICT DO NOTHING";
    if (!store_project_find(store, err))
        return false;
    return store->project.id ||
           (db_query(store->db, sql, DB_ARGS(db_text(store->project.slug)), NULL, err) &&
            store_project_find(store, err));
}

static struct db_arg optional_bool(const bool *flag)
{
    return flag ? db_bool(*flag) : db_text(NULL);
}

static struct db_arg optional_count(const size_t *count)
{
    return count ? db_i64((int64_t)*count) : db_text(NULL);
}

bool store_project_change(struct store *store, const struct project_change *change,
                          struct error *err)
{
    static const char sql[] =
        "UPDATE projects SET public = coalesce($2, public),"
        " main_branch = coalesce($3, main_branch),"
        " main_branch_doubt = CASE WHEN $3::text IS NULL THEN main_branch_doubt ELSE 0 END,"
        " public_badges = coalesce($4, public_badges),"
        " commit_url = nullif(coalesce($5, commit_url), ''),"
        " keep_raw_days = coalesce($6, keep_raw_days),"
        " keep_pull_request_days = coalesce($7, keep_pull_request_days),"
        " expire_at = now()"
        " WHERE id = $1";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), optional_bool(change->public),
                            db_text(change->main_branch), optional_bool(change->public_badges),
                            db_text(change->commit_url), optional_count(change->keep_raw_days),
                            optional_count(change->keep_pull_request_days)),
                    NULL, err) &&
           store_project_find(store, err);
}

/* NO KEY leaves other uploads free to refer to the project. */
bool store_project_lock(struct store *store, struct error *err)
{
    static const char sql[] = SELECT_PROJECTS " WHERE id = $1 FOR NO KEY UPDATE";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    store->project = read_project(store->arena, rows, 0);
    return true;
}

bool store_project_guess_branch(struct store *store, const char *branch, size_t doubt,
                                struct error *err)
{
    static const char sql[] = "UPDATE projects SET main_branch = $2, main_branch_doubt = $3"
                              " WHERE id = $1 AND main_branch_doubt > 0";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_text(branch), db_i64((int64_t)doubt)),
                    NULL, err) &&
           store_project_find(store, err);
}

bool store_project_size(struct store *store, json_t **shown, struct error *err)
{
    static const char sql[] =
        "SELECT json_build_object("
        " 'submissions', (SELECT count(*) FROM submissions WHERE project_id = $1),"
        " 'raw_bytes', (SELECT coalesce(sum(coalesce(object_bytes, octet_length(data))), 0)"
        "  FROM run_pieces WHERE project_id = $1),"
        " 'frame_time_bytes', (SELECT coalesce(sum(octet_length(outline)), 0)"
        "  FROM runs WHERE project_id = $1),"
        " 'archive_bytes', (SELECT coalesce(sum(coalesce(object_bytes, octet_length(data))), 0)"
        "  FROM archive_pieces WHERE project_id = $1))";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *shown = row_json(rows, 0, 0);
    return true;
}

bool store_projects_list(struct store *store, bool all, int64_t own, struct project **projects,
                         size_t *count, struct error *err)
{
    static const char sql[] = SELECT_PROJECTS " WHERE $1 OR public OR id = $2 ORDER BY slug";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_bool(all), db_i64(own)), &rows, err))
        return false;
    *count = rows.count;
    *projects = arena_array(store->arena, struct project, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*projects)[row] = read_project(store->arena, rows, row);
    return true;
}
