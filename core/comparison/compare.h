/* The one comparison engine: two sides, history and a policy go in, and a comparison comes out.
 * docs/verdict.md has the method. */
#ifndef CORE_COMPARISON_COMPARE_H
#define CORE_COMPARISON_COMPARE_H

#include "core/comparison/comparison.h"
#include "core/policy/policy.h"

/* How many jobs of history the engine needs to know their spread, and how many it can use. */
#define MIN_HISTORY 8
#define MAX_HISTORY 60

/* A pass takes these pairs unless fewer are asked for. Remembered noise cannot stand in for them,
 * since fewer runs of head more often miss a stall or a slowdown that only some of its runs have.
 */
#define DEFAULT_MIN_PAIRS 6

struct side {
    const struct run *runs;                 /* outlines will do when `summary` is given */
    size_t run_count;                       /* 0 for a base that does not exist */
    const struct summary *summary;          /* as it was stored; NULL to make one from the runs */
    const char *commit, *benchmark_version; /* NULL when there is none */
    const char *machine; /* the name it was filed under; NULL to go by the runs' own */
    bool in_history;     /* it is no pull request, but was filed as its branch's history */
};

/* A block's time in each job of the input's history; NaN where the job lacks it. */
struct block_history {
    const char *thread, *path;
    const double *total_ms,
        *self_ms; /* the first may be NULL unless a gate or rule names a block */
};

/* block_order, for qsort and bsearch. */
int block_history_compare(const void *first, const void *second);

struct comparison_input {
    const char *benchmark, *variant; /* NULL when there is none */
    struct side base, head;
    enum schedule schedule; /* paired ones match the i-th runs */
    struct policy policy;

    /* Head's solo runs. Absolute limits cannot use lockstep's times, and are undecided
     * without these. */
    const struct run *solo;
    size_t solo_count;

    /* Pairs are being added until the verdict is clear, so each look is held to a stricter level.
     * Judge only when compare_look_is_due, and once more when time runs out. */
    bool sequential;

    /* With these it is also judged after two and four pairs in lockstep, and can pass from
     * `min_pairs` on, where 0 is the default. The runs are each side's solo runs, in pairs. */
    const struct noise *noise;
    const struct run *base_alone, *head_alone;
    size_t alone_count, min_pairs;
    const struct early_look *early; /* the engine's own */

    /* Faster is as much a finding as slower, as in a table of builds. Intervals are then even, and
     * those of all policy.job_benchmarks comparisons hold together 19 times in 20. */
    bool two_sided;

    /* For SCHEDULE_STORED: `summary.frame` of the series' history submissions, oldest first and
     * ending with the baseline's; and how many commits the baseline lies behind the one asked for.
     */
    const struct frame_figures *history;
    size_t history_count;
    size_t baseline_distance;

    /* Likewise for the blocks, in the order of block_history_compare. */
    const struct block_history *block_histories;
    size_t block_history_count;

    struct explanation explanation; /* for comparison_explain, if it is known beforehand */
    bool ran_own_code;              /* the caller has checked that each side did */
    struct caveats caveats;         /* what the caller knows, such as why lockstep was given up */
};

/* Fails on input that cannot be compared, such as a warmup that leaves no frame or unequal numbers
 * of paired runs. The comparison borrows from the input, and the arena also gets all that was
 * needed on the way; comparison_copy gives one that can outlast both. */
MUST_USE bool comparison_make(struct arena *arena, const struct comparison_input *input,
                              struct comparison *comparison, struct error *err);

/* The time of a run's frames, without the first and without loadings. */
double compare_run_ms(const struct run *run);

/* Whether a sequential comparison is to be judged with the pairs that it has. Before the first of
 * compare_next_look's counts it is only if runs are long, and in lockstep. */
bool compare_look_is_due(const struct comparison_input *input);

/* The next number of pairs, above `pairs`, at which a sequential comparison is judged. It is even,
 * so that orders stay balanced. The last look is at SUBMISSION_MAX_RUNS; after it comes 0. */
size_t compare_next_look(size_t pairs);

#endif
