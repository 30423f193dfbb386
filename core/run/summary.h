/* What repeated runs come to once warmup is set apart. Summaries outlive raw block data. */
#ifndef CORE_RUN_SUMMARY_H
#define CORE_RUN_SUMMARY_H

#include "core/base/error.h"
#include "core/run/run.h"

#include <jansson.h>

#define WARMUP_AUTO SIZE_MAX

struct frame_figures {
    double mean_ms, median_ms, p95_ms, p99_ms, max_ms;
    double slowest_1pct_ms; /* the mean of the slowest 1% of frames: the "1% low" as a time */
    double hitch_pct;       /* the share of frames that are hitches */
    double warmup_ms;       /* all the warmup frames together */
};

/* Each array has an entry per run: a mean per measured frame, or NaN if the run lacks the block. */
struct block_summary {
    const char *thread, *path;
    bool wait;
    double *self_ms, *total_ms, *calls;
    double *warmup_self_ms; /* not a mean: the sum over the warmup frames */
};

struct counter_summary {
    const char *name;
    double *mean; /* per run, over the measured frames that have a reading; NaN without any */
};

struct summary {
    size_t run_count;
    size_t warmup_frames;
    struct frame_figures *runs;
    struct frame_figures frame; /* each figure's median over the runs, except the largest max_ms */
    struct block_summary *blocks; /* ordered by block_order */
    size_t block_count;
    struct counter_summary *counters; /* ordered by name */
    size_t counter_count;
};

/* `warmup` is a number of frames or WARMUP_AUTO. Fails if a run has no frame after it, or if the
 * runs together have more than RUN_MAX_BLOCKS blocks. Names are borrowed from the runs. */
MUST_USE bool summary_make(struct arena *arena, const struct run *runs, size_t run_count,
                           size_t warmup, struct summary *summary, struct error *err);

/* The one cut that suits all these runs of a program. */
size_t summary_detect_warmup(const struct run *runs, size_t run_count);

/* The frame times of a run in milliseconds, warmup included. */
double *run_frames_ms(struct arena *arena, const struct run *run);

/* block_order, for qsort and bsearch over block summaries. */
int block_summary_compare(const void *a, const void *b);

/* One field of each of the figures, as an array. */
#define FIGURES_COLUMN(arena, figures, count, field)                                               \
    frame_figures_column(arena, figures, count, offsetof(struct frame_figures, field))
double *frame_figures_column(struct arena *arena, const struct frame_figures *figures, size_t count,
                             size_t offset);

json_t *frame_figures_to_json(const struct frame_figures *figures);

#endif
