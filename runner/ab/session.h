/* A comparison while it is being measured. Private to runner/ab. */
#ifndef RUNNER_AB_SESSION_H
#define RUNNER_AB_SESSION_H

#include "runner/ab/ab.h"
#include "runner/ab/order.h"
#include "runner/ab/own_code.h"

/* The pairs made under one schedule. */
struct pairs {
    enum schedule schedule;
    struct run *runs[SIDE_COUNT];
    double seconds[SUBMISSION_MAX_RUNS]; /* what each pair took */
    size_t count;
};

struct session {
    struct arena *arena;
    struct ab_request request;    /* with its defaults filled in */
    double started, pair_started; /* on clock_seconds, but later by the next */
    double learning_s;            /* spent on runs that were not kept */
    double deadline;              /* at which any run is ended */

    /* Lockstep is checked against the solo runs, and they are the first pairs of the
     * comparison should lockstep be given up. */
    struct pairs solo, lockstep;
    double longest_start_s; /* of a solo run, all but its frames after the first */
    size_t peak_memory_bytes[SIDE_COUNT];

    size_t turn_frames;
    bool frozen;
    double parked_cpu_share; /* the most seen without freezing; NaN before */
    bool checked;            /* lockstep has been held against the solo runs */
    const char *fallback;    /* why lockstep was given up */
    bool done;               /* more pairs would change nothing */

    struct loaded_files loaded;
    struct caveats caveats;
};

void session_open(struct session *session, struct arena *arena, const struct ab_request *request);

/* Runs are ended a little after this many seconds from the start. */
void session_set_deadline(struct session *session, double seconds);

/* The pairs that count. */
const struct pairs *session_chosen(const struct session *session);

/* Announces the next pair, and gives its order. */
struct order session_begin_pair(struct session *session, const struct pairs *pairs);

const struct workload *session_workload(const struct session *session, enum side_name side,
                                        struct order order);

/* Runs one side and then the other, and adds them to `solo`. */
MUST_USE bool session_add_solo_pair(struct session *session, struct error *err);

/* Whether a pair takes 5 s by its frames. Shorter runs are cheap enough to be measured afresh. */
bool runs_are_long(const struct run *run);

/* The newest record of runs like base's; NULL if there is none. */
const struct noise_record *session_remembered(const struct session *session);

struct comparison_input session_input(const struct session *session, const struct pairs *pairs);

/* Fails if a side did not run its own code. */
MUST_USE bool session_add_pair(struct session *session, struct pairs *pairs, const struct run *base,
                               const struct run *head, struct error *err);

/* The mean; NaN without any. */
double pairs_seconds_each(const struct pairs *pairs);

#endif
