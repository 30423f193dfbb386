/* A run as a plain table of times, which can be made up or edited and then turned into a real run.
 * The accuracy benchmark and the engine's tests plant known regressions in these. */
#ifndef BENCHMARKS_ACCURACY_SHEET_H
#define BENCHMARKS_ACCURACY_SHEET_H

#include "core/base/random.h"
#include "core/run/run.h"

#define SHEET_BLOCKS 6
extern const char *const sheet_block_names[SHEET_BLOCKS];

struct sheet_frame {
    double frame_ms;
    double block_ms[SHEET_BLOCKS];
};

struct sheet {
    struct sheet_frame *frames;
    size_t count;
};

/* What a simulated machine does to a program. Deviations are of logarithms: 0.01 is about 1%. */
struct disturbance {
    double run_deviation;   /* each process's own luck */
    double frame_deviation; /* each frame's */
    double preemption;      /* the chance that a frame loses the CPU for a few frames' time */
};

/* A run of about 2 ms frames times `slowness`, in a scene that swells and ebbs. */
struct sheet sheet_simulate(struct arena *arena, struct random *random, size_t frames,
                            double slowness, struct disturbance noise);

struct sheet sheet_copy(struct arena *arena, struct sheet sheet);

/* Makes a frame `factor` times as long, with all the added time in one block. */
void sheet_slow(struct sheet sheet, size_t frame, size_t block, double factor);

struct run sheet_to_run(struct arena *arena, struct sheet sheet);
/* Frame times alone, which is much quicker. */
struct run sheet_to_outline(struct arena *arena, struct sheet sheet);

#endif
