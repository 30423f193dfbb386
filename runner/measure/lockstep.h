/* One pair of runs in lockstep: both programs are alive on the same CPUs and take turns at
 * FG_FRAME(), so that frame N of one meets the same noise as frame N of the other. The time a side
 * spends parked is in none of its times, on any thread.
 *
 * One side starts and has its first turn, and then the other does. `goes_first` has the next turn.
 * Balance `starts_first` and `goes_first` over the pairs of a comparison.
 */
#ifndef RUNNER_MEASURE_LOCKSTEP_H
#define RUNNER_MEASURE_LOCKSTEP_H

#include "runner/measure/measure.h"

/* Zero selects each default, or no limit. */
struct lockstep_options {
    enum side_name starts_first, goes_first; /* the base by default */
    struct turn_plan turns;                  /* 1 frame each by default */

    /* Stops every thread of a parked side. Needed if a side stays busy while parked. It also
     * makes any threaded program less noisy, since all its threads can then be placed. */
    bool freeze;

    /* How long a turn may take while the other side is alive, since it may be waiting for
     * something that the other holds. */
    double longest_turn_s;
    double deadline; /* for the whole pair, on clock_seconds */
};

/* Why a pair failed, when running the sides one at a time could still work. */
enum lockstep_obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NO_TURNS,        /* it ran well but never took a turn */
    OBSTACLE_SECOND_INSTANCE, /* it did not finish its first turn while the other was alive */
    OBSTACLE_STALL,           /* it did not finish a later one in time */
    OBSTACLE_SETUP,     /* one side's `setup` or `teardown` would run during the other's run */
    OBSTACLE_NO_FREEZE, /* it was to be frozen, and cannot be */
};

struct lockstep_side {
    struct run run; /* with its schedule, side and turns set; the caller numbers the pair */

    /* Other threads' CPU time over wall time while parked: 0 is idle and 1 is a busy core. Measure
     * it without `freeze`; above about 0.05, lockstep needs `freeze` to be right. */
    double parked_cpu_share;
};

struct lockstep_pair {
    struct lockstep_side base, head; /* if one has more frames, it finishes alone */

    enum lockstep_obstacle obstacle;
    enum side_name failed_side; /* SIDE_NONE after a success or an interrupt */
};

/* Each workload's time-out counts only its own turns. Fails as measure_collect does, naming the
 * side; then only `obstacle` and `failed_side` are set. However it ends, no
 * process is left. */
MUST_USE bool lockstep_run(struct arena *arena, const struct workload *base,
                           const struct workload *head, const struct lockstep_options *options,
                           struct lockstep_pair *pair, struct error *err);

#endif
