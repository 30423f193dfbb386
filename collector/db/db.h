/* One connection to PostgreSQL. Nothing here leaves state in the session, so any statement outside
 * a transaction may reach another server process, as it does behind PgBouncer.
 *
 * A failure that is worth trying again is ERR_UNAVAILABLE; any other is ERR_SYSTEM. */
#ifndef COLLECTOR_DB_DB_H
#define COLLECTOR_DB_DB_H

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <jansson.h>
#include <libpq-fe.h>

struct db;

/* `address` is a libpq URL or connection string. NULL on failure. */
MUST_USE struct db *db_open(const char *address, struct error *err);
void db_close(struct db *db);

/* False once the server has hung up, or if a transaction was left open. */
bool db_is_usable(struct db *db);

/* Frees the rows of every query so far. */
void db_forget(struct db *db);

struct db_arg {
    const void *data;
    size_t binary_size; /* 0 for text */
    char number[32];
};

struct db_arg db_text(const char *text); /* NULL is SQL's NULL */
struct db_arg db_i64(int64_t number);
struct db_arg db_id(int64_t id);        /* 0 is NULL */
struct db_arg db_figure(double number); /* NaN and infinity are NULL */
struct db_arg db_bool(bool flag);
struct db_arg db_bytes(struct bytes bytes); /* not empty */
struct db_arg db_json(struct arena *arena, const json_t *document);
struct db_arg db_document(struct arena *arena, json_t *document); /* and releases it */
struct db_arg db_figures(struct arena *arena, const double *numbers, size_t count);
struct db_arg db_ids(struct arena *arena, const int64_t *ids, size_t count);

struct db_args {
    const struct db_arg *items;
    size_t count;
};

#define DB_ARGS(...)                                                                               \
    ((struct db_args){ (const struct db_arg[]){ __VA_ARGS__ },                                     \
                       COUNT(((const struct db_arg[]){ __VA_ARGS__ })) })
#define DB_NO_ARGS ((struct db_args){ 0 })

/* Rows, and text read from them, last until db_forget. */
struct rows {
    const PGresult *result;
    size_t count;
};

/* `rows` may be NULL. */
MUST_USE bool db_query(struct db *db, const char *sql, struct db_args args, struct rows *rows,
                       struct error *err);

/* For a query that gives at most one row, of bytea or text; `bytes` has an entry for each column.
 * They are empty for NULL or without a row, are otherwise followed by a zero byte, and last only
 * until the next such query. */
MUST_USE bool db_query_bytes(struct db *db, const char *sql, struct db_args args,
                             struct bytes *bytes, struct error *err);

/* Several statements, without parameters. */
MUST_USE bool db_script(struct db *db, const char *sql, struct error *err);

/* Runs a COPY FROM STDIN on rows in its text format. */
MUST_USE bool db_copy(struct db *db, const char *sql, struct bytes rows, struct error *err);

/* Commits if `body` succeeds. After a deadlock it runs `body` again, so that must not reply. */
MUST_USE bool db_transaction(struct db *db, bool (*body)(struct db *, void *, struct error *),
                             void *context, struct error *err);

/* Makes collectors that start together take turns, until the transaction ends. */
MUST_USE bool db_lock_setup(struct db *db, struct error *err);

/* NULL reads as NULL, 0, false, NaN or JSON's null. */
const char *row_text(struct rows rows, size_t row, int column);
int64_t row_i64(struct rows rows, size_t row, int column);
bool row_bool(struct rows rows, size_t row, int column);
double row_figure(struct rows rows, size_t row, int column);
json_t *row_json(struct rows rows, size_t row, int column);
/* Exactly `count` numbers; NaN where the array has none. */
double *row_figures(struct arena *arena, struct rows rows, size_t row, int column, size_t count);

/* An array of the JSON in each row's first column. */
json_t *rows_json(struct rows rows);

/* A number, or an array of them, as PostgreSQL reads it. */
void db_write_figure(struct buffer *out, double number);
void db_write_figures(struct buffer *out, const double *numbers, size_t count);

#endif
