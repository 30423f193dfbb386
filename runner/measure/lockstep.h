/* One pair of runs in lockstep: both programs are alive on the same CPUs and take turns at
 * FG_FRAME(), so that frame N of one meets the same noise as frame N of the other. The time a side
 * spends parked is in none of its times, on any thread.
 *
 * One side starts and runs its first frame, then the other does; turns begin with the second frame.
 * Balance `starts_first` and `goes_first` over the pairs of a comparison.
 */
#ifndef RUNNER_MEASURE_LOCKSTEP_H
#define RUNNER_MEASURE_LOCKSTEP_H

#include "runner/measure/measure.h"

/* Zero selects each default. */
struct lockstep_options {
    enum side_name starts_first, goes_first; /* the base by default */
    size_t frames_per_turn;                  /* 1 by default */

    /* Stops every thread of a parked side. Needed if a side stays busy while parked. It also
     * makes any threaded program less noisy, since all its threads can then be placed. */
    bool freeze;

    /* How long the second side may take to reach its first frame mark, since it may be waiting for
     * something that the first holds. By default 10 s and ten times what the first took. */
    double second_start_s;
};

/* Why a pair failed, when running the sides one at a time could still work. */
enum lockstep_obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NO_TURNS,        /* it ran well but never took a turn: no probe, or one too old */
    OBSTACLE_SECOND_INSTANCE, /* it did not reach its first frame while the other was alive */
};

struct lockstep_side {
    struct run run; /* with its schedule and side set; the caller numbers the pair */

    /* Other threads' CPU time over wall time while parked: 0 is idle and 1 is a busy core. Measure
     * it without `freeze`; above about 0.05, lockstep needs `freeze` to be right. */
    double parked_cpu_share;
    size_t peak_memory_bytes; /* resident, as of its last turn; 0 if unknown */
    size_t thread_count;      /* the most it had at the end of a turn; 0 if unknown */
};

struct lockstep_pair {
    struct lockstep_side base, head;

    /* The runs have different frame counts, and the longer finished alone. */
    bool frame_counts_differ;

    enum lockstep_obstacle obstacle;
    enum side_name failed_side; /* SIDE_NONE after a success or an interrupt */
};

/* Each workload's time-out counts only its own turns. Fails as measure_collect does, naming the
 * side; then only `obstacle`, `failed_side` and the peak memory are set. However it ends, no
 * process is left. */
MUST_USE bool lockstep_run(struct arena *arena, const struct workload *base,
                           const struct workload *head, const struct lockstep_options *options,
                           struct lockstep_pair *pair, struct error *err);

#endif
