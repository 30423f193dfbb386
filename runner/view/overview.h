/* What `show` and `run` say about a set of runs. With several, each figure is the median over the
 * runs, except the longest frame. */
#ifndef RUNNER_VIEW_OVERVIEW_H
#define RUNNER_VIEW_OVERVIEW_H

#include "core/report/page.h"
#include "core/run/summary.h"
#include "runner/import/load.h"

/* Times are per measured frame. */
struct block_overview {
    const char *thread, *path;
    bool wait;
    double total_ms, self_ms;
    double calls_per_frame, calls;
};

struct overview {
    const struct run_set *set;
    struct summary summary;
    size_t frames;                 /* in a run, warmup included */
    size_t *measured_frames;       /* in each run */
    struct block_overview *blocks; /* one for each of the summary's */
    double *counter_means;         /* likewise */
    struct note *notes;            /* the set's and the runs', each once */
    size_t note_count;
};

MUST_USE bool overview_make(struct arena *arena, const struct run_set *set, size_t warmup,
                            struct overview *overview, struct error *err);

/* The document of docs/commands.md. */
json_t *overview_to_json(const struct overview *overview);

/* `brief` gives the heaviest blocks in place of the trees and counters. */
void overview_write(const struct page *page, const char *title, const struct overview *overview,
                    bool brief);

#endif
