/* The files of one archived build, as the runner and the collector describe them to each other. */
#ifndef CORE_BINARY_ARCHIVE_H
#define CORE_BINARY_ARCHIVE_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <jansson.h>

#define ARCHIVE_MAX_FILE_BYTES (UINT64_C(4) << 30)
#define ARCHIVE_MAX_FILES 10000
#define ARCHIVE_MAX_NAME_BYTES 255 /* of each part of a path */
#define ARCHIVE_MANIFEST "manifest.json"

enum archive_role {
    ARCHIVE_BINARY,
    ARCHIVE_SYMBOLS,
    ARCHIVE_PROFILE,
    ARCHIVE_ATTACHMENT,
    ARCHIVE_ROLE_COUNT,
};
extern const char *const archive_role_names[ARCHIVE_ROLE_COUNT];

struct archive_file {
    enum archive_role role;
    const char *name; /* a path that stays inside the folder it is fetched to, on any system */
    const char *sha256;
    size_t bytes;
};

struct archive_files {
    struct archive_file *items;
    size_t count;
    const struct archive_file *binary, *symbols; /* among the items, or NULL */
};

/* 64 lowercase hexadecimal digits. */
MUST_USE bool archive_check_hash(const char *text, struct error *err);

json_t *archive_file_to_json(const struct archive_file *file);

/* Checks the hashes, that the names are safe and distinct, and that there is one binary and at most
 * one symbol file, or else nothing but a profile. */
MUST_USE bool archive_files_from_json(struct arena *arena, const json_t *array,
                                      struct archive_files *files, struct error *err);

#endif
