/* The contents of archives, by SHA-256. They are written and read a piece at a time. */
#ifndef COLLECTOR_STORE_ARCHIVE_FILES_H
#define COLLECTOR_STORE_ARCHIVE_FILES_H

#include "collector/store/projects.h"
#include "core/binary/binary.h"

#define ARCHIVE_PIECE_BYTES ((size_t)1 << 20)

struct stored_file {
    const char *sha256;
    size_t bytes;
    struct binary binary; /* its format, its identity and what it has; nothing of its build */
};

/* Call it in a transaction. `contents` are a mapped spool's. `created` becomes false if the
 * project had them already. */
MUST_USE bool store_file_insert(struct store *store, const struct stored_file *file,
                                struct bytes contents, bool *created, struct error *err);

/* Also finds a file that no archive holds yet. */
MUST_USE bool store_file_find(struct store *store, const char *sha256, struct stored_file *file,
                              struct error *err);

/* These find only what an archive holds, and set just the hash and the size. */
MUST_USE bool store_file_find_archived(struct store *store, const char *sha256,
                                       struct stored_file *file, struct error *err);
MUST_USE bool store_file_find_by_key(struct store *store, const char *key, struct stored_file *file,
                                     struct error *err);

/* Those of an array of hashes that the project lacks, each once. */
MUST_USE bool store_files_missing(struct store *store, const json_t *hashes, json_t **missing,
                                  struct error *err);

/* Fills `piece` with exactly `size` bytes. */
MUST_USE bool store_file_piece(struct store *store, const char *sha256, size_t index,
                               uint8_t *piece, size_t size, struct error *err);

#endif
