/* One benchmark in one variant, and the ways of measuring it. Each adds an entry to the job, or
 * fails and adds none. The caller holds the host's lock. */
#ifndef RUNNER_CI_TASK_H
#define RUNNER_CI_TASK_H

#include "runner/ci/ci.h"

struct task {
    struct ci *ci;
    struct arena *arena; /* for its runs */
    const struct config_benchmark *benchmark;
    const struct config_variant *variant; /* the gate's */
    bool retrains; /* what it compares head with, in place of using stored times or profiles */
    struct ab_side head;
    bool head_ready; /* `head` is filled in */

    /* Head's runs made alone, once something has needed them. */
    struct run *solo;
    size_t solo_count;
};

/* What head is held against. */
struct ci_baseline {
    struct job_entry entry; /* all but the outcome */
    struct policy policy;
    struct ab_side side; /* only the commit, unless it has been built */
    struct caveats caveats;
};

/* Sets the request's schedule, progress and times: about that long, within what the job has left.
 */
void task_set_time(const struct task *task, double max_time_s, struct ab_request *request);

/* Builds another revision its own way. The caller releases `built`, even after a failure. */
MUST_USE bool task_build_revision(struct task *task, const char *revision, struct built *built,
                                  struct ab_side *side, struct error *err);

/* What the collector has of head's history. It needs no build. */
MUST_USE bool task_ask_history(const struct task *task, struct reference_reply *reply,
                               struct error *err);

/* Measures head against its reference, in adjust.c. If that cannot be done, it gives NULL and the
 * job gets a caveat. It takes the lock itself. */
struct adjustment *task_adjust(struct task *task);

/* Measures head alone and against its reference, and files it as history. */
MUST_USE bool task_record(struct task *task, const struct job_entry *entry, const char *pinned,
                          struct error *err);

/* Runs both sides, for about that long. */
MUST_USE bool task_compare(struct task *task, const struct ci_baseline *baseline, double max_time_s,
                           struct error *err);

/* Measures head alone, and has the collector compare it with the baseline's history. Adds no
 * result, and sets `*unfit` to the reason, if the collector has nothing to compare with. */
MUST_USE bool task_check(struct task *task, const struct ci_baseline *baseline, const char **unfit,
                         struct error *err);

/* For a base that cannot be measured yet: shows that head can, and fails nobody. */
MUST_USE bool task_measure_head_only(struct task *task, const struct ci_baseline *baseline,
                                     struct error *err);

#endif
