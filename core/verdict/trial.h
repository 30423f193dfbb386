/* An input while it is being judged. Private to core/verdict; docs/verdict.md has the method. */
#ifndef CORE_VERDICT_TRIAL_H
#define CORE_VERDICT_TRIAL_H

#include "core/stats/estimate.h"
#include "core/verdict/verdict.h"

/* Where noise cannot be measured, only this fails. Unchanged jobs on a shared machine have differed
 * by up to 2.7 times. */
#define BEYOND_ANY_NOISE_PCT 200.0

/* Equal builds have differed by up to 3.6% through the order of their code alone. */
#define LAYOUT_REACH_PCT 4.0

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

struct party {
    const struct side *side;
    const struct run *runs;
    size_t count;
    struct summary summary;

    /* Of the gated time, which is the frame's unless the policy names a block. */
    struct summary gated;
    struct timeline *timelines;
};

struct trial {
    struct arena *arena;
    const struct comparison_input *input;
    const struct policy *policy;
    struct party base, head;
    enum schedule schedule;
    size_t warmup;

    /* The chance that one gated metric fails a clean change at this look, and that it passes a
     * regression of the threshold's size. */
    double fail_risk, pass_risk;

    /* In lockstep: each pair's weight, and which of its frames nothing disturbed. */
    const double *weights;
    const struct frame_set *undisturbed;

    struct note *caveats;
    size_t caveat_count;
};

/* A change with the bounds that decide: `low` must be above zero to fail, and `high` below the
 * threshold to pass. Bounds that cannot be known are NaN. */
struct interval {
    double change, low, high;
};

struct ruling {
    enum verdict verdict;
    const char *reason; /* a sentence */
};

/* Settles the warmup and fills both parties. A base without runs is left empty. */
MUST_USE bool trial_open(struct trial *trial, struct arena *arena,
                         const struct comparison_input *input, struct error *err);

/* Whether both sides have the gated block, if there is one. */
bool trial_has_gated_time(const struct trial *trial);

/* The checksum that all the party's runs have; NULL if they differ or have none. */
const char *party_checksum(const struct party *party);

bool trial_is_paired(const struct trial *trial);

/* Head less base, from one value per run, by pairs where there are pairs. */
struct estimate trial_difference(const struct trial *trial, const double *base, const double *head);

/* Widens an estimate against a stored baseline to the noise between jobs, given the same figure for
 * each job of history. With too little history the error becomes unknown. */
struct estimate trial_across_jobs(const struct trial *trial, struct estimate within_jobs,
                                  const double *history);

struct interval trial_interval(const struct trial *trial, struct estimate estimate,
                               double fail_risk);

/* History for any time that has none of its own: it is taken to vary as the frame's mean does. */
double *trial_history_log_means(const struct trial *trial);

void trial_caveat(struct trial *trial, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Times are compared as logarithms, which treat both sides alike. Zero counts as a nanosecond. */
double log_time(double ms);
double *log_times(struct arena *arena, const double *ms, size_t count);
#define LOG_FIGURE(trial, figures, count, field)                                                   \
    log_times((trial)->arena, FIGURES_COLUMN((trial)->arena, figures, count, field), count)
struct interval interval_in_percent(struct interval log_ratio);

/* Sets change_pct, low_pct and high_pct. */
void interval_to_json(json_t *object, struct interval percent);

#endif
