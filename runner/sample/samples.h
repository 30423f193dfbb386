/* From what the sampler wrote to a profile. */
#ifndef RUNNER_SAMPLE_SAMPLES_H
#define RUNNER_SAMPLE_SAMPLES_H

#include "core/base/error.h"
#include "core/run/profile.h"
#include "core/run/run.h"

/* How to sample a run. */
struct sampling {
    int64_t period_ns;  /* 0 for not at all */
    size_t first_frame; /* or WARMUP_AUTO */
    size_t end_frame;   /* 0 for the last */
    const char *top;    /* of the project, from which files are named; may be NULL */
};

/* The period for runs that use so much CPU time, which bounds the samples of each. */
int64_t samples_period_ns(double cpu_s);

/* Sets the run's profile from the sampler's files in `folder`, and from the run's own stream. */
MUST_USE bool samples_read(struct arena *arena, const char *folder, const char *stream,
                           const struct sampling *sampling, struct run *run, struct error *err);

#endif
