#include "collector/store/tokens.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#define TOKEN_RANDOM_BYTES 32

#define TOKEN_JSON                                                                                 \
    "json_build_object('id', id::text, 'name', name, 'scope', scope,"                              \
    " 'created_at', rfc3339(created_at), 'revoked_at', rfc3339(revoked_at))"

const char *const scope_names[SCOPE_COUNT] = {
    [SCOPE_READ] = "read",
    [SCOPE_PULL_REQUEST] = "pull_request",
    [SCOPE_WRITE] = "write",
    [SCOPE_ADMIN] = "admin",
};

bool caller_is_collector_admin(const struct caller *caller)
{
    return caller->scope == SCOPE_ADMIN && caller->project == 0;
}

char *token_generate(struct arena *arena)
{
    uint8_t secret[TOKEN_RANDOM_BYTES];
    randombytes_buf(secret, sizeof secret);
    return arena_printf(arena, "fg_%s", text_hex(arena, secret, sizeof secret));
}

static struct db_arg hashed(uint8_t hash[static crypto_hash_sha256_BYTES], const char *token)
{
    crypto_hash_sha256(hash, (const uint8_t *)token, strlen(token));
    return db_bytes((struct bytes){ hash, crypto_hash_sha256_BYTES });
}

bool store_token_find(struct arena *arena, struct db *db, const char *token, struct caller *caller,
                      struct error *err)
{
    static const char sql[] =
        "SELECT scope, project_id, name FROM tokens WHERE sha256 = $1 AND revoked_at IS NULL";
    uint8_t hash[crypto_hash_sha256_BYTES];
    struct rows rows;
    if (!db_query(db, sql, DB_ARGS(hashed(hash, token)), &rows, err))
        return false;

    *caller = (struct caller){ .scope = SCOPE_NONE };
    for (enum scope scope = SCOPE_READ; rows.count && scope < SCOPE_COUNT; scope++)
        if (text_equal(row_text(rows, 0, 0), scope_names[scope]))
            *caller = (struct caller){ scope, row_i64(rows, 0, 1),
                                       arena_text(arena, row_text(rows, 0, 2)) };
    return true;
}

bool store_token_insert(struct store *store, const char *token, const char *name, enum scope scope,
                        json_t **shown, struct error *err)
{
    static const char sql[] = "INSERT INTO tokens (project_id, sha256, name, scope)"
                              " VALUES ($1, $2, $3, $4) RETURNING " TOKEN_JSON;
    uint8_t hash[crypto_hash_sha256_BYTES];
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), hashed(hash, token), db_text(name),
                          db_text(scope_names[scope])),
                  &rows, err))
        return false;
    *shown = row_json(rows, 0, 0);
    return true;
}

bool store_token_revoke(struct store *store, int64_t id, json_t **shown, struct error *err)
{
    static const char sql[] = "UPDATE tokens SET revoked_at = coalesce(revoked_at, now())"
                              " WHERE project_id = $1 AND id = $2 RETURNING " TOKEN_JSON;
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), &rows, err))
        return false;
    if (rows.count == 0)
        return fail(err, ERR_NOT_FOUND, "the project has no token %" PRId64, id);
    *shown = row_json(rows, 0, 0);
    return true;
}

bool store_tokens_list(struct store *store, json_t **shown, struct error *err)
{
    static const char sql[] = "SELECT " TOKEN_JSON " FROM tokens WHERE project_id = $1 ORDER BY id";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}

bool store_admin_token_exists(struct db *db, bool *exists, struct error *err)
{
    struct rows rows;
    if (!db_query(db, "SELECT id FROM tokens WHERE project_id IS NULL", DB_NO_ARGS, &rows, err))
        return false;
    *exists = rows.count > 0;
    return true;
}

bool store_admin_token_put(struct db *db, const char *token, struct error *err)
{
    static const char sql[] =
        "INSERT INTO tokens (sha256, name, scope) VALUES ($1, 'collector', 'admin')"
        " ON CONFLICT (scope) WHERE project_id IS NULL DO UPDATE SET sha256 = EXCLUDED.sha256";
    uint8_t hash[crypto_hash_sha256_BYTES];
    return db_query(db, sql, DB_ARGS(hashed(hash, token)), NULL, err);
}
