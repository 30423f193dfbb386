/* The formats we read. A file's content tells which it is in; its name does not matter. */
#ifndef RUNNER_IMPORT_FORMATS_H
#define RUNNER_IMPORT_FORMATS_H

#include "runner/import/load.h"
#include "runner/import/text/csv.h"
#include "runner/import/text/json_stream.h"

/* What one file holds. */
struct imported {
    const struct format *format;
    struct run *runs;
    size_t count;
};

typedef bool table_reader(struct arena *arena, struct csv *csv,
                          const struct import_options *options, struct run *run, struct error *err);

/* The stream is at the document's first token. The reader adds at least one run. */
typedef bool document_reader(struct arena *arena, struct json_stream *json,
                             const struct import_options *options, struct imported *imported,
                             struct error *err);

struct format {
    const char *title; /* for people */
    bool has_streams, has_markers, has_columns;
    bool is_unsure; /* files that hold no frames can look like it */

    /* Either a format that its first bytes give away, */
    bool (*recognise)(struct bytes start);
    bool (*read)(struct arena *arena, FILE *file, struct run *run, struct error *err);

    /* or a JSON document, known by a member of its outermost object, or of the first object in
     * its outermost array, or by a prefix that stands before JSON among other text, */
    const char *member, *item_member, *prefix;
    document_reader *read_document;

    /* or a table, known by its header or by a function that opens it. */
    csv_header_test *is_header;
    struct csv *(*open_table)(FILE *file, const struct import_options *options);
    table_reader *read_table;
};

/* Reads a seekable file. The format is set as soon as it is known, so a NULL there tells a file
 * that is no run from a damaged one. */
MUST_USE bool format_read(struct arena *arena, FILE *file, const struct import_options *options,
                          struct imported *imported, struct error *err);

#endif
