/* An archive names the files of one build, and makes them visible. Archives come as the API shows
 * them. */
#ifndef COLLECTOR_STORE_ARCHIVES_H
#define COLLECTOR_STORE_ARCHIVES_H

#include "collector/store/projects.h"

/* Where a debugger looks for a file. */
struct symbol_key {
    const char *key, *sha256;
};

struct archive_record {
    struct bytes digest;
    const char *revision, *variant;
    const char *sha256, *build_id; /* of the binary */
    bool is_profile;               /* it has none, and `sha256` is the profile's */
    const json_t *build, *files;
    struct symbol_key *keys;
    size_t key_count;
};

struct archive_filter {
    bool profiles; /* those without a binary, in place of those with one */
    const char *revision, *variant;
    const char *identity; /* the hash or build id */
    struct page page;
};

/* Until the transaction ends, nobody else adds or removes archives or removes files. Inserting and
 * deleting need it. */
MUST_USE bool store_archives_lock(struct store *store, struct error *err);

/* `created` becomes false if the very same was stored before. Files that have waited a day for an
 * archive are removed. */
MUST_USE bool store_archive_insert(struct store *store, const struct archive_record *record,
                                   int64_t *id, bool *created, struct error *err);

/* Also removes the files that no other archive holds. */
MUST_USE bool store_archive_delete(struct store *store, int64_t id, struct error *err);

MUST_USE bool store_archive_get(struct store *store, int64_t id, json_t **shown, struct error *err);

/* The newest first, and without their files. */
MUST_USE bool store_archives_list(struct store *store, const struct archive_filter *filter,
                                  json_t **shown, struct error *err);

#endif
