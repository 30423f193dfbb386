/* From a text file's bytes to UTF-8. */
#ifndef RUNNER_IMPORT_TEXT_DECODE_H
#define RUNNER_IMPORT_TEXT_DECODE_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <stdio.h>

/* A seekable file as UTF-8: the file itself, or a temporary copy if a byte-order mark says that it
 * is UTF-16. NULL if it does not decode, with an error that begins with the line. */
MUST_USE FILE *decode_file(FILE *file, struct error *err);

/* Closes the copy, if that is what `decoded` is. */
void decode_close(FILE *decoded, FILE *file);

/* All of a file's text, as source.h reads it. NULL on failure. */
MUST_USE const char *decode_text(struct arena *arena, FILE *file, size_t max_bytes,
                                 struct error *err);

#endif
