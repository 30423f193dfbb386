/* What the parts of changes.c share. */
#ifndef CORE_STATS_CHANGES_SIGNAL_H
#define CORE_STATS_CHANGES_SIGNAL_H

#include "core/stats/changes.h"

/* A series with its gaps closed. Each array has an entry per point. */
struct signal {
    const double *values;
    const double *smooth; /* a running median: steps stay sharp and outliers go */
    const double *noise;  /* the deviation of the points nearby, whatever their level does */
    size_t count;
    double risk;
};

struct change_points signal_steps(struct arena *arena, const struct signal *signal);

/* Appends the drift among the points from `start` up to `end`, which hold no step. */
void signal_drift(struct arena *arena, const struct signal *signal, size_t start, size_t end,
                  struct change_points *found);

/* The number of independent values that each of `residuals` is worth, at most one. */
double residuals_worth(const double *residuals, size_t count);

#endif
