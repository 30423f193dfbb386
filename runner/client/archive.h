/* The collector's archive of builds. Files pass through in small pieces, whatever their size. */
#ifndef RUNNER_CLIENT_ARCHIVE_H
#define RUNNER_CLIENT_ARCHIVE_H

#include "core/binary/archive.h"
#include "runner/client/collector.h"

struct archive_source {
    const char *path;
    struct archive_file file;
    bool sent; /* set by archive_send, if the collector lacked it */
};

struct archive_request {
    const char *commit;
    const char *variant; /* NULL for the default */
    json_t *build;
    struct archive_source *sources;
    size_t source_count;
};

MUST_USE bool archive_check_size(const char *path, struct error *err);

/* `sha256` is NULL if the file has yet to be hashed. */
MUST_USE bool archive_add(struct arena *arena, struct archive_request *request,
                          enum archive_role role, const char *path, const char *name,
                          const char *sha256, struct error *err);

/* Adds a profile's files, in the folder ARCHIVE_PROFILE_FOLDER. */
#define ARCHIVE_PROFILE_FOLDER "profile"
MUST_USE bool archive_add_profile(struct arena *arena, struct archive_request *request,
                                  const char *profile, struct error *err);

/* Uploads the files that the collector lacks, and gives the archive as it was stored. */
MUST_USE json_t *archive_send(const struct collector *collector,
                              const struct archive_request *request, struct error *err);

/* Of the archives whose binary has that hash or build id, the newest. */
MUST_USE json_t *archive_find(const struct collector *collector, const char *identity,
                              struct error *err);

/* Writes an archive's files and manifest into a new folder, which appears whole or not at all. */
MUST_USE bool archive_fetch(const struct collector *collector, const json_t *archive,
                            const char *folder, struct error *err);

/* The debug file with that build id, from the collector that the environment names. NULL if there
 * is no collector, or it has none. */
FILE *archive_open_debug_file(const char *build_id);

#endif
