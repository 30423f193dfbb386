/* Steps are found first, and then drift in the stretches between them. */
#include "core/stats/changes_signal.h"
#include "core/stats/sample.h"

#include <math.h>

/* The mean of the smallest four fifths of the distances between normal values of deviation 1. */
#define KEPT_DISTANCES 0.8
#define NORMAL_KEPT_DISTANCE 0.79

/* Beyond this, a sample cannot tell correlation from a moving level. */
#define MAX_CORRELATION 0.9

static double *running_median(struct arena *arena, const double *values, size_t count)
{
    double *smooth = arena_array(arena, double, count);
    size_t width = 2 * CHANGE_MIN_POINTS - 1;
    for (size_t i = 0; i < count; i++) {
        size_t start = MIN(i - MIN(i, width / 2), count - width);
        smooth[i] = sample_median(values + start, width);
    }
    return smooth;
}

/* From the distances between neighbours, of which steps and outliers spoil only a few. Their
 * trimmed mean, unlike their median, sees the noise of a series that takes only a few values. */
static double neighbour_noise(const double *values, size_t count)
{
    double distances[2 * CHANGE_REACH];
    for (size_t i = 1; i < count; i++)
        distances[i - 1] = fabs(values[i] - values[i - 1]);
    sample_sort(distances, count - 1);
    size_t kept = (size_t)(KEPT_DISTANCES * (double)(count - 1));
    return sample_mean(distances, kept) / NORMAL_KEPT_DISTANCE;
}

static double *local_noise(struct arena *arena, const double *values, size_t count)
{
    double *noise = arena_array(arena, double, count);
    size_t width = MIN(count, 2 * CHANGE_REACH);
    for (size_t i = 0; i < count; i++) {
        size_t start = MIN(i - MIN(i, CHANGE_REACH / 2), count - width);
        noise[i] = i % CHANGE_REACH ? noise[i - 1] : neighbour_noise(values + start, width);
    }
    return noise;
}

double residuals_worth(const double *residuals, size_t count)
{
    double squares = 0, products = 0;
    for (size_t i = 0; i < count; i++) {
        squares += residuals[i] * residuals[i];
        products += i ? residuals[i] * residuals[i - 1] : 0;
    }
    if (squares == 0)
        return 1;

    /* As for a first-order autoregression. Fitting two levels biases the estimate low. */
    double correlation = products / squares;
    correlation += 2 * (1 + 2 * correlation) / (double)count;
    correlation = fmin(fmax(correlation, 0), MAX_CORRELATION);
    return (1 - correlation) / (1 + correlation);
}

static struct change_points steps_and_drift(struct arena *arena, const struct signal *signal)
{
    struct change_points steps = signal_steps(arena, signal), found = { 0 };
    size_t start = 0;
    for (size_t i = 0; i < steps.count; i++) {
        signal_drift(arena, signal, start, steps.items[i].to, &found);
        *arena_push(arena, found.items, found.count) = steps.items[i];
        start = steps.items[i].to;
    }
    signal_drift(arena, signal, start, signal->count, &found);
    return found;
}

struct change_points changes_find(struct arena *arena, const double *values, size_t count,
                                  double risk)
{
    struct arena scratch = { 0 };
    double *present = arena_array(&scratch, double, count);
    size_t *places = arena_array(&scratch, size_t, count);
    struct signal signal = { .values = present, .risk = risk };
    for (size_t i = 0; i < count; i++) {
        present[signal.count] = values[i];
        places[signal.count] = i;
        signal.count += isfinite(values[i]) != 0;
    }

    struct change_points found = { 0 }, placed = { 0 };
    if (signal.count >= 2 * CHANGE_MIN_POINTS) {
        signal.smooth = running_median(&scratch, present, signal.count);
        signal.noise = local_noise(&scratch, present, signal.count);
        found = steps_and_drift(&scratch, &signal);
    }
    for (size_t i = 0; i < found.count; i++) {
        struct change_point change = found.items[i];
        change.from = places[change.from];
        change.to = places[change.to];
        change.earliest = places[change.earliest];
        change.latest = places[change.latest];
        *arena_push(arena, placed.items, placed.count) = change;
    }
    arena_free(&scratch);
    return placed;
}
