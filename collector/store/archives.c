#include "collector/store/archives.h"

#include "core/base/text.h"

#include <inttypes.h>

#define ARCHIVE_LOCKS "1634886504" /* "arch" */
#define ARCHIVE_MEMBERS                                                                            \
    "'id', id::text, 'created_at', rfc3339(created_at), 'commit', revision, 'variant', variant,"   \
    " 'build', build"

bool store_archives_lock(struct store *store, struct error *err)
{
    static const char sql[] = "SELECT pg_advisory_xact_lock(" ARCHIVE_LOCKS ", $1)";
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), NULL, err);
}

static bool insert_members(struct store *store, int64_t id, const json_t *files, struct error *err)
{
    static const char sql[] =
        "INSERT INTO archive_members (project_id, archive_id, position, role, name, sha256)"
        " SELECT $1, $2, position, file->>'role', file->>'name', file->>'sha256'"
        " FROM json_array_elements($3) WITH ORDINALITY AS files (file, position)";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(id), db_json(store->arena, files)),
                    NULL, err);
}

static bool sweep_files(struct store *store, struct error *err)
{
    static const char sql[] = "DELETE FROM archive_files WHERE project_id = $1"
                              " AND unclaimed_since < now() - interval '1 day'";
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), NULL, err);
}

static bool claim_files(struct store *store, int64_t id, struct error *err)
{
    static const char sql[] =
        "UPDATE archive_files SET unclaimed_since = NULL"
        " WHERE project_id = $1 AND unclaimed_since IS NOT NULL AND sha256 IN"
        " (SELECT sha256 FROM archive_members WHERE project_id = $1 AND archive_id = $2)";
    return db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), NULL, err);
}

static bool insert_keys(struct store *store, int64_t id, const struct archive_record *record,
                        struct error *err)
{
    static const char sql[] = "INSERT INTO symbol_keys (project_id, archive_id, key, sha256)"
                              " VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
    for (const struct symbol_key *key = record->keys; key < record->keys + record->key_count; key++)
        if (!db_query(store->db, sql,
                      DB_ARGS(db_i64(store->project.id), db_i64(id), db_text(key->key),
                              db_text(key->sha256)),
                      NULL, err))
            return false;
    return true;
}

bool store_archive_insert(struct store *store, const struct archive_record *record, int64_t *id,
                          bool *created, struct error *err)
{
    static const char find[] = "SELECT id FROM archives WHERE project_id = $1 AND digest = $2";
    static const char insert[] =
        "INSERT INTO archives (project_id, digest, revision, variant, sha256, build_id, build,"
        " is_profile) VALUES ($1, $2, $3, $4, $5, lower($6 COLLATE \"C\"), $7, $8) RETURNING id";
    struct rows rows;
    if (!db_query(store->db, find, DB_ARGS(db_i64(store->project.id), db_bytes(record->digest)),
                  &rows, err))
        return false;

    *created = rows.count == 0;
    if (*created &&
        !db_query(store->db, insert,
                  DB_ARGS(db_i64(store->project.id), db_bytes(record->digest),
                          db_text(record->revision), db_text(record->variant),
                          db_text(record->sha256), db_text(record->build_id),
                          db_json(store->arena, record->build), db_bool(record->is_profile)),
                  &rows, err))
        return false;
    *id = row_i64(rows, 0, 0);
    return !*created ||
           (insert_members(store, *id, record->files, err) && claim_files(store, *id, err) &&
            sweep_files(store, err) && insert_keys(store, *id, record, err));
}

bool store_archive_delete(struct store *store, int64_t id, struct error *err)
{
    static const char release[] =
        "UPDATE archive_files f SET unclaimed_since = '-infinity' WHERE project_id = $1"
        " AND sha256 IN (SELECT sha256 FROM archive_members"
        "  WHERE project_id = $1 AND archive_id = $2)"
        " AND NOT EXISTS (SELECT FROM archive_members"
        "  WHERE project_id = $1 AND sha256 = f.sha256 AND archive_id <> $2)";
    static const char forget[] = "DELETE FROM archives WHERE project_id = $1 AND id = $2";
    struct db_args args = DB_ARGS(db_i64(store->project.id), db_i64(id));
    return db_query(store->db, release, args, NULL, err) &&
           db_query(store->db, forget, args, NULL, err) && sweep_files(store, err);
}

bool store_archive_get(struct store *store, int64_t id, json_t **shown, struct error *err)
{
    static const char sql[] =
        "SELECT json_build_object(" ARCHIVE_MEMBERS ", 'files', ("
        "  SELECT json_agg(json_build_object('role', role, 'name', name, 'sha256', sha256,"
        "   'bytes', bytes) ORDER BY position)"
        "  FROM archive_members JOIN archive_files USING (project_id, sha256)"
        "  WHERE project_id = $1 AND archive_id = $2))"
        " FROM archives WHERE project_id = $1 AND id = $2";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), &rows, err))
        return false;
    if (rows.count == 0)
        return fail(err, ERR_NOT_FOUND, "there is no archive %" PRId64, id);
    *shown = row_json(rows, 0, 0);
    return true;
}

bool store_archives_list(struct store *store, const struct archive_filter *filter, json_t **shown,
                         struct error *err)
{
    static const char sql[] =
        "SELECT json_build_object(" ARCHIVE_MEMBERS ") FROM archives WHERE project_id = $1"
        " AND ($2::bigint IS NULL OR id < $2) AND ($3::text IS NULL OR revision = $3)"
        " AND ($4::text IS NULL OR sha256 = $4 OR build_id = $4) AND is_profile = $6"
        " AND ($7::text IS NULL OR variant = $7) ORDER BY id DESC LIMIT $5";
    const char *identity = filter->identity ? text_lowercase(store->arena, filter->identity) : NULL;
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_id(filter->page.before),
                          db_text(filter->revision), db_text(identity),
                          db_i64((int64_t)filter->page.rows), db_bool(filter->profiles),
                          db_text(filter->variant)),
                  &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}
