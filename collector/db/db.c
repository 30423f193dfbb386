#include "collector/db/db.h"

#include "core/base/text.h"

#include <assert.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ARGS 32
#define MAX_ATTEMPTS 5
#define SETUP_LOCK INT64_C(0x6672616d65676174) /* "framegat" */

struct db {
    PGconn *connection;
    struct arena arena;
    PGresult **results;
    size_t result_count;
    PGresult *bytes_result;
    bool lost_race; /* the last failure was a deadlock or a serialisation failure */
};

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

static int first_line_size(const char *message)
{
    return (int)strcspn(message, "\n");
}

struct db *db_open(const char *address, struct error *err)
{
    /* libpq's own complaint would quote the address, password and all. */
    PQconninfoOption *parsed = PQconninfoParse(address, NULL);
    if (!parsed) {
        fail(err, ERR_USAGE, "the database's address is not like postgresql://USER@HOST/NAME");
        return NULL;
    }
    PQconninfoFree(parsed);

    /* The address may override what comes before it. Those are for failing over: a host that
     * has vanished is given up, and a replica is passed over until it is promoted. */
    static const char *const keys[] = { "connect_timeout",  "keepalives_idle",
                                        "tcp_user_timeout", "target_session_attrs",
                                        "application_name", "dbname",
                                        "client_encoding",  NULL };
    const char *const values[] = { "5",     "10",   "30000", "read-write", "framegate-collector",
                                   address, "UTF8", NULL };
    PGconn *connection = PQconnectdbParams(keys, values, true);
    if (PQstatus(connection) != CONNECTION_OK) {
        const char *why = PQerrorMessage(connection);
        fail(err, ERR_UNAVAILABLE, "cannot reach the database: %.*s", first_line_size(why), why);
        PQfinish(connection);
        return NULL;
    }
    PQsetNoticeProcessor(connection, ignore_notice, NULL);

    struct db *db = memory_resize(NULL, sizeof *db);
    *db = (struct db){ .connection = connection };
    return db;
}

void db_close(struct db *db)
{
    if (!db)
        return;
    db_forget(db);
    PQfinish(db->connection);
    free(db);
}

bool db_is_usable(struct db *db)
{
    /* An idle server has nothing to say but goodbye. */
    struct pollfd socket = { .fd = PQsocket(db->connection), .events = POLLIN };
    return PQtransactionStatus(db->connection) == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}

void db_forget(struct db *db)
{
    for (size_t i = 0; i < db->result_count; i++)
        PQclear(db->results[i]);
    PQclear(db->bytes_result);
    arena_free(&db->arena);
    *db = (struct db){ .connection = db->connection };
}

/* Classes of SQLSTATE: connection, rolled back, out of resources, shutting down; and a server that
 * has become a read-only replica. */
static bool is_passing_trouble(const char *state)
{
    static const char *const prefixes[] = { "08", "40", "53", "57", "25006" };
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (text_starts_with(state, prefixes[i]))
            return true;
    return false;
}

static bool succeeded(struct db *db, const PGresult *result, struct error *err)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN)
        return true;

    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *why = PQerrorMessage(db->connection);
    db->lost_race = state && text_starts_with(state, "40");
    return fail(err, !state || is_passing_trouble(state) ? ERR_UNAVAILABLE : ERR_SYSTEM,
                "the database said: %.*s", first_line_size(why), why);
}

static bool finish(struct db *db, PGresult *result, struct error *err)
{
    bool ok = succeeded(db, result, err);
    PQclear(result);
    return ok;
}

static PGresult *execute(struct db *db, const char *sql, struct db_args args, bool binary_result)
{
    const char *values[MAX_ARGS];
    int sizes[MAX_ARGS], formats[MAX_ARGS];
    assert(args.count <= MAX_ARGS);
    for (size_t i = 0; i < args.count; i++) {
        const struct db_arg *arg = &args.items[i];
        values[i] = arg->number[0] ? arg->number : arg->data;
        sizes[i] = (int)arg->binary_size;
        formats[i] = arg->binary_size > 0;
    }
    return PQexecParams(db->connection, sql, (int)args.count, NULL, values, sizes, formats,
                        binary_result);
}

bool db_query(struct db *db, const char *sql, struct db_args args, struct rows *rows,
              struct error *err)
{
    PGresult *result = execute(db, sql, args, false);
    if (!rows)
        return finish(db, result, err);
    *arena_push(&db->arena, db->results, db->result_count) = result;
    *rows = (struct rows){ result, (size_t)PQntuples(result) };
    return succeeded(db, result, err);
}

bool db_query_bytes(struct db *db, const char *sql, struct db_args args, struct bytes *bytes,
                    struct error *err)
{
    PQclear(db->bytes_result);
    const PGresult *result = db->bytes_result = execute(db, sql, args, true);
    for (int column = 0; column < PQnfields(result); column++)
        bytes[column] = PQntuples(result) == 0
                            ? (struct bytes){ 0 }
                            : (struct bytes){ (const uint8_t *)PQgetvalue(result, 0, column),
                                              (size_t)PQgetlength(result, 0, column) };
    return succeeded(db, result, err);
}

bool db_script(struct db *db, const char *sql, struct error *err)
{
    return finish(db, PQexec(db->connection, sql), err);
}

bool db_copy(struct db *db, const char *sql, struct bytes rows, struct error *err)
{
    if (!db_script(db, sql, err))
        return false;

    /* Whatever goes wrong while sending shows in the result. */
    bool sent = PQputCopyData(db->connection, (const char *)rows.data, (int)rows.size) == 1;
    PQputCopyEnd(db->connection, sent ? NULL : "the rows could not be sent");
    bool ok = finish(db, PQgetResult(db->connection), err);
    PQclear(PQgetResult(db->connection));
    return ok;
}

bool db_transaction(struct db *db, bool (*body)(struct db *, void *, struct error *), void *context,
                    struct error *err)
{
    for (int attempt = 1;; attempt++) {
        /* Finding the row that an insert collided with depends on this level. */
        db->lost_race = false;
        if (db_script(db, "BEGIN ISOLATION LEVEL READ COMMITTED", err) && body(db, context, err) &&
            db_script(db, "COMMIT", err))
            return true;
        PQclear(PQexec(db->connection, "ROLLBACK"));
        if (!db->lost_race || attempt == MAX_ATTEMPTS)
            return false;
    }
}

bool db_lock_setup(struct db *db, struct error *err)
{
    return db_query(db, "SELECT pg_advisory_xact_lock($1)", DB_ARGS(db_i64(SETUP_LOCK)), NULL, err);
}
