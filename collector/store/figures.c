#include "collector/store/figures.h"

#include <string.h>

struct db_arg db_frame_figures(struct arena *arena, const struct frame_figures *figures)
{
    return db_figures(arena, figures->values, FIGURE_COUNT);
}

struct db_arg db_frame_extremes(struct arena *arena, const struct summary *summary,
                                double (*pick)(double, double))
{
    struct frame_figures extremes = summary->runs[0];
    for (size_t run = 1; run < summary->run_count; run++)
        for (size_t i = 0; i < FIGURE_COUNT; i++)
            extremes.values[i] = pick(extremes.values[i], summary->runs[run].values[i]);
    return db_frame_figures(arena, &extremes);
}

struct frame_figures row_frame_figures(struct arena *arena, struct rows rows, size_t row,
                                       int column)
{
    struct frame_figures figures;
    memcpy(figures.values, row_figures(arena, rows, row, column, FIGURE_COUNT), sizeof figures);
    return figures;
}
