/* The formats we read. A file's content tells which it is in; its name does not matter. */
#ifndef RUNNER_IMPORT_FORMATS_H
#define RUNNER_IMPORT_FORMATS_H

#include "runner/import/load.h"
#include "runner/import/text/csv.h"

struct format {
    const char *title; /* for people */
    bool has_streams, has_markers;

    /* Either a format that its first bytes give away, */
    bool (*recognise)(struct bytes start);
    bool (*read)(struct arena *arena, FILE *file, struct run *run, struct error *err);

    /* or a table, known by its header. */
    csv_header_test *is_header;
    bool (*read_table)(struct arena *arena, struct csv *csv, const struct import_options *options,
                       struct run *run, struct error *err);
};

/* Reads a seekable file. `format` is set as soon as it is known, so a NULL there tells a file that
 * is no run from a damaged one. */
MUST_USE bool format_read(struct arena *arena, FILE *file, const struct import_options *options,
                          const struct format **format, struct run *run, struct error *err);

#endif
