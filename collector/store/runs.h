/* A run is stored twice: its file, which may expire, and its outline, which stays. */
#ifndef COLLECTOR_STORE_RUNS_H
#define COLLECTOR_STORE_RUNS_H

#include "collector/base/spool.h"
#include "collector/store/submissions.h"

struct stored_run {
    size_t frame_count, file_bytes;
    bool expired;
    struct frame_figures frame;
};

MUST_USE bool store_runs_insert(struct store *store, const struct upload *upload,
                                struct error *err);

/* For a repeated upload: brings back the files, if they have expired. */
MUST_USE bool store_runs_restore(struct store *store, const struct upload *upload,
                                 struct error *err);

/* An entry for each of the submission's runs. */
MUST_USE bool store_runs_list(struct store *store, const struct submission *submission,
                              struct stored_run **runs, struct error *err);

/* These append a .fgrun to the spool. Runs count from 1. The first gives the outline if the file
 * has expired. */
MUST_USE bool store_run_file(struct store *store, int64_t submission, int64_t number,
                             struct spool *spool, struct error *err);
MUST_USE bool store_run_outline(struct store *store, int64_t submission, int64_t number,
                                struct spool *spool, struct error *err);

#endif
