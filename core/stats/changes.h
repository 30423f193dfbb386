/* Steps and slow drift in a series of measurements, in time proportional to n log n. */
#ifndef CORE_STATS_CHANGES_H
#define CORE_STATS_CHANGES_H

#include "core/base/arena.h"

/* A level counts once this many points have shown it; fewer are outliers. */
#define CHANGE_MIN_POINTS 4

/* A step is judged by at most this many points on either side. */
#define CHANGE_REACH 64

/* A risk that suits someone who watches one series. Divide it among several. */
#define CHANGE_RISK 1e-4

/* The least change that matters, as a share of the series' own level; and of the frame's, for a
 * block. */
#define CHANGE_LEAST 0.01
#define CHANGE_LEAST_OF_FRAME 0.001

enum change_kind {
    CHANGE_STEP,
    CHANGE_DRIFT,
};

/* Places are indices into the series, and always of points that are present. */
struct change_point {
    enum change_kind kind;
    size_t from, to;         /* the last point at the old level, and the first at the new */
    size_t earliest, latest; /* as far as `from` and `to` could plausibly lie */
    double before, after;
    double clarity; /* its size in deviations of the noise; infinite if there is none */
    double chance;  /* the least risk at which it holds */
};

struct change_points {
    struct change_point *items; /* in order */
    size_t count;
};

/* A value that is not finite is absent. `risk` is the accepted chance, at each point of a series
 * that does not change, of finding a change there. */
struct change_points changes_find(struct arena *arena, const double *values, size_t count,
                                  double risk);

#endif
