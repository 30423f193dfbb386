/* Known regressions planted in recordings of an unchanged program. */
#ifndef BENCHMARKS_ACCURACY_RECORDED_H
#define BENCHMARKS_ACCURACY_RECORDED_H

#include "benchmarks/accuracy/judges.h"
#include "benchmarks/accuracy/sheet.h"

#include <stdio.h>

#define BATCH_RUNS 20

/* Runs made one after another, and runs made in lockstep, where 2k and 2k + 1 are a pair. */
struct batch {
    struct sheet consecutive[BATCH_RUNS], lockstep[BATCH_RUNS];
};

struct recording {
    struct batch *batches;
    size_t count;
};

enum spread {
    EVERY_FRAME,
    ONE_STRETCH,   /* neighbouring frames, the same in each run */
    SAME_FRAMES,   /* scattered, the same in each run */
    RANDOM_FRAMES, /* scattered, and different in each run */
};

struct plant {
    double factor; /* 1 changes nothing */
    enum spread spread;
    double share;  /* of the frames, */
    size_t frames; /* or how many */
};

/* Rows of `schedule,run,frame,frame_ns` and six blocks' ns. Each header line begins a batch. */
MUST_USE bool recording_read(struct arena *arena, FILE *file, struct recording *recording,
                             struct error *err);

/* Tries every batch in both directions with `runs` a side, at most ten. Even batches score in the
 * first place and odd ones in the second. */
void recording_try(const struct recording *recording, enum schedule schedule, size_t runs,
                   struct plant plant, struct score scores[2]);

#endif
