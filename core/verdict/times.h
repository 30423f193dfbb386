/* Did frames get slower? Typical frames are the sharpest witness of a change to every frame, and
 * blind to a slow stretch; the mean sees both. */
#ifndef CORE_VERDICT_TIMES_H
#define CORE_VERDICT_TIMES_H

#include "core/verdict/metric.h"

struct times {
    struct metric typical, mean;
    struct metric cpu;       /* a witness that can withhold a pass; nameless when there is none */
    double base_ms, head_ms; /* the means that `mean` leads from and to */
};

/* Leaves lockstep's weights and undisturbed frames in the trial, for the questions that follow. */
struct times times_judge(struct trial *trial);

#endif
