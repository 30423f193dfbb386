/* From a path on the command line to runs. */
#ifndef RUNNER_IMPORT_LOAD_H
#define RUNNER_IMPORT_LOAD_H

#include "core/base/error.h"
#include "core/run/run.h"

/* Names the folders, among runs, that hold those of other builds. */
#define LOAD_EARLIER_PREFIX "earlier-"

/* NULL leaves the choice to the importer. */
struct import_options {
    const char *stream;
    const char *frame_marker;
    const char *frame_column; /* NAME, NAME:UNIT or, for a file without a header, UNIT */
    const char *section_marker, *loading_marker; /* patterns of the messages that are marks */
    enum side_name side; /* the runs to keep from a folder that holds both sides of an A/B test */
};

struct run_set {
    struct run *runs;
    const char **paths; /* of each run's file */
    size_t count;

    /* For the user, about the loading and not about any one run: files that were passed over,
     * options that had no effect, runs that do not belong together. */
    struct note *notes;
    size_t note_count;
};

/* Reads a file in any format we know, or a folder of them in natural name order. On success there
 * are 1 to SUBMISSION_MAX_RUNS runs. The same files always give the same runs, on any machine. */
MUST_USE bool load_runs(struct arena *arena, const char *path, const struct import_options *options,
                        struct run_set *set, struct error *err);

/* What shows that two runs are not repeats of one measurement, such as "binary"; or NULL. */
const char *runs_differ_in(const struct run *a, const struct run *b);

#endif
