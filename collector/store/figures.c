#include "collector/store/figures.h"

const char *const figure_names[FIGURE_COUNT] = {
    "mean_ms", "median_ms",       "p95_ms",    "p99_ms",
    "max_ms",  "slowest_1pct_ms", "hitch_pct", "warmup_ms",
};

double *figures_array(struct arena *arena, const struct frame_figures *figures)
{
    const double numbers[FIGURE_COUNT] = {
        figures->mean_ms, figures->median_ms,       figures->p95_ms,    figures->p99_ms,
        figures->max_ms,  figures->slowest_1pct_ms, figures->hitch_pct, figures->warmup_ms,
    };
    return arena_copy(arena, numbers, sizeof numbers);
}

struct db_arg db_frame_figures(struct arena *arena, const struct frame_figures *figures)
{
    return db_figures(arena, figures_array(arena, figures), FIGURE_COUNT);
}

struct db_arg db_frame_extremes(struct arena *arena, const struct summary *summary,
                                double (*pick)(double, double))
{
    double *extremes = figures_array(arena, &summary->runs[0]);
    for (size_t run = 1; run < summary->run_count; run++) {
        const double *numbers = figures_array(arena, &summary->runs[run]);
        for (size_t i = 0; i < FIGURE_COUNT; i++)
            extremes[i] = pick(extremes[i], numbers[i]);
    }
    return db_figures(arena, extremes, FIGURE_COUNT);
}

struct frame_figures row_frame_figures(struct arena *arena, struct rows rows, size_t row,
                                       int column)
{
    const double *numbers = row_figures(arena, rows, row, column, FIGURE_COUNT);
    return (struct frame_figures){
        .mean_ms = numbers[0],
        .median_ms = numbers[1],
        .p95_ms = numbers[2],
        .p99_ms = numbers[3],
        .max_ms = numbers[4],
        .slowest_1pct_ms = numbers[5],
        .hitch_pct = numbers[6],
        .warmup_ms = numbers[7],
    };
}
