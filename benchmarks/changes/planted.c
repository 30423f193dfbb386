#include "benchmarks/changes/planted.h"

#include "core/base/random.h"
#include "core/stats/changes.h"
#include "core/stats/sample.h"

#include <math.h>
#include <string.h>

#define PART_POINTS 20
#define MIN_PARTS 3
#define MAX_PARTS 10
#define EDGE_POINTS 10 /* no step is put nearer to an end */
#define FAR_OUT 3      /* Tukey's fence, in distances between the quartiles */

double successive_deviation(const double *values, size_t count)
{
    double sorted[MAX_PARTS * PART_POINTS];
    memcpy(sorted, values, count * sizeof *values);
    sample_sort(sorted, count);
    double low = sorted[count / 4], high = sorted[3 * count / 4], fence = FAR_OUT * (high - low);

    double squares = 0, previous = NAN;
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] < low - fence || values[i] > high + fence)
            continue;
        if (!isnan(previous)) {
            squares += (values[i] - previous) * (values[i] - previous);
            pairs++;
        }
        previous = values[i];
    }
    return sqrt(squares / (2 * (double)pairs));
}

static bool finds_step(const double *values, size_t count, size_t at, double size, double risk)
{
    struct arena arena = { 0 };
    double *stepped = arena_copy(&arena, values, count * sizeof *values);
    for (size_t i = at; i < count; i++)
        stepped[i] += size;

    bool found = false;
    struct change_points changes = changes_find(&arena, stepped, count, risk);
    for (size_t i = 0; i < changes.count; i++) {
        const struct change_point *change = &changes.items[i];
        found |= change->kind == CHANGE_STEP && (change->after - change->before) * size > 0 &&
                 MAX(change->to, at) - MIN(change->to, at) <= PLANTED_TOLERANCE;
    }
    arena_free(&arena);
    return found;
}

/* The same noise in an order that can hold no real change. */
static size_t found_when_shuffled(struct arena *arena, const double *values, size_t count,
                                  double risk)
{
    struct random random = { count };
    double *shuffled = arena_array(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        size_t place = random_below(&random, i + 1);
        shuffled[i] = shuffled[place];
        shuffled[place] = values[i];
    }
    return changes_find(arena, shuffled, count, risk).count;
}

void tally_stretch(struct tally *tally, const double *values, size_t count, double size,
                   double risk)
{
    struct arena arena = { 0 };
    tally->points += count;
    tally->false_findings += changes_find(&arena, values, count, risk).count;
    tally->shuffled_findings += found_when_shuffled(&arena, values, count, risk);
    arena_free(&arena);

    for (size_t at = EDGE_POINTS; at + EDGE_POINTS <= count; at++) {
        tally->steps++;
        tally->found += finds_step(values, count, at, at % 2 ? size : -size, risk);
    }
}

static bool has_label(const struct labelled *series, size_t start, size_t end)
{
    if (series->opinion_count == 0)
        return false;
    /* Of several opinions, the one with the fewest changes has those that are beyond doubt. */
    const struct labels *fewest = &series->opinions[0];
    for (size_t i = 1; i < series->opinion_count; i++)
        if (series->opinions[i].count < fewest->count)
            fewest = &series->opinions[i];
    for (size_t i = 0; i < fewest->count; i++)
        if (fewest->places[i] > start && fewest->places[i] < end)
            return true;
    return false;
}

/* Quiet: it has noise but no label, and no part's median is a deviation from that of the whole. */
static bool is_quiet(const struct labelled *series, size_t start, size_t count,
                     noise_measure *noise)
{
    if (start + count > series->count || has_label(series, start, start + count))
        return false;
    const double *values = series->values + start;
    double median = sample_median(values, count), deviation = noise(values, count);
    for (size_t part = 0; part < count; part += PART_POINTS)
        if (fabs(sample_median(values + part, PART_POINTS) - median) >= deviation)
            return false;
    return true;
}

void tally_quiet_stretches(struct tally *tally, const struct labelled *series, noise_measure *noise,
                           double risk)
{
    for (size_t start = 0; start < series->count;) {
        size_t parts = MAX_PARTS;
        while (parts >= MIN_PARTS && !is_quiet(series, start, parts * PART_POINTS, noise))
            parts--;
        if (parts < MIN_PARTS) {
            start++;
            continue;
        }
        const double *values = series->values + start;
        size_t count = parts * PART_POINTS;
        tally_stretch(tally, values, count, PLANTED_DEVIATIONS * noise(values, count), risk);
        start += count;
    }
}
