#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>

/* Most samples hold one value per run or per neighbouring frame. */
#define SMALL_SAMPLE 32

double sample_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / (double)count : NAN;
}

double sample_mean_present(const double *values, size_t count)
{
    double sum = 0, present = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        present += !isnan(values[i]);
    }
    return present > 0 ? sum / present : NAN;
}

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

void sample_sort(double *values, size_t count)
{
    if (count > SMALL_SAMPLE) {
        qsort(values, count, sizeof *values, ascending);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        double value = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

static size_t sort_into(double *sorted, const double *values, size_t count)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            sorted[present++] = values[i];
    sample_sort(sorted, present);
    return present;
}

double *sample_sorted(struct arena *arena, const double *values, size_t *count)
{
    double *sorted = arena_array(arena, double, *count);
    *count = sort_into(sorted, values, *count);
    return sorted;
}

double sorted_quantile(const double *sorted, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (sorted[below + 1] - sorted[below]) * (position - (double)below);
}

double sample_quantile(const double *values, size_t count, double share)
{
    struct arena scratch = { 0 };
    double small[SMALL_SAMPLE] = { 0 };
    double *sorted = count <= SMALL_SAMPLE ? small : arena_array(&scratch, double, count);
    double quantile = sorted_quantile(sorted, sort_into(sorted, values, count), share);
    arena_free(&scratch);
    return quantile;
}

double sample_median(const double *values, size_t count)
{
    return sample_quantile(values, count, 0.5);
}

double sample_spread(const double *values, size_t count)
{
    struct arena scratch = { 0 };
    double median = sample_median(values, count);
    double *distances = arena_array(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(values[i] - median);
    double spread = sample_median(distances, count) / NORMAL_MAD;
    arena_free(&scratch);
    return spread;
}
