/* Frame figures as the database keeps them: an array, whose order never changes. */
#ifndef COLLECTOR_STORE_FIGURES_H
#define COLLECTOR_STORE_FIGURES_H

#include "collector/db/db.h"
#include "core/run/summary.h"

struct db_arg db_frame_figures(struct arena *arena, const struct frame_figures *figures);

/* Each figure's extreme over the runs: `pick` is fmin or fmax. */
struct db_arg db_frame_extremes(struct arena *arena, const struct summary *summary,
                                double (*pick)(double, double));

struct frame_figures row_frame_figures(struct arena *arena, struct rows rows, size_t row,
                                       int column);

#endif
