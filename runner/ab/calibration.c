#include "runner/ab/calibration.h"

#include "runner/os/system.h"

#include <math.h>

/* So small that only noise limits what is detectable. */
#define NO_THRESHOLD_PCT 1e-6

/* The machine will not always be as quiet as it is now, and time that is not needed is not used. */
#define TIME_RESERVE 3.0
#define TIME_STEP_S 10.0
#define THRESHOLD_STEP_PCT 0.5

/* Judges the first pairs at each look, as a comparison would have. */
static bool replay(struct comparison_input input, struct ability *ability, struct error *err)
{
    enum verdict verdict = VERDICT_INCONCLUSIVE;
    for (size_t pairs = compare_next_look(0);
         pairs && pairs <= ability->pairs && verdict == VERDICT_INCONCLUSIVE;
         pairs = compare_next_look(pairs)) {
        input.base.run_count = input.head.run_count = pairs;
        struct arena scratch = { 0 };
        struct comparison comparison;
        bool ok = comparison_make(&scratch, &input, &comparison, err);
        arena_free(&scratch);
        if (!ok)
            return false;
        verdict = comparison.decision.verdict;
        if (verdict <= VERDICT_PASS)
            ability->pairs_to_pass = pairs;
    }
    ability->false_alarm = verdict == VERDICT_REGRESSION;
    return true;
}

static bool measure_schedule(struct arena *arena, struct ab_request request,
                             struct calibration *calibration, struct error *err)
{
    struct ab_outcome outcome;
    request.exhaustive = true;
    request.policy.threshold_pct = NO_THRESHOLD_PCT;
    if (!ab_compare(arena, &request, &outcome, err))
        return false;

    struct comparison_input input = outcome.input;
    struct ability *ability =
        input.schedule == SCHEDULE_LOCKSTEP ? &calibration->lockstep : &calibration->interleaved;
    *ability = (struct ability){
        .schedule = input.schedule,
        .pairs = input.head.run_count,
        .pair_s = outcome.pair_s,
        .median_ms = outcome.comparison.head.frame.median_ms,
        .change_pct = outcome.comparison.frame.percent.change,
        .detectable_pct = outcome.comparison.frame.detectable_pct,
    };

    if (request.schedule == AB_AUTO) {
        calibration->fallback = outcome.fallback;
        calibration->frozen = outcome.frozen;
        calibration->parked_cpu_share = outcome.parked_cpu_share;
        calibration->frames = input.head.runs->frame_count;
    }
    input.policy.threshold_pct = calibration->threshold_pct;
    return replay(input, ability, err);
}

bool calibration_measure(struct arena *arena, const struct ab_request *request,
                         struct calibration *calibration, struct error *err)
{
    double started = clock_seconds();
    *calibration = (struct calibration){ .threshold_pct = request->policy.threshold_pct };
    struct ab_request half = *request;
    half.max_time_s /= 2;
    if (!measure_schedule(arena, half, calibration, err))
        return false;

    const struct ability *best = &calibration->interleaved;
    calibration->distortion_pct = NAN;
    if (calibration->lockstep.pairs) {
        half.schedule = AB_INTERLEAVED;
        if (!measure_schedule(arena, half, calibration, err))
            return false;
        best = &calibration->lockstep;
        calibration->distortion_pct =
            100 * (best->median_ms / calibration->interleaved.median_ms - 1);
    }
    calibration->advice = calibration_advise(best, calibration->threshold_pct);
    calibration->elapsed_s = clock_seconds() - started;
    return true;
}

static double round_up(double value, double step)
{
    return step * ceil(value / step);
}

/* What is detectable shrinks with the square root of the pairs. From few pairs it shrinks faster,
 * so this errs towards too much time. */
struct advice calibration_advise(const struct ability *ability, double wanted_pct)
{
    struct advice advice = { ability->schedule, NAN, NAN };
    size_t first_look = compare_next_look(0);
    if (ability->pairs < first_look || !isfinite(ability->detectable_pct))
        return advice;

    double one_pair_pct = ability->detectable_pct * sqrt((double)ability->pairs);
    double lowest_pct = one_pair_pct / sqrt(SUBMISSION_MAX_RUNS);
    advice.threshold_pct =
        lowest_pct > wanted_pct ? round_up(lowest_pct, THRESHOLD_STEP_PCT) : wanted_pct;

    double pairs = pow(one_pair_pct / advice.threshold_pct, 2);
    pairs = fmax(pairs, (double)MAX(first_look, ability->pairs_to_pass));
    advice.max_time_s = round_up(TIME_RESERVE * pairs * ability->pair_s, TIME_STEP_S);
    return advice;
}
