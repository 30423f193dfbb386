/* Measures programs against each other until the verdict is clear or the time is up. It picks
 * the schedule, balances the orders and asks the engine; docs/ab.md describes how.
 *
 * The caller calls interrupt_catch first, and holds the host's lock (runner/cli/lock.h).
 */
#ifndef RUNNER_AB_AB_H
#define RUNNER_AB_AB_H

#include "core/comparison/noise.h"
#include "runner/measure/measure.h"
#include "runner/os/files.h"

#define AB_DEFAULT_MAX_TIME_S 120
#define AB_LONGEST_MAX_TIME_S 1e5
#define AB_MAX_LAYOUTS 100 /* workloads a side */
#define AB_MAX_SEED 1000000000

enum ab_schedule {
    AB_AUTO,     /* lockstep, unless it would mislead or cannot work */
    AB_LOCKSTEP, /* or fail with the reason */
    AB_INTERLEAVED,
    AB_SCHEDULE_COUNT,
};
extern const char *const ab_schedule_names[AB_SCHEDULE_COUNT];

/* Whether a side is stopped whole while it waits for its turn. */
enum ab_freeze {
    AB_FREEZE_AUTO, /* if either side has several threads, or stays busy while it waits */
    AB_FREEZE_ALWAYS,
    AB_FREEZE_NEVER,
    AB_FREEZE_COUNT,
};
extern const char *const ab_freeze_names[AB_FREEZE_COUNT];

/* When more pairs are sampled, to find the functions that changed. */
enum ab_explain {
    AB_EXPLAIN_AUTO, /* after a regression in time */
    AB_EXPLAIN_ALWAYS,
    AB_EXPLAIN_NEVER,
    AB_EXPLAIN_COUNT,
};
extern const char *const ab_explain_names[AB_EXPLAIN_COUNT];

/* Several workloads are the same program linked in different ways, and the pairs cycle through
 * them. The engine tells them apart by build.sha256. */
struct ab_side {
    const struct workload *workloads;
    size_t workload_count;
    const char *commit, *benchmark_version; /* NULL when there is none */
    const char *checkout; /* the user's folder that the workloads' stands in for */
    struct period built;  /* zero unless this command built it */
};

/* Zero selects each default, except in the sides and the policy. */
struct ab_request {
    const char *benchmark, *variant;
    struct ab_side base, head;
    struct policy policy;
    struct caveats caveats; /* added to the result's */
    const struct run *solo; /* for absolute limits, as in struct comparison_input */
    size_t solo_count;
    struct noise noise; /* what is remembered of this benchmark on such machines */
    size_t min_pairs;   /* as in struct comparison_input */

    enum ab_schedule schedule;
    enum ab_freeze freeze;
    size_t frames_per_turn;
    enum ab_explain explain;
    bool limit_holds_sampling; /* otherwise its time comes on top of `limit_s` */

    /* From the call, the solo runs included. Long runs get more than `max_time_s`, up to `limit_s`,
     * which by default is no limit. */
    double max_time_s, limit_s;
    size_t pairs;         /* exactly this many are judged, once, however long they take */
    bool exhaustive;      /* make four pairs, and more until the time is up, without judging them */
    double precision_pct; /* go on until the mean is known within this, whatever the verdict */
    bool more_solo_runs;  /* go on making some between the pairs in lockstep */
    uint64_t seed;        /* of the orders; by default a new one each time */

    /* Told what is about to happen, in a line that the next replaces: console_progress fits. */
    void (*progress)(const char *format, ...) PRINTF_LIKE(1, 2);
};

struct ab_outcome {
    struct comparison comparison; /* only from ab_compare */

    /* As it was judged. Its sides hold the runs, each with its schedule, side and pair. */
    struct comparison_input input;

    /* Each side's solo runs; at least one. */
    const struct run *base_solo, *head_solo;
    size_t solo_count;

    double elapsed_s, pair_s; /* in all but sampling, and the mean of a pair */
    double sampling_s;
    uint64_t seed;
    bool frozen;
    double parked_cpu_share; /* of a core, before any freezing; NaN if it was not measured */
    const char *fallback;    /* why lockstep was given up, as a clause; or NULL */
};

/* The comparisons advance in rounds, so that whatever the machine does happens to all of them. They
 * share the first request's time.
 *
 * Fails when a program cannot be measured, naming the side; when forced lockstep cannot work; when
 * the time cannot hold enough pairs to decide; and on an interrupt. Each `input` then has the pairs
 * that were completed. However it ends, no process is left. */
MUST_USE bool ab_measure(struct arena *arena, const struct ab_request *requests, size_t count,
                         struct ab_outcome *outcomes, struct error *err);

/* Samples more pairs if the request asks for that, and attaches what they show to the outcome's
 * comparison. What goes wrong is only a note there. */
void ab_explain(struct arena *arena, const struct ab_request *request, struct ab_outcome *outcome);

/* ab_measure for one request, its comparison, and ab_explain. */
MUST_USE bool ab_compare(struct arena *arena, const struct ab_request *request,
                         struct ab_outcome *outcome, struct error *err);

/* Whether an outcome of ab_compare has noise that is worth remembering; and noise_learn for one. */
bool ab_can_teach(const struct ab_outcome *outcome);
void ab_learn(struct arena *arena, const struct ab_outcome *outcome, struct noise *noise);

/* Whether the comparison has reached the request's `precision_pct`. */
bool ab_is_precise(const struct ab_request *request, const struct comparison *comparison);

/* A time-out for one run, when the user gives none. A hang should not outlast the comparison by
 * far, but a run that is merely slow must be able to finish. */
double ab_default_timeout_s(double max_time_s);
#define AB_DEFAULT_TIMEOUT_TEXT "600, or five times --max-time and at least 30"

#endif
