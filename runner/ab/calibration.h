/* What this machine can detect in one program, found by comparing the program with itself. */
#ifndef RUNNER_AB_CALIBRATION_H
#define RUNNER_AB_CALIBRATION_H

#include "runner/ab/ab.h"

/* One schedule. Figures that are not known are NaN. */
struct ability {
    enum schedule schedule;
    size_t pairs; /* 0 if it could not be used */
    double pair_s;
    double median_ms;
    double change_pct;     /* the estimate, where the truth is zero */
    double detectable_pct; /* with these pairs, if no threshold were in the way */
    size_t pairs_to_pass;  /* where `ab` would have stopped with a pass; 0 if nowhere */
    bool false_alarm;      /* `ab` would have stopped with a regression */
};

struct advice {
    enum schedule schedule;
    double threshold_pct, max_time_s; /* NaN if the pairs were too few to tell */
};

struct calibration {
    struct ability lockstep, interleaved;
    const char *fallback; /* why lockstep could not be used, or NULL */
    bool frozen;
    double parked_cpu_share;

    size_t frames;
    double threshold_pct;
    double distortion_pct; /* how much longer frames are in lockstep than alone */
    struct advice advice;
    double elapsed_s;
};

/* Both sides of the request are the program. Each schedule gets half of its time. */
MUST_USE bool calibration_measure(struct arena *arena, const struct ab_request *request,
                                  struct calibration *calibration, struct error *err);

/* The lowest threshold from `wanted_pct` up that a comparison could resolve, and time for that. */
struct advice calibration_advise(const struct ability *ability, double wanted_pct);

#endif
