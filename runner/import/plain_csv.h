/* The table that any engine can write: a row per frame, a frame_ms column, a column of total time
 * per block, and counters. See docs/importing.md. */
#ifndef RUNNER_IMPORT_PLAIN_CSV_H
#define RUNNER_IMPORT_PLAIN_CSV_H

#include "runner/import/load.h"
#include "runner/import/text/csv.h"

bool plain_csv_is_header(const struct csv_header *header);

MUST_USE bool plain_csv_read(struct arena *arena, struct csv *csv,
                             const struct import_options *options, struct run *run,
                             struct error *err);

#endif
