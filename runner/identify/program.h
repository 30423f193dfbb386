/* A program's file: its hash, and what it says about its build. */
#ifndef RUNNER_IDENTIFY_PROGRAM_H
#define RUNNER_IDENTIFY_PROGRAM_H

#include "core/binary/binary.h"

#include <jansson.h>

/* Reads an ELF, PE or PDB file, and sets build.sha256. */
MUST_USE bool program_read(struct arena *arena, const char *path, struct binary *binary,
                           struct error *err);

/* The same for any file: one that cannot be understood has only its hash. A file is read once,
 * until it changes. The answer lasts as long as the process; NULL on failure. */
MUST_USE const struct binary *program_identify(const char *path, struct error *err);

/* Whether any file of code holds the probe or calls it; and whether an executable does. */
bool program_file_has_probe(const char *path);
bool program_has_probe(const char *path);

bool program_is_system_library(struct arena *arena, const char *path);

/* Whether it is one of the libraries that the runner puts into a program. */
bool program_is_injected(const char *path);

/* The files of code that a run loaded, as absolute paths: those that exist here, and are neither
 * the system's libraries nor ours. */
struct words program_own_modules(struct arena *arena, struct program_file program);

/* One hash of those, without `binary`, which may be NULL. NULL if there are none. */
const char *program_libraries_hash(struct arena *arena, struct program_file program,
                                   const char *binary);

/* The document of `framegate identify`. */
json_t *program_to_json(const struct binary *binary);

#endif
