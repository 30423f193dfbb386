/* What repeated runs come to once warmup, loadings and the ends of turns are set apart. Summaries
 * outlive raw block data. */
#ifndef CORE_RUN_SUMMARY_H
#define CORE_RUN_SUMMARY_H

#include "core/base/codec.h"
#include "core/base/error.h"
#include "core/run/range.h"

enum {
    OF_FRAME_TIMES = 7, /* the last of those figures; figures.h has the others */
#define PLACE(name, ...) PLACE_OF_##name,
#define RECORDED_PLACE(member, name, ...) PLACE(name, )
    RUN_FIGURES(PLACE, RECORDED_PLACE)
#undef RECORDED_PLACE
#undef PLACE
    FIGURE_COUNT
};
extern const char *const figure_names[FIGURE_COUNT];

/* The database keeps `values` as an array, so their order never changes. */
struct frame_figures {
    union {
        struct {
            double mean_ms, median_ms, p95_ms, p99_ms, max_ms;
            double
                slowest_1pct_ms; /* the mean of the slowest 1% of frames: the "1% low" as a time */
            double hitch_pct;    /* the share of frames that are hitches */
            double warmup_ms;    /* all the warmup frames together */
#define MEMBER(name, ...) double name; /* NaN if unknown */
#define RECORDED_MEMBER(member, name, ...) double name;
            RUN_FIGURES(MEMBER, RECORDED_MEMBER)
#undef RECORDED_MEMBER
#undef MEMBER
        };
        double values[FIGURE_COUNT];
    };
};

/* A field's place in `values`. */
#define FIGURE(field) (offsetof(struct frame_figures, field) / sizeof(double))

/* The rows of figures.h, by their place. Other places have no label. */
extern const struct figure_terms {
    const char *label, *meaning;
    bool is_of_run; /* it is measured once a run, and so is unknown for a section */
} figure_terms[FIGURE_COUNT];

/* Its unit is MiB, and not a time or a share of frames. */
bool figure_is_memory(size_t figure);

/* What is kept of each block. Storage and the API go by this list, under these names. */
enum block_measure {
    BLOCK_TOTAL_MS, /* this one and those that follow are means per measured frame */
    BLOCK_SELF_MS,
    BLOCK_CALLS,
    BLOCK_WARMUP_SELF_MS, /* the last is a sum over the warmup frames */
    BLOCK_MEASURE_COUNT,
};
extern const char *const block_measure_names[BLOCK_MEASURE_COUNT];

/* The cell's share of a measure. Times stay in nanoseconds, whose sums are exact. */
static inline double cell_measure(struct cell cell, enum block_measure measure)
{
    if (measure == BLOCK_CALLS)
        return cell.calls;
    return (double)(measure == BLOCK_TOTAL_MS ? cell.total_ns : cell.self_ns);
}

/* How many of those make the measure's unit. */
static inline double cell_units(enum block_measure measure)
{
    return measure == BLOCK_CALLS ? 1 : NS_PER_MS;
}

struct block_summary {
    const char *thread, *path;
    bool wait;
    double *values[BLOCK_MEASURE_COUNT]; /* one for each run; NaN if the run lacks the block */
};

/* What is kept of each counter, over the measured frames. Summaries stored under schema 8 have
 * only the mean. */
enum counter_measure {
    COUNTER_MEAN,      /* of the frames that have a reading */
    COUNTER_PER_FRAME, /* the whole amount, divided among all frames */
    COUNTER_MIN,
    COUNTER_MAX,
    COUNTER_MEASURE_COUNT,
};
extern const char *const counter_measure_names[COUNTER_MEASURE_COUNT];

struct counter_summary {
    const char *name;
    double *values[COUNTER_MEASURE_COUNT]; /* one for each run; NaN without any reading */
};

struct section_summary {
    const char *name;
    size_t frames, warmup_frames;      /* in the first run; the former are the measured ones */
    struct frame_figures *runs, frame; /* as in a summary, but for those of a whole run */
};

struct loading_summary {
    const char *name;
    double *ms; /* one for each run; NaN if the run lacks it */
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
    struct section_summary *sections; /* those of the range */
    size_t section_count;
    struct loading_summary *loadings; /* those of the first run */
    size_t loading_count;
    bool
        is_partial; /* the runs together have more of either than one run may; the first are kept */
};

/* `warmup` is a number of frames or WARMUP_AUTO. Fails if a run has no frame after it. Names are
 * borrowed from the runs. */
MUST_USE bool summary_make(struct arena *arena, const struct run *runs, size_t run_count,
                           size_t warmup, struct summary *summary, struct error *err);

/* The same, of the frames in that range. */
MUST_USE bool summary_of_range(struct arena *arena, const struct run *runs, size_t run_count,
                               struct frame_range range, struct summary *summary,
                               struct error *err);

/* NULL if the summary has none of that name. */
const struct section_summary *summary_find_section(const struct summary *summary, const char *name);
const struct loading_summary *summary_find_loading(const struct summary *summary, const char *name);

/* The mean of one of a run's times over the frames that count; NaN if it has no such times. */
double run_counted_mean_ms(const struct run *run, const int64_t *times_ns,
                           const double *counted_ms);

/* block_order, for qsort and bsearch over block summaries. */
int block_summary_compare(const void *a, const void *b);

/* NULL if the summary has no such block. */
const struct block_summary *summary_find_block(const struct summary *summary, const char *thread,
                                               const char *path);

/* The main thread's blocks that lie in no other. Their totals make up the frame, but for the time
 * outside any block. */
const struct block_summary **summary_outermost(struct arena *arena, const struct summary *summary,
                                               size_t *count);

/* One of `values` from each of the figures, as an array. */
double *figures_column(struct arena *arena, const struct frame_figures *figures, size_t count,
                       size_t figure);

void frame_figures_fields(struct codec codec, struct frame_figures *figures);
json_t *frame_figures_to_json(const struct frame_figures *figures);

#endif
