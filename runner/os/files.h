/* Files and folders. Paths are UTF-8, and every failure names its path. */
#ifndef RUNNER_OS_FILES_H
#define RUNNER_OS_FILES_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <stdio.h>

enum file_kind {
    FILE_MISSING,
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_SPECIAL, /* a pipe, socket or device */
};

/* Follows links. */
enum file_kind file_kind(const char *path);
bool file_is_link(const char *path);

/* Text that changes whenever the file is written or replaced, as finely as the file system keeps
 * time. NULL if there is no such file. */
const char *file_stamp(struct arena *arena, const char *path);

/* File times advance in steps of up to 10 ms, so they can be this far behind the clock. */
#define FILE_TIME_STEP_S 0.02

/* When it was last written, on clock_unix_seconds. 0 if it is missing. */
double file_written_at(const char *path);

/* Sets that time to one before any checkout's. */
MUST_USE bool file_backdate(const char *path, struct error *err);

/* When it was last read; 0 if it is missing. Some file systems never change this. */
double file_read_at(const char *path);

/* A stretch of that clock. */
struct period {
    double from, until;
};
bool period_holds(struct period period, double written_at);

/* Whether a path means the same from any folder. */
bool file_is_absolute(const char *path);

/* A relative path as seen from the folder. An absolute one, and NULL, stay as they are. */
const char *file_from_folder(struct arena *arena, const char *folder, const char *path);

/* 0 if it is missing. */
uint64_t file_size(const char *path);

char *file_join(struct arena *arena, const char *folder, const char *name);
/* What follows the folder in the path, from its slash on; NULL if the path is not inside it. */
const char *file_within(const char *path, const char *folder);
/* The last part of a path; it points into `path`. */
const char *file_name(const char *path);
/* All before that part, without the slash. The path must have a folder. */
const char *file_folder(struct arena *arena, const char *path);

/* For reading, and always seekable: what comes from a pipe is kept aside first. NULL on failure. */
MUST_USE FILE *file_open(const char *path, struct error *err);

/* For reading bytes, at least one, that outlast the file. NULL on failure. */
MUST_USE FILE *file_open_memory(struct bytes contents, struct error *err);

/* An empty file without a name, to write and read back. NULL on failure. */
MUST_USE FILE *file_open_temporary(struct error *err);

/* For writing a file that must not exist yet. NULL on failure. */
MUST_USE FILE *file_open_new(const char *path, bool executable, struct error *err);

/* The same, and writes it whole. */
MUST_USE bool file_write_new(const char *path, struct bytes contents, bool executable,
                             struct error *err);

/* All of a file that file_open gave. The contents are followed by a zero byte. */
MUST_USE bool file_contents(struct arena *arena, FILE *file, size_t max_bytes,
                            struct bytes *contents, struct error *err);

/* file_open and file_contents in one. */
MUST_USE bool file_read(struct arena *arena, const char *path, size_t max_bytes,
                        struct bytes *contents, struct error *err);

/* The file appears whole or not at all. file_create never replaces one: it fails with
 * ERR_CONFLICT, also when two processes race. */
MUST_USE bool file_create(const char *path, struct bytes contents, struct error *err);
MUST_USE bool file_replace(const char *path, struct bytes contents, struct error *err);

/* Replaces `to` in that way. */
MUST_USE bool file_copy(const char *from, const char *to, struct error *err);

/* As far as it can. */
void file_remove(const char *path);

/* Renames a file or a folder, within one file system. */
MUST_USE bool file_move(const char *from, const char *to, struct error *err);

/* The absolute path of something that exists, with links resolved. NULL on failure. */
MUST_USE const char *file_absolute(struct arena *arena, const char *path, struct error *err);

/* Makes the file if it is missing. */
MUST_USE bool file_append(const char *path, struct bytes contents, struct error *err);

/* The file that a command's first word would start from `folder` (NULL for here), or NULL. */
const char *file_find_program(struct arena *arena, const char *name, const char *folder);

/* Makes missing parents too, and checks that files can be written there. */
MUST_USE bool folder_make(const char *path, struct error *err);

/* A new private folder among the system's temporary files, as an absolute path. NULL on failure. */
MUST_USE const char *folder_make_temporary(struct arena *arena, struct error *err);

/* The names in a folder, in natural order: run-2 before run-10. */
MUST_USE bool folder_list(struct arena *arena, const char *path, const char ***names, size_t *count,
                          struct error *err);

/* The first file below the folder for which `wanted` holds, or NULL. Links and .git are passed
 * over. */
const char *folder_find(struct arena *arena, const char *folder,
                        bool (*wanted)(const char *path, const void *context), const void *context);

/* Removes the folder and all it holds, as far as it can. Links are not followed. */
void folder_remove(const char *path);

#endif
