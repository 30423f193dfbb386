/* The token that administers the whole collector. */
#ifndef COLLECTOR_PROCESS_ADMIN_TOKEN_H
#define COLLECTOR_PROCESS_ADMIN_TOKEN_H

#include "collector/db/db.h"

/* FRAMEGATE_ADMIN_TOKEN, or NULL. */
MUST_USE bool admin_token_from_environment(const char **token, struct error *err);

/* A `given` token replaces the stored one. Otherwise one is generated if the database has none.
 * `path` becomes the file in `folder` that holds the token, or NULL if there is no such file. */
MUST_USE bool admin_token_settle(struct arena *arena, struct db *db, const char *given,
                                 const char *folder, const char **path, struct error *err);

#endif
