/* Tables of builds. They are read back as the API shows them. */
#ifndef COLLECTOR_STORE_BUILDS_H
#define COLLECTOR_STORE_BUILDS_H

#include "collector/store/projects.h"
#include "core/builds/table.h"

/* `created` becomes false if the very same table was stored before. */
MUST_USE bool store_builds_insert(struct store *store, const char *machine,
                                  const struct builds_table *table, int64_t *id, bool *created,
                                  struct error *err);

/* ERR_NOT_FOUND if the project has no such table. */
MUST_USE bool store_builds_get(struct store *store, int64_t id, json_t **shown, struct error *err);

/* Newest first. NULL and zero match anything. */
MUST_USE bool store_builds_list(struct store *store, const char *revision, bool only_profile_checks,
                                struct page page, json_t **shown, struct error *err);

#endif
