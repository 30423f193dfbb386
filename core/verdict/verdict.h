/* The one comparison engine. It takes two sides, history and a policy, and gives the document that
 * docs/results.md describes. Reports and the dashboard render that and decide nothing. */
#ifndef CORE_VERDICT_VERDICT_H
#define CORE_VERDICT_VERDICT_H

#include "core/run/summary.h"
#include "core/verdict/policy.h"

/* Raised whenever the same input can get another verdict. */
#define VERDICT_ENGINE 1

/* How many jobs of history the engine needs to know their spread, and how many it can use. */
#define MIN_HISTORY 8
#define VERDICT_MAX_HISTORY 60

/* From best to worst. A job's verdict is the worst of its benchmarks'. */
enum verdict {
    VERDICT_IMPROVEMENT,
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE,
    VERDICT_NO_BASELINE,
    VERDICT_INCOMPARABLE,
    VERDICT_REGRESSION,
    VERDICT_COUNT,
};
extern const char *const verdict_names[VERDICT_COUNT];

struct side {
    const struct run *runs; /* outlines will do when `summary` is given, unless a block is gated */
    size_t run_count;       /* 0 for a base that does not exist */
    const struct summary *summary;          /* as it was stored; NULL to make one from the runs */
    const char *commit, *benchmark_version; /* NULL when there is none */
    const char *machine; /* the name it was filed under; NULL to go by the runs' own */
    bool in_history;     /* it is no pull request, but was filed as its branch's history */
};

/* A block's total time in those jobs of history that have it, oldest first. */
struct block_history {
    const char *thread, *path;
    const double *total_ms;
    size_t count;
};

/* block_order, for qsort and bsearch. */
int block_history_compare(const void *first, const void *second);

struct comparison_input {
    const char *benchmark, *variant; /* NULL when there is none */
    struct side base, head;
    enum schedule schedule; /* paired ones match the i-th runs */
    struct policy policy;

    /* Head's runs made alone. Absolute limits cannot use lockstep's times, and are undecided
     * without these. */
    const struct run *solo;
    size_t solo_count;

    /* Pairs are being added until the verdict is clear, so each look is held to a stricter level.
     * Judge only at the counts that verdict_next_look gives, and once more when time runs out. */
    bool sequential;

    /* Faster is as much a finding as slower, as in a table of builds. Intervals are then even, and
     * those of all policy.job_benchmarks comparisons hold together 19 times in 20. */
    bool two_sided;

    /* For SCHEDULE_STORED: `summary.frame` of the series' history submissions, oldest first and
     * ending with the baseline's (when a block is gated, its total time stands in for `mean_ms` and
     * `median_ms`); and how many commits the baseline lies behind the one asked for.
     */
    const struct frame_figures *history;
    size_t history_count;
    size_t baseline_distance;

    /* Likewise for the blocks that rules name, in the order of block_history_compare. */
    const struct block_history *block_histories;
    size_t block_history_count;

    const struct note *caveats; /* what the caller knows, such as why lockstep was given up */
    size_t caveat_count;
};

/* The result, which the caller owns; NULL on input that cannot be judged, such as a warmup that
 * leaves no frame or unequal numbers of paired runs. */
MUST_USE json_t *verdict_judge(const struct comparison_input *input, struct error *err);

/* A verdict that this release does not know counts as inconclusive. */
enum verdict verdict_of(const json_t *result);

/* What the result asks of the exit code: a pass when it is report-only. */
enum verdict verdict_enforced(const json_t *result);

/* Neither passed nor failed. */
bool verdict_is_undecided(enum verdict verdict);

/* The next number of pairs, above `pairs`, at which a sequential comparison is judged. It is even,
 * so that orders stay balanced. The last look is at SUBMISSION_MAX_RUNS; after it comes 0. */
size_t verdict_next_look(size_t pairs);

#endif
