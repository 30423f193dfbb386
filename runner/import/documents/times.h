/* Arrays of times in ms, as JSON documents hold them. */
#ifndef RUNNER_IMPORT_DOCUMENTS_TIMES_H
#define RUNNER_IMPORT_DOCUMENTS_TIMES_H

#include "core/run/run.h"
#include "runner/import/text/json_stream.h"

/* NaN stands for whatever is no number. */
struct times {
    double *ms;
    size_t count;
};

/* Appends the array that the stream is at. Any other value adds nothing. */
MUST_USE bool times_read(struct arena *arena, struct json_stream *json, struct times *times,
                         struct error *err);

/* The same for an array of other values, each of which `read` takes and makes a number. */
MUST_USE bool times_read_with(struct arena *arena, struct json_stream *json,
                              double (*read)(struct json_stream *), struct times *times,
                              struct error *err);

/* False if all are zero or no number. */
bool times_were_measured(struct times times);

/* A series beside the frames, with an entry for each. It is left out if it is all zero. */
struct companion {
    const char *thread; /* NULL for a counter */
    const char *name;
    bool wait;
    struct times times;
};

/* Fills the run's frames, blocks and counters. Frames without a time are left out, with a note. */
MUST_USE bool times_to_run(struct arena *arena, struct times frames,
                           const struct companion *companions, size_t count, struct run *run,
                           struct error *err);

#endif
