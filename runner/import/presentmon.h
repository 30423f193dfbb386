/* The CSV files of PresentMon, in the layouts of all its releases, and of OCAT. */
#ifndef RUNNER_IMPORT_PRESENTMON_H
#define RUNNER_IMPORT_PRESENTMON_H

#include "runner/import/load.h"
#include "runner/import/text/csv.h"

bool presentmon_is_header(const struct csv_header *header);

MUST_USE bool presentmon_read(struct arena *arena, struct csv *csv,
                              const struct import_options *options, struct run *run,
                              struct error *err);

#endif
