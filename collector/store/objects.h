/* The pieces of raw runs and archived files, which are in the database or in the object store.
 *
 * A piece always arrives in the database, so no upload depends on the store. It is moved later: the
 * object is written first, and then the row gives up its bytes for the key. A key is written once
 * and named by one row, so an interrupted move leaves only an unused object, for sweep.h. */
#ifndef COLLECTOR_STORE_OBJECTS_H
#define COLLECTOR_STORE_OBJECTS_H

#include "collector/store/projects.h"

/* For the start. Fails if --objects is missing, refuses us, or names a store that lacks this
 * database's objects. A store that is down is only logged. */
MUST_USE bool store_objects_check(struct store *store, struct error *err);

/* Comes before any change to the store, with the row of object_store locked. Fails unless this
 * collector's store is the one that holds the database's objects. */
MUST_USE bool store_objects_confirm(struct store *store, struct error *err);

/* The statement selects a piece's `data` and `object`. The buffer is left empty without a row. */
MUST_USE bool store_piece_read(struct store *store, const char *sql, struct db_args args,
                               struct buffer *piece, struct error *err);

/* Whether a move could have made this key. */
bool store_is_object_key(const char *folder, const char *key);

/* A worker_job: moves some pieces to the store, if any are waiting. */
MUST_USE bool store_move_next(struct store *store, bool *worked, struct error *err);

#endif
