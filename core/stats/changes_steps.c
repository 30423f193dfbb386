/* A cheap and generous scan proposes cuts. Each is then moved to its best place and tested on the
 * points between its neighbours, and the weakest give way until all that remain hold.
 *
 * A cut holds if it passes three tests, each of which covers a blind spot of the others. The levels
 * must differ, by Student's t with outliers pulled in and correlated points counted for less. More
 * points must lie past the midpoint than the outliers nearby would explain. And two levels must fit
 * better than one slope. */
#include "core/stats/changes_signal.h"
#include "core/stats/distribution.h"
#include "core/stats/sample.h"

#include <math.h>

#define PROPOSAL_ERRORS 3    /* standard errors between two means that earn a test */
#define OUTLIER_DEVIATIONS 2 /* a point further from its level is pulled in to here */
#define PLAUSIBLE_LOG_ODDS 5 /* another place is ruled out at about 150 to 1 */

struct cut {
    size_t at; /* the first point after it */
    bool tested;
    double chance; /* of seeing it without a step */
    struct change_point step;
};

/* The points around a cut, as two levels and what is left over. */
struct fit {
    size_t start, at, end;
    double before, after;
    double deviation; /* of the noise, scaled up for what was pulled in */
    double residuals[2 * CHANGE_REACH];
};

static double clamp(double value, double limit)
{
    return fmin(fmax(value, -limit), limit);
}

/* Proposing */

static bool is_peak(const double *scores, size_t count, size_t at, size_t width)
{
    for (size_t away = 1; away < width; away++)
        if ((away <= at && scores[at - away] >= scores[at]) ||
            (at + away < count && scores[at + away] > scores[at]))
            return false;
    return true;
}

/* Scores each place by how far the means of `width` points on either side are apart. */
static void propose_at_width(const struct signal *signal, size_t width, double *scores,
                             bool *proposed)
{
    for (size_t at = CHANGE_MIN_POINTS; at + CHANGE_MIN_POINTS <= signal->count; at++) {
        size_t left = MIN(width, at), right = MIN(width, signal->count - at);
        double sum_before = 0, sum_after = 0, origin = signal->smooth[at];
        for (size_t i = at - left; i < at; i++)
            sum_before += signal->smooth[i] - origin;
        for (size_t i = at; i < at + right; i++)
            sum_after += signal->smooth[i] - origin;
        scores[at] = fabs(sum_after / (double)right - sum_before / (double)left) /
                     sqrt(1 / (double)left + 1 / (double)right);
    }
    for (size_t at = 0; at < signal->count; at++)
        proposed[at] |= scores[at] > PROPOSAL_ERRORS * signal->noise[at] &&
                        is_peak(scores, signal->count, at, width);
}

static struct cut *propose(struct arena *arena, const struct signal *signal, size_t *count)
{
    double *scores = arena_array(arena, double, signal->count);
    bool *proposed = arena_array(arena, bool, signal->count);
    for (size_t width = CHANGE_MIN_POINTS; width <= CHANGE_REACH; width *= 4)
        propose_at_width(signal, width, scores, proposed);

    struct cut *cuts = NULL;
    *count = 0;
    for (size_t at = 0; at < signal->count; at++)
        if (proposed[at])
            arena_push(arena, cuts, *count)->at = at;
    return cuts;
}

/* Fitting */

/* Moves the mean of some residuals into their level. */
static void centre(double *residuals, size_t count, double *level)
{
    double mean = sample_mean(residuals, count);
    for (size_t i = 0; i < count; i++)
        residuals[i] -= mean;
    *level += mean;
}

static double sum_of_squares(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

/* Uses no point outside of `start` up to `end`. */
static void fit_levels(const struct signal *signal, size_t start, size_t at, size_t end,
                       struct fit *fit)
{
    fit->start = at - MIN(at - start, CHANGE_REACH);
    fit->at = at;
    fit->end = MIN(end, at + CHANGE_REACH);
    const double *values = signal->values + fit->start;
    size_t left = at - fit->start, count = fit->end - fit->start;

    fit->before = sample_median(values, left);
    fit->after = sample_median(values + left, count - left);
    for (size_t i = 0; i < count; i++)
        fit->residuals[i] = values[i] - (i < left ? fit->before : fit->after);

    double scale = fmax(sample_spread(fit->residuals, count), signal->noise[at]);
    size_t inside = 0;
    for (size_t i = 0; i < count; i++) {
        inside += fabs(fit->residuals[i]) <= OUTLIER_DEVIATIONS * scale;
        fit->residuals[i] = clamp(fit->residuals[i], OUTLIER_DEVIATIONS * scale);
    }
    centre(fit->residuals, left, &fit->before);
    centre(fit->residuals + left, count - left, &fit->after);

    double deviation = sqrt(sum_of_squares(fit->residuals, count) / (double)(count - 2));
    fit->deviation = fmax(deviation * (double)count / (double)MAX(inside, 1), signal->noise[at]);
}

/* costs[i] is how badly the fit's levels suit a cut before its i-th point, up to a constant. Over
 * twice the variance, it is a log-likelihood in which no outlier weighs much. */
static void price_places(const struct signal *signal, const struct fit *fit, double *costs)
{
    double size = fit->after - fit->before, middle = fit->before + size / 2;
    double limit = fmax(fabs(size) / 2, OUTLIER_DEVIATIONS * fit->deviation);
    costs[0] = 0;
    for (size_t i = 0; i < fit->end - fit->start; i++)
        costs[i + 1] = costs[i] + 2 * size * clamp(signal->values[fit->start + i] - middle, limit);
}

static size_t best_place(const struct signal *signal, const struct fit *fit)
{
    double costs[2 * CHANGE_REACH + 1] = { 0 };
    price_places(signal, fit, costs);
    size_t best = fit->at - fit->start;
    for (size_t i = 1; i < fit->end - fit->start; i++)
        if (costs[i] < costs[best])
            best = i;
    return fit->start + best;
}

static struct change_point describe(const struct signal *signal, const struct fit *fit)
{
    struct change_point step = {
        .kind = CHANGE_STEP,
        .from = fit->at - 1,
        .to = fit->at,
        .earliest = fit->at - 1,
        .latest = fit->at,
        .before = fit->before,
        .after = fit->after,
        .clarity = fit->deviation > 0 ? fabs(fit->after - fit->before) / fit->deviation : INFINITY,
    };
    double costs[2 * CHANGE_REACH + 1] = { 0 };
    price_places(signal, fit, costs);
    double bearable =
        costs[fit->at - fit->start] + 2 * PLAUSIBLE_LOG_ODDS * fit->deviation * fit->deviation;
    for (size_t at = fit->start + 1; at < fit->end; at++) {
        if (costs[at - fit->start] < bearable) {
            step.earliest = MIN(step.earliest, at - 1);
            step.latest = MAX(step.latest, at);
        }
    }
    return step;
}

/* Testing */

static double chance_of_levels(const struct fit *fit)
{
    if (fit->deviation == 0)
        return 0;
    size_t count = fit->end - fit->start;
    double worth = residuals_worth(fit->residuals, count);
    double left = fmax(1, worth * (double)(fit->at - fit->start));
    double right = fmax(1, worth * (double)(fit->end - fit->at));
    double error = fit->deviation * sqrt(1 / left + 1 / right);

    /* Correlation costs an estimate of variance about half of what it costs a mean. */
    double freedom = (double)(count - 2) * 2 * worth / (1 + worth * worth);
    return 2 * student_tail(fabs(fit->after - fit->before) / error, freedom);
}

/* The share of the points around `at` that jump from their neighbours by more than `jump`. */
static double outlier_share(const struct signal *signal, size_t at, double jump)
{
    size_t width = MIN(signal->count, 2 * CHANGE_REACH);
    size_t start = MIN(at - MIN(at, CHANGE_REACH), signal->count - width), outliers = 0;
    for (size_t i = start; i < start + width; i++)
        outliers += (signal->values[i] - signal->smooth[i]) / jump > 1;
    return (double)outliers / (double)width;
}

/* Could the shorter side be a run of the longer side's outliers? */
static double chance_of_outliers(const struct signal *signal, const struct fit *fit)
{
    size_t left = fit->at - fit->start, right = fit->end - fit->at;
    bool short_after = right <= left;
    double usual = short_after ? fit->before : fit->after;
    double jump = ((short_after ? fit->after : fit->before) - usual) / 2;

    size_t past_on_short = 0, past_on_long = 0;
    for (size_t i = fit->start; i < fit->end; i++) {
        bool past = (signal->values[i] - usual) / jump > 1;
        *((i >= fit->at) == short_after ? &past_on_short : &past_on_long) += past;
    }
    if (past_on_short < CHANGE_MIN_POINTS)
        return 1;
    double share =
        fmax((double)past_on_long / (double)MAX(left, right), outlier_share(signal, fit->at, jump));
    return share > 0 ? binomial_tail(past_on_short, MIN(left, right), share) : 0;
}

static bool slope_fits_better(const struct fit *fit)
{
    size_t count = fit->end - fit->start, left = fit->at - fit->start;
    double values[2 * CHANGE_REACH], level = 0, products = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        values[i] = fit->residuals[i] + (i < left ? 0 : fit->after - fit->before);
    centre(values, count, &level);
    for (size_t i = 0; i < count; i++) {
        double place = (double)i - (double)(count - 1) / 2;
        products += place * values[i];
        squares += place * place;
    }
    return sum_of_squares(values, count) - products * products / squares <
           sum_of_squares(fit->residuals, count);
}

static void test_cut(const struct signal *signal, size_t start, size_t end, struct cut *cut)
{
    struct fit fit = { 0 };
    fit_levels(signal, start, cut->at, end, &fit);
    cut->at = best_place(signal, &fit);
    if (cut->at != fit.at)
        fit_levels(signal, start, cut->at, end, &fit);

    cut->tested = true;
    cut->chance = 1;
    if (fabs(fit.after - fit.before) <= fit.deviation || slope_fits_better(&fit))
        return;
    cut->chance = fmax(chance_of_levels(&fit), chance_of_outliers(signal, &fit));
    cut->step = describe(signal, &fit);
    cut->step.chance = cut->chance;
}

static void test_cuts(const struct signal *signal, struct cut *cuts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!cuts[i].tested)
            test_cut(signal, i ? cuts[i - 1].at : 0, i + 1 < count ? cuts[i + 1].at : signal->count,
                     &cuts[i]);
}

/* A cut may fail only for being crowded by a false one, so no two neighbours go in one round. */
static size_t drop_weakest(struct cut *cuts, size_t count, double risk)
{
    size_t kept = 0;
    bool dropped_last = false;
    for (size_t i = 0; i < count; i++) {
        bool next_is_weaker = i + 1 < count && cuts[i + 1].chance > cuts[i].chance;
        bool drop = cuts[i].chance > risk && !dropped_last && !next_is_weaker;
        if (drop && kept > 0)
            cuts[kept - 1].tested = false;
        if (!drop) {
            cuts[kept] = cuts[i];
            cuts[kept++].tested &= !dropped_last;
        }
        dropped_last = drop;
    }
    return kept;
}

struct change_points signal_steps(struct arena *arena, const struct signal *signal)
{
    size_t count = 0, before = 0;
    struct cut *cuts = propose(arena, signal, &count);
    while (count != before) {
        before = count;
        test_cuts(signal, cuts, count);
        count = drop_weakest(cuts, count, signal->risk);
    }

    struct change_points steps = { arena_array(arena, struct change_point, count), count };
    for (size_t i = 0; i < count; i++)
        steps.items[i] = cuts[i].step;
    return steps;
}
