/* A comparison while it is being measured. Private to runner/ab. */
#ifndef RUNNER_AB_SESSION_H
#define RUNNER_AB_SESSION_H

#include "runner/ab/ab.h"
#include "runner/ab/order.h"

/* One pair in each order is the least that shows how much pairs vary. */
#define FEWEST_PAIRS 2

/* The pairs made under one schedule. */
struct pairs {
    enum schedule schedule;
    struct run *runs[SIDE_COUNT];
    double seconds[SUBMISSION_MAX_RUNS]; /* what each pair took */
    size_t count;
};

struct session {
    struct arena *arena;
    struct ab_request request; /* with its defaults filled in */
    double started;            /* on clock_seconds */

    /* Whole runs are the solo runs that lockstep is checked against, and the first pairs of the
     * comparison should lockstep be given up. */
    struct pairs whole, lockstep;
    double longest_start_s; /* of a solo run, to the end of its first frame */
    size_t peak_memory_bytes[SIDE_COUNT];

    bool frozen;
    double parked_cpu_share; /* the most seen without freezing; NaN before */
    bool checked;            /* lockstep has been held against the solo runs */
    const char *fallback;    /* why lockstep was given up */

    struct caveats caveats;
};

void session_open(struct session *session, struct arena *arena, const struct ab_request *request);

/* Whether this many more pairs should end within the time limit. */
bool session_has_time(const struct session *session, const struct pairs *pairs, size_t more);

/* Announces the next pair, and gives its order. */
struct order session_begin_pair(const struct session *session, const struct pairs *pairs);

const struct workload *session_workload(const struct session *session, enum side_name side,
                                        struct order order);

/* Runs one side and then the other, and adds them to `whole`. */
MUST_USE bool session_add_whole_pair(struct session *session, struct error *err);

/* Adds the caveat that says why lockstep was given up, if it was. */
void session_note_fallback(struct session *session);

struct comparison_input session_input(const struct session *session, const struct pairs *pairs);

void pairs_add(struct pairs *pairs, const struct run *base, const struct run *head, double seconds);

/* The mean; NaN without any. */
double pairs_seconds_each(const struct pairs *pairs);

#endif
