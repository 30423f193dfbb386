/* Mistakes that can be switched on. Each does real work whose result is already known, so the
 * picture never changes. Zero is off. */
#pragma once

#include <stdint.h>

struct regressions {
    double broadphase; /* metres added to the sweep's search distance */
    double raster;     /* the rest are percentages of a block's work to do again */
    double transform;
    double raycasts;
    double hitches;
    double stretch;
    double warmup;
};

/* How often to repeat the item-th piece of work so that, over consecutive items, `percent` of
 * them are repeated. This is what makes a regression finely adjustable. */
static inline int repeats(double percent, int64_t item)
{
    double share = percent / 100;
    return (int)((int64_t)(share * (item + 1)) - (int64_t)(share * item));
}
