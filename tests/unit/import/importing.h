/* Imports text that a test holds in memory. */
#ifndef TESTS_UNIT_IMPORT_IMPORTING_H
#define TESTS_UNIT_IMPORT_IMPORTING_H

#include "runner/import/formats.h"
#include "tests/unit/harness/test.h"

struct bytes bytes_of(const char *text);

bool import_all(struct arena *arena, struct bytes contents, struct import_options options,
                struct imported *imported, struct error *err);

/* Gives the first run. */
bool import_bytes(struct arena *arena, struct bytes contents, const char *stream, struct run *run,
                  struct error *err);

/* These fail the test if the text is refused, or accepted. The second gives the message. */
struct run imported(struct arena *arena, const char *text, const char *stream);
const char *refusal(struct arena *arena, const char *text, const char *stream);

/* The same two with --frame-column. */
struct run imported_column(struct arena *arena, const char *text, const char *column);
const char *column_refusal(struct arena *arena, const char *text, const char *column);

/* JSON is easier to read in a test with single quotes. This makes them double. */
const char *json(struct arena *arena, const char *text);

/* A block's cell in one frame; all zero if it is absent there. */
struct cell cell_at(struct arena *arena, const struct run *run, const char *thread,
                    const char *path, uint32_t frame);

/* A fuzz_reader. What it accepts must survive being saved and read again. */
bool import_and_save(struct arena *arena, struct bytes contents, struct error *err);

#endif
