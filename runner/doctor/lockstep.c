/* Two real comparisons whose truth is known: one must pass, and the other must fail. */
#include "runner/doctor/checks.h"

#include "runner/ab/ab.h"
#include "runner/console/console.h"

#include <math.h>

/* Wide of both truths, so that a few pairs decide on a busy machine too. */
#define THRESHOLD_PCT 25
#define STEPS "250000"
#define TWICE_THE_STEPS "500000"

/* The fewest that can pass. With a limit in seconds, a machine that is only slow would fail. */
#define PAIRS 6

static bool compare(struct arena *arena, const char *head_steps, enum ab_freeze freeze,
                    struct ab_outcome *outcome, struct error *err)
{
    struct workload base, head;
    if (!check_built_in(arena, "game", STEPS, &base, err) ||
        !check_built_in(arena, "game", head_steps, &head, err))
        return false;
    struct ab_request request = {
        .base = { .workloads = &base, .workload_count = 1 },
        .head = { .workloads = &head, .workload_count = 1 },
        .policy = policy_default(),
        .schedule = AB_LOCKSTEP,
        .freeze = freeze,
        .explain = AB_EXPLAIN_NEVER,
        .pairs = PAIRS,
        .progress = console_progress,
    };
    request.policy.threshold_pct = THRESHOLD_PCT;
    return ab_compare(arena, &request, outcome, err);
}

/* As for the exit code of `ab`, noise is neither a pass nor a failure. A lack of cores can also
 * look like a wait and withhold the pass, but we know that this program never waits. */
static bool met_noise(const struct ab_outcome *outcome)
{
    const struct decision *decision = &outcome->comparison.decision;
    double ran_pct = fmin(check_ran_pct(outcome->base_solo, outcome->solo_count),
                          check_ran_pct(outcome->input.base.runs, outcome->input.base.run_count));
    return decision->verdict == VERDICT_INCONCLUSIVE &&
           (!decision->withheld || ran_pct < QUIET_RAN_PCT);
}

static struct diagnosis unexpected(struct arena *arena, const char *subject,
                                   const struct ab_outcome *outcome)
{
    const struct decision *decision = &outcome->comparison.decision;
    if (met_noise(outcome))
        return diagnose(arena, CHECK_NOT_TRIED, "Stop other work on this machine, and try again.",
                        "Programs took turns, but the machine was too busy for a verdict on %s.",
                        subject);
    return diagnose(arena, CHECK_FAILS,
                    "Stop other work on this machine, and try again. If that does not help, "
                    "compare with `--schedule interleaved`.",
                    "The verdict on %s was \"%s\". %s", subject, verdict_names[decision->verdict],
                    decision->reason);
}

/* The first freezes the side that waits, as is done to a program with several threads. */
struct diagnosis check_lockstep(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const char *advice =
        ADVICE_CANNOT_RUN " If only lockstep fails, compare with `--schedule interleaved`.";
    const char *what = "Two programs could not take turns";
    struct ab_outcome slower, same;
    struct error err;
    if (!compare(arena, TWICE_THE_STEPS, AB_FREEZE_ALWAYS, &slower, &err))
        return diagnose_error(arena, advice, what, &err);
    if (slower.comparison.decision.verdict != VERDICT_REGRESSION)
        return unexpected(arena, "twice the work", &slower);

    if (!compare(arena, STEPS, AB_FREEZE_AUTO, &same, &err))
        return diagnose_error(arena, advice, what, &err);
    if (same.comparison.decision.verdict != VERDICT_PASS)
        return unexpected(arena, "the same work", &same);
    return diagnose(
        arena, CHECK_WORKS, NULL,
        "The same work passed (%+.1f%% to %+.1f%%), and twice the work failed (%+.0f%%).",
        same.comparison.frame.percent.low, same.comparison.frame.percent.high,
        slower.comparison.frame.percent.change);
}
