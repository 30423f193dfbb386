/* Made-up machines: what happens to work that a program does at some time. */
#ifndef BENCHMARKS_VERDICT_HOST_H
#define BENCHMARKS_VERDICT_HOST_H

#include "core/base/random.h"
#include "core/run/run.h"

enum host_kind {
    HOST_QUIET,
    HOST_DRIFTING,
    HOST_BURSTS,   /* of delay, which the probe records */
    HOST_RECORDED, /* real noise, of which the probe knows nothing */
    HOST_KIND_COUNT,
};
extern const char *const host_kind_names[HOST_KIND_COUNT];

/* A real pair of runs in lockstep of an unchanged program: each frame's time over its median in
 * the other runs. */
struct noise_pair {
    double *factors[2];
    size_t count;
};

/* The pairs that one machine made in a row. */
struct noise_set {
    struct noise_pair *pairs;
    size_t count;
};

struct noise_sets {
    struct noise_set *items;
    size_t count;
};

/* Adds a set. The first frames, and the ends of turns, are left out. */
void noise_sets_add(struct arena *arena, struct noise_sets *sets, const struct run *base,
                    const struct run *head, size_t pairs);

struct host {
    enum host_kind kind;
    struct random random;
    double now_ms;

    double drift, drift_ms; /* the deviation of the speed's logarithm, and how long it lasts */
    double slowness, slowness_at_ms;
    double burst_share, delay_share, slice_ms;
    double burst_until_ms;
    bool in_burst;

    const struct noise_set *noise;
    uint64_t noise_seed;
};

struct host host_draw(struct random *random, const struct noise_sets *sets);

/* Chooses other recordings, for the next run or pair in lockstep. */
void host_begin_run(struct host *host);

/* The factor on the work of a frame that starts now. `side` is 0 or 1. */
double host_slowness(struct host *host, size_t side, size_t frame);

/* How long a thread has no core while it does that much work. */
double host_delay_ms(struct host *host, double work_ms);

#endif
