/* Which column of a table holds the frames, in what unit, and whether as times or as a clock. */
#ifndef RUNNER_IMPORT_TABLES_FRAME_COLUMN_H
#define RUNNER_IMPORT_TABLES_FRAME_COLUMN_H

#include "runner/import/load.h"
#include "runner/import/text/csv.h"

struct frame_column {
    size_t position;
    const char *unit;
    double unit_ns;
    bool is_unit_assumed;
    bool *is_clock; /* of every column: it holds a running time */
};

/* Whether a title says "frame" and a unit, as in frame_ms or Frame Time (ms). */
csv_header_test frame_column_is_header;

/* Opens any other table that may hold frames: one with the column that the options name, or with a
 * title such as Time (ms), or a file of one number a line. NULL if the file is none of those. */
struct csv *frame_column_open(FILE *file, const struct import_options *options);

/* Leaves the table at its first row. */
MUST_USE bool frame_column_choose(struct arena *arena, struct csv *csv,
                                  const struct import_options *options, struct frame_column *frames,
                                  struct error *err);

/* Says that the column is missing, and lists those that the table has. Yields false. */
bool frame_column_refuse(const struct csv *csv, const struct import_options *options,
                         struct error *err);

/* Sets the run's source. */
void frame_column_describe(struct arena *arena, const struct csv *csv,
                           const struct frame_column *frames, struct run *run);

#endif
