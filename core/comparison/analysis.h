/* The two sides, made ready for comparing. Private to core/comparison. */
#ifndef CORE_COMPARISON_ANALYSIS_H
#define CORE_COMPARISON_ANALYSIS_H

#include "core/comparison/compare.h"
#include "core/stats/estimate.h"

/* Where noise cannot be measured, only this fails. Unchanged jobs on a shared machine have differed
 * by up to 2.7 times. */
#define BEYOND_ANY_NOISE_PCT 200.0

/* Equal builds have differed by up to 3.6% through the order of their code alone. */
#define LAYOUT_REACH_PCT 4.0

/* The chance that one test withholds the pass of a clean change. That costs less than a failure,
 * so it is not divided among looks and benchmarks. */
#define WITHHOLD_RISK 0.002

/* One run's gated times after warmup, in ms. */
struct timeline {
    const double *ms;
    const double *excess; /* each frame over the frames around it */
    size_t count;
};

/* Some of a timeline's frames. */
struct frame_set {
    bool *has;
    size_t count;
};

struct analysed_side {
    const struct side *given;
    const struct run *runs;
    size_t count;
    struct summary whole;                     /* of all its frames after warmup */
    struct summary summary;                   /* of the frames that are compared */
    const struct frame_figures *block_frames; /* each run's, over the frames of those blocks */

    /* Of the gated time, which is the frame's unless the policy names a block. */
    struct summary gated;
    struct timeline *timelines;
    const double **all_ms; /* each run's frames from the first */

    /* If delays are discounted; block_times.c has their meaning. */
    struct removal **removals;
    double *least_ns;
};

struct analysis {
    struct arena *arena;
    const struct comparison_input *input;
    const struct policy *policy;
    struct analysed_side base, head;
    enum schedule schedule;
    size_t warmup, end;   /* the frames that are compared; `end` is SIZE_MAX for all of each run */
    double threshold_pct; /* on times: the policy's, or what was accepted */

    /* For a stored baseline: the jobs of history, with the gated time as their mean and median. */
    const struct frame_figures *history;
    size_t history_count;

    /* The chance that one gated metric fails a clean change at this look, and that it passes a
     * regression of the threshold's size. */
    double fail_risk, pass_risk;

    /* In lockstep: each pair's weight, which of its frames lie clear of the ends of turns, and
     * which of those nothing disturbed. */
    const double *weights;
    const struct frame_set *measured, *undisturbed;
    bool discounts_delays; /* in the timelines */

    struct caveats *caveats; /* of the comparison */
};

/* Settles which frames are compared, and fills both sides. A base without runs is left empty. */
MUST_USE bool analysis_open(struct analysis *analysis, struct arena *arena,
                            const struct comparison_input *input, struct caveats *caveats,
                            struct error *err);

/* Under that name or the one it was renamed to; NULL if the input has none. */
const struct block_history *analysis_block_history(const struct analysis *analysis,
                                                   const char *thread, const char *path);

/* A block varies from job to job in its own way. This puts its total time in the frame's place in
 * the history, and leaves out the jobs in which it took none. */
void analysis_use_history_of(struct analysis *analysis, const struct block_history *block);

/* Whether both sides have the gated block, if there is one. */
bool analysis_has_gated_time(const struct analysis *analysis);

/* The checksum that all the side's runs have; NULL if they differ or have none. */
const char *side_checksum(const struct analysed_side *side);

/* The lengths of the runs decide how far they are compared, and may withhold a pass. Gives `end`.
 */
size_t analysis_shared_end(struct analysis *analysis);

bool analysis_can_discount_delays(const struct analysis *analysis);

/* Sets `measured`. */
void analysis_leave_out_turn_ends(struct analysis *analysis);

/* Head less base, from one value per run, by pairs where there are pairs. */
struct estimate analysis_difference(const struct analysis *analysis, const double *base,
                                    const double *head);

/* Widens an estimate against a stored baseline to the noise between jobs, given the same figure for
 * each job of history. With too little history the error becomes unknown. */
struct estimate analysis_across_jobs(const struct analysis *analysis, struct estimate within_jobs,
                                     const double *history);

struct interval analysis_interval(const struct analysis *analysis, struct estimate estimate,
                                  double fail_risk);

/* History for any time that has none of its own: it is taken to vary as the frame's mean does. */
double *analysis_history_log_means(const struct analysis *analysis);

/* Times are compared as logarithms, which treat both sides alike. Zero counts as a nanosecond. */
double log_time(double ms);
double *log_times(struct arena *arena, const double *ms, size_t count);
double *log_figures(struct arena *arena, const struct frame_figures *figures, size_t count,
                    size_t figure);
struct interval interval_in_percent(struct interval log_ratio);

#endif
