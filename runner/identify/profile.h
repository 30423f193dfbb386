/* The identity of the profile that a PGO build consumed. */
#ifndef RUNNER_IDENTIFY_PROFILE_H
#define RUNNER_IDENTIFY_PROFILE_H

#include "core/base/arena.h"
#include "core/base/error.h"

/* A file stands for itself. A folder stands for the .gcda, .profdata and .pgd files anywhere in it,
 * so a build folder will do. The paths begin with `path`. */
MUST_USE bool profile_files(struct arena *arena, const char *path, struct words *files,
                            struct error *err);

/* The name of one of those files within the profile at `path`. */
const char *profile_file_name(const char *path, const char *file);

/* Writes the profile's files into a folder, under those names. */
MUST_USE bool profile_copy(struct arena *arena, const char *path, const char *folder,
                           struct error *err);

/* The hash covers the files' contents, but not their names or the stamp that GCC gives each
 * compilation. Raw profiles, which no compiler consumes, are refused. NULL on failure. */
MUST_USE const char *profile_hash(struct arena *arena, const char *path, struct error *err);

/* Fails if the profile is of gcc's, was written just before `since`, and none of its files has been
 * read from then on. gcc only warns of that, and its output does not show it. */
MUST_USE bool profile_check_read(struct arena *arena, const char *path, double since,
                                 struct error *err);

#endif
