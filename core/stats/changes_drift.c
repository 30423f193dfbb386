/* A stretch is boiled down to the medians of a few batches, which outliers do not move and which
 * are less correlated than its points. The ramp (level, slope, level) that fits them best is drift
 * if it passes Student's t. What lies beside it, or else each half, is searched in the same way. */
#include "core/stats/changes_signal.h"
#include "core/stats/distribution.h"
#include "core/stats/sample.h"

#include <math.h>

#define MIN_BATCHES 6
#define MAX_BATCHES 32

struct batches {
    size_t start, length; /* in points */
    size_t count;
    double medians[MAX_BATCHES];
};

struct ramp {
    size_t from, to; /* batches */
    double before, size;
    double leverage; /* the sum of the squares of its centred shape */
};

static size_t batch_start(const struct batches *batches, size_t batch)
{
    return batches->start + batch * batches->length / batches->count;
}

static size_t batch_middle(const struct batches *batches, size_t batch)
{
    return (batch_start(batches, batch) + batch_start(batches, batch + 1)) / 2;
}

/* How much of the ramp lies behind a batch, from 0 to 1. */
static double progress(const struct ramp *ramp, size_t batch)
{
    size_t within = MIN(MAX(batch, ramp->from), ramp->to);
    return (double)(within - ramp->from) / (double)(ramp->to - ramp->from);
}

static struct ramp fit_ramp(const struct batches *batches, size_t from, size_t to)
{
    struct ramp ramp = { .from = from, .to = to };
    double count = (double)batches->count, origin = batches->medians[0];
    double shapes = 0, squares = 0, values = 0, products = 0;
    for (size_t i = from + 1; i < batches->count; i++) {
        double shape = progress(&ramp, i);
        shapes += shape;
        squares += shape * shape;
        products += shape * (batches->medians[i] - origin);
    }
    for (size_t i = 0; i < batches->count; i++)
        values += batches->medians[i] - origin;
    ramp.leverage = squares - shapes * shapes / count;
    ramp.size = (products - shapes * values / count) / ramp.leverage;
    ramp.before = origin + (values - ramp.size * shapes) / count;
    return ramp;
}

static double explained(const struct ramp *ramp)
{
    return ramp->size * ramp->size * ramp->leverage;
}

/* A ramp passes through a batch at least; anything sharper is for the search for steps to judge. */
static struct ramp best_ramp(const struct batches *batches)
{
    struct ramp best = fit_ramp(batches, 0, batches->count - 1);
    for (size_t from = 0; from < batches->count; from++) {
        for (size_t to = from + 2; to < batches->count; to++) {
            struct ramp ramp = fit_ramp(batches, from, to);
            if (explained(&ramp) > explained(&best))
                best = ramp;
        }
    }
    return best;
}

static double chance_of_ramp(const struct batches *batches, const struct ramp *ramp, double noise)
{
    double residuals[MAX_BATCHES], squares = 0, count = (double)batches->count;
    for (size_t i = 0; i < batches->count; i++) {
        residuals[i] = batches->medians[i] - ramp->before - ramp->size * progress(ramp, i);
        squares += residuals[i] * residuals[i];
    }
    double freedom = count - 4; /* two levels and two corners */
    double variance = fmax(squares / freedom, noise * noise * count / (double)batches->length);
    if (fabs(ramp->size) <= noise || variance == 0)
        return fabs(ramp->size) > noise ? 0 : 1;

    /* The risk is per point, which leaves about enough for having tried every pair of corners. */
    double worth = residuals_worth(residuals, batches->count);
    return 2 * student_tail(sqrt(explained(ramp) * worth / variance), freedom);
}

/* One odd batch at either end is a ramp too, but shows no more than a few outliers. */
static bool is_sustained(const struct batches *batches, const struct ramp *ramp)
{
    double inner = batches->medians[batches->count - 2] - batches->medians[1];
    return inner / ramp->size > 1.0 / 3;
}

void signal_drift(struct arena *arena, const struct signal *signal, size_t start, size_t end,
                  struct change_points *found)
{
    struct batches batches = { .start = start, .length = end - start };
    batches.count = MIN(batches.length / (CHANGE_MIN_POINTS - 1), MAX_BATCHES);
    if (batches.count < MIN_BATCHES)
        return;
    for (size_t i = 0; i < batches.count; i++) {
        size_t first = batch_start(&batches, i);
        batches.medians[i] =
            sample_median(signal->values + first, batch_start(&batches, i + 1) - first);
    }

    struct ramp ramp = best_ramp(&batches);
    size_t from = batch_middle(&batches, ramp.from), to = batch_middle(&batches, ramp.to);
    double noise = sample_mean(signal->noise + from, to - from);
    double chance = chance_of_ramp(&batches, &ramp, noise);
    if (chance > signal->risk || !is_sustained(&batches, &ramp)) {
        if (batches.length >= 2 * CHANGE_REACH) {
            signal_drift(arena, signal, start, start + batches.length / 2, found);
            signal_drift(arena, signal, start + batches.length / 2, end, found);
        }
        return;
    }

    signal_drift(arena, signal, start, from, found);
    *arena_push(arena, found->items, found->count) = (struct change_point){
        .kind = CHANGE_DRIFT,
        .from = from,
        .to = to,
        .earliest = from,
        .latest = to,
        .before = ramp.before,
        .after = ramp.before + ramp.size,
        .clarity = noise > 0 ? fabs(ramp.size) / noise : INFINITY,
        .chance = chance,
    };
    signal_drift(arena, signal, to + 1, end, found);
}
