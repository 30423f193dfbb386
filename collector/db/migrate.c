#include "collector/db/migrate.h"

#include "collector/base/embedded.h"
#include "collector/base/log.h"
#include "core/base/text.h"

#include <inttypes.h>

static bool check_encoding(struct db *db, struct error *err)
{
    struct rows rows;
    if (!db_query(db, "SHOW server_encoding", DB_NO_ARGS, &rows, err))
        return false;
    const char *encoding = row_text(rows, 0, 0);
    if (!text_equal(encoding, "UTF8") && !text_equal(encoding, "SQL_ASCII"))
        return fail(err, ERR_USAGE,
                    "the database's encoding is %s, which cannot hold every name; create it with "
                    "ENCODING 'UTF8'",
                    encoding);
    return true;
}

static bool read_version(struct db *db, int64_t *version, struct error *err)
{
    static const char create[] = "CREATE TABLE IF NOT EXISTS migrations ("
                                 " version integer PRIMARY KEY, name text NOT NULL,"
                                 " applied_at timestamptz NOT NULL DEFAULT now())";
    struct rows rows;
    if (!db_script(db, create, err) ||
        !db_query(db, "SELECT max(version) FROM migrations", DB_NO_ARGS, &rows, err))
        return false;
    *version = row_i64(rows, 0, 0);
    return true;
}

static bool apply(struct db *db, int64_t version, struct error *err)
{
    static const char record[] = "INSERT INTO migrations (version, name) VALUES ($1, $2)";
    const struct embedded_file *file = &embedded_migrations[version - 1];
    log_line("applying migration %s", file->name);
    if (!db_script(db, file->text, err))
        return fail_within(err, "migration %s", file->name);
    return db_query(db, record, DB_ARGS(db_i64(version), db_text(file->name)), NULL, err);
}

static bool migrate(struct db *db, void *context, struct error *err)
{
    (void)context;
    int64_t stored = 0, known = 0;
    while (embedded_migrations[known].name)
        known++;
    if (!db_lock_setup(db, err) || !read_version(db, &stored, err))
        return false;
    if (stored > known)
        return fail(err, ERR_CONFLICT,
                    "the database has schema %" PRId64 " but this release knows only %" PRId64
                    "; run a newer framegate-collector",
                    stored, known);

    for (int64_t version = stored + 1; version <= known; version++)
        if (!apply(db, version, err))
            return false;
    return true;
}

bool db_migrate(struct db *db, struct error *err)
{
    return check_encoding(db, err) && db_transaction(db, migrate, NULL, err);
}
