#ifndef COLLECTOR_DB_MIGRATE_H
#define COLLECTOR_DB_MIGRATE_H

#include "collector/db/db.h"

/* Applies the embedded migrations that the database lacks, all or none. Refuses a database that a
 * later release has migrated. */
MUST_USE bool db_migrate(struct db *db, struct error *err);

#endif
