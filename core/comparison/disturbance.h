/* What the rest of the machine did to a lockstep comparison, and how to look past it. */
#ifndef CORE_COMPARISON_DISTURBANCE_H
#define CORE_COMPARISON_DISTURBANCE_H

#include "core/comparison/analysis.h"

struct disturbance {
    const double *typical; /* of each pair: the median of log(head / base) over its frames */
    bool contended;        /* most frames were disturbed, so only the calm few are used */
};

/* Also sets the analysis's weights and undisturbed frames. */
struct disturbance disturbance_assess(struct analysis *analysis);

#endif
