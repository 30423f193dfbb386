/* What comparing two sides found. docs/results.md describes the same as JSON. Reports show it and
 * decide nothing. An unknown figure is NaN, and unknown text is NULL. */
#ifndef CORE_COMPARISON_COMPARISON_H
#define CORE_COMPARISON_COMPARISON_H

#include "core/comparison/caveats.h"
#include "core/explain/explanation.h"
#include "core/policy/policy.h"
#include "core/run/summary.h"

/* Raised whenever the same input can get another verdict. */
#define COMPARISON_ENGINE 3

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

/* A change with the bounds that decide: `low` must be above zero to fail, and `high` below the
 * threshold to pass. */
struct interval {
    double change, low, high;
};

/* How one figure moved against its threshold, from best to worst. */
enum movement {
    MOVEMENT_FELL,
    MOVEMENT_HELD,
    MOVEMENT_UNCLEAR,
    MOVEMENT_ROSE,
};

struct metric {
    bool measured;
    struct interval percent;
    double threshold_pct;
    enum movement movement;

    /* Not in the JSON. */
    bool suspected;        /* it looks to have risen by the threshold, though that may be chance */
    int against_mean;      /* -1, 0 or 1: it changed less than the mean did, alike, or more */
    double detectable_pct; /* the rise that would show four times in five */
    double pair_spread;    /* as in struct pair_spread */
};

/* What is judged, in the order that documents list it. docs/verdict.md describes each. */
enum metric_name {
    METRIC_TYPICAL,
    METRIC_MEAN,
    METRIC_STALLS, /* in percentage points of frames */
    METRIC_CPU,    /* only reported */
    METRIC_WORK,
    METRIC_THREADS, /* only reported: work that rose on a resource with slack */
    METRIC_FILTERED,
    METRIC_WITH_DELAYS,
    METRIC_WITH_WARMUP,
    METRIC_WITH_SHUTDOWN,
    METRIC_COUNT,
};
extern const char *const metric_names[METRIC_COUNT];

/* How far pairs differ: standard deviations of the logarithm of head over base. That of work is a
 * share of the whole frame. */
struct pair_spread {
    double metrics[METRIC_COUNT];
    double
        by_frames; /* the part of the mean's that the frames explain; NaN if none is to be kept */
};

/* The best estimate of the mean time of the frame, or of the gated block. */
struct frame_change {
    double base_ms, head_ms;
    struct interval percent; /* unknown if it rose from zero */
    bool undisturbed;        /* it leaves out the frames that something disturbed */
    double detectable_pct;
};

/* In place of a role, for the threads that have no blocks. */
#define UNNAMED_THREADS "other threads"

/* What METRIC_WORK and METRIC_THREADS are about. */
struct work_change {
    const char *thread, *slack_thread;
    double base_ms, head_ms;
    size_t rate_hz; /* that frames are held to; 0 if nothing shows that they are */

    double pair_spread; /* the largest of any work that was judged; not in the JSON */
};

/* Both are NULL for no block. */
struct block_name {
    const char *thread, *path;
};

/* A frame where head stalls and base does not. */
struct stall {
    size_t frame, runs; /* from 0, warmup included; and how many of head's runs stalled there */
    double base_ms, head_ms;
    struct block_name block; /* that took the time */
};

struct stall_changes {
    struct stall *examples; /* none unless stalls rose */
    size_t example_count;
    size_t frame_count; /* that those were chosen from */

    /* Not in the JSON: they keep to their frames; their times are of the frame without its waits.
     */
    bool recur, in_work;
    bool head_has_own; /* some run of head has a stall that most of base's lack; likewise */
};

enum change_status {
    STATUS_UNCLEAR,
    STATUS_SLOWER,
    STATUS_FASTER,
    STATUS_ADDED,
    STATUS_REMOVED,
    STATUS_MOVED,
    STATUS_COUNT,
};

/* The warmup frames' total time. */
struct warmup_change {
    bool measured;
    double base_ms, head_ms;
    struct interval percent;
    enum change_status status;
    struct block_name block; /* that grew most, if it is slower */
};

/* The path of the row for the main thread's time outside any block. */
#define OUTSIDE_ANY_BLOCK "(outside any block)"

/* Self time and calls, per frame. */
struct block_change {
    struct block_name name;
    bool wait, outside;
    enum change_status status;
    const char *moved_from, *source;
    double base_ms, head_ms;
    struct interval ms;
    double change_pct;
    double base_calls, head_calls;
    bool calls_changed;
};

struct block_changes {
    struct block_change *items; /* the culprit first; then by the time they added, waits last */
    size_t count;
    const char *limiting_thread; /* the role whose threads are busiest in head */
};

/* Where head's time goes, for when there is no base to compare it with. */
struct largest_blocks {
    struct block_time {
        struct block_name name;
        double self_ms;
    } * items;
    size_t count;
};

struct counter_change {
    const char *name;
    double base, head;             /* means of the frames that have a reading */
    double base_total, head_total; /* over a run; unknown unless some frames have none */
    double change_pct;             /* of the whole amount */
    bool changed;
};

struct counter_changes {
    struct counter_change *items;
    size_t count;
};

/* A rule that is broken, or else undecided. One that holds has no result. */
struct rule_result {
    struct rule rule;
    bool broken;
    const char *message;
    struct block_name block; /* that it is about, if any */

    /* For the decision, and not in the JSON. */
    const char *subject, *figure;
    const char *remedy; /* if it is undecided, and more runs would not settle it */
};

struct rule_results {
    struct rule_result *items;
    size_t count;
};

struct loading_change {
    const char *name;
    double base_ms, head_ms;
    struct metric metric; /* not measured unless every run has the loading */
};

struct loading_changes {
    struct loading_change *items; /* head's */
    size_t count;
};

/* A side on its own. */
struct side_figures {
    const char *commit;
    size_t runs; /* 0 for a base that does not exist */
    size_t frames;
    const char *checksum; /* of the first run */
    bool checksum_steady; /* every run has it */
    struct build build;
    struct machine machine;
    struct frame_figures frame;
    double over_budget_pct;
};

/* The figure that decided, such as "Typical frame time" and "+3.5%". */
struct headline {
    const char *label, *figure; /* both NULL if no figure did */
    struct interval percent;    /* if the figure is a percentage */
};

/* The block that clearly took most of the time that was added. */
struct culprit {
    struct block_name block;
    double added_ms; /* to a frame, on average */
};

/* What a pass needs. */
enum condition {
    CONDITION_OWN_CODE,   /* both sides ran their own */
    CONDITION_SAME_WORK,  /* they played the same work to its end */
    CONDITION_FREE,       /* they were free to show a slowdown */
    CONDITION_NOT_SLOWER, /* they showed none */
    CONDITION_COUNT,
};

struct decision {
    enum verdict verdict;
    const char *reason;    /* sentences */
    const char *next_step; /* likewise, for an undecided verdict or a broken rule */
    const char *section;   /* that decided; NULL if the whole did */
    struct headline headline;
    struct culprit culprit;
    struct source_line suspect; /* where a regression most likely comes from, if it was sampled */
    struct acceptance accepted; /* if the pass needed it */
    bool report_only;           /* the verdict does not reach the exit code */
    bool withheld;              /* it is undecided for a cause that more runs cannot cure */
    bool wants_more_runs;       /* they could still change it; not in the JSON */
    enum known conditions[CONDITION_COUNT];
};

struct comparison {
    size_t engine;
    const char *benchmark, *variant;
    enum schedule schedule;
    double threshold_pct, budget_ms;
    const char *gate;
    const char *section; /* NULL for the whole */
    size_t first_frame;  /* of that section in head */
    size_t warmup_frames;
    size_t measured_frames; /* in a run of head */
    size_t shared_frames;   /* if longer runs were compared only up to here; otherwise 0 */
    struct side_figures base, head;
    size_t remembered_pairs;   /* of earlier comparisons, if their noise was used */
    struct pair_spread spread; /* of these pairs; not in the JSON */

    bool compared; /* if not, the next eight members are empty */
    struct metric metrics[METRIC_COUNT];
    struct metric figures[FIGURE_COUNT]; /* the changes in the sides' `frame` */
    struct frame_change frame;
    struct work_change work;
    struct stall_changes stalls;
    struct warmup_change warmup;
    struct block_changes blocks;
    struct counter_changes counters;

    /* Each was compared as the whole was, and keeps blocks and counters only if it decided. Their
     * stalls count frames as the whole's do. Their documents hold less: see section_fields. */
    struct comparison *sections;
    size_t section_count;
    struct loading_changes loadings;

    struct largest_blocks largest_blocks; /* only if not compared */
    struct explanation explanation;
    struct rule_results rules;
    struct caveats caveats;
    bool profile_is_stale; /* so a slowdown is no regression; not in the JSON */
    struct decision decision;
};

/* Attaches what sampling found in other runs. It has no part in the verdict. */
void comparison_explain(struct comparison *comparison, struct explanation explanation);

/* The section of that name, or the one that decided; or else the comparison itself. */
const struct comparison *comparison_section(const struct comparison *comparison, const char *name);
const struct comparison *comparison_deciding(const struct comparison *comparison);

/* What the decision asks of the exit code: a pass when it is report-only. */
enum verdict decision_enforced(const struct decision *decision);

/* Neither passed nor failed. */
bool verdict_is_undecided(enum verdict verdict);

/* The path, after its thread unless that is the main one: as a rule would name the block. */
const char *block_name_text(struct arena *arena, struct block_name name);

/* The document, which the caller owns. Any JSON can be read: a verdict that this release does not
 * know counts as inconclusive. */
json_t *comparison_to_json(const struct comparison *comparison);
struct comparison *comparison_from_json(struct arena *arena, const json_t *document);

/* All that its document holds, with nothing borrowed. */
struct comparison *comparison_copy(struct arena *arena, const struct comparison *comparison);

/* The members change_pct, low_pct and high_pct. */
void interval_fields(struct codec codec, struct interval *percent);

#endif
