/* Two real comparisons whose truth is known: one must pass, and the other must fail. */
#include "runner/doctor/checks.h"

#include "runner/ab/ab.h"
#include "runner/console/console.h"
#include "runner/doctor/built_in.h"

#include "core/base/text.h"

/* Wide of both truths, so that a few pairs decide on a busy machine too. */
#define THRESHOLD_PCT 25
#define STEPS "250000"
#define TWICE_THE_STEPS "500000"
#define MAX_TIME_S 20

static bool compare(struct arena *arena, const char *head_steps, enum ab_freeze freeze,
                    struct comparison *comparison, struct error *err)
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
        .max_time_s = MAX_TIME_S,
        .limit_s = MAX_TIME_S,
        .progress = console_progress,
    };
    request.policy.threshold_pct = THRESHOLD_PCT;
    struct ab_outcome outcome;
    if (!ab_compare(arena, &request, &outcome, err))
        return false;
    *comparison = outcome.comparison;
    return true;
}

static struct diagnosis wrong_verdict(struct arena *arena, const char *subject,
                                      const struct comparison *comparison)
{
    return diagnose(arena, CHECK_FAILS,
                    "Stop other work on this machine, and try again. If that does not help, "
                    "compare with `--schedule interleaved`.",
                    "The verdict on %s was \"%s\". %s", subject,
                    verdict_names[comparison->decision.verdict], comparison->decision.reason);
}

/* The second freezes the side that waits, as is done to a program with several threads. */
struct diagnosis check_lockstep(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const char *advice = ADVICE_CANNOT_RUN " If only lockstep fails, compare with `--schedule "
                                           "interleaved`.";
    struct comparison same, slower;
    struct error err;
    if (!compare(arena, STEPS, AB_FREEZE_AUTO, &same, &err))
        return diagnose_error(arena, advice, "Two programs could not take turns", &err);
    if (same.decision.verdict != VERDICT_PASS)
        return wrong_verdict(arena, "the same work", &same);

    if (!compare(arena, TWICE_THE_STEPS, AB_FREEZE_ALWAYS, &slower, &err))
        return diagnose_error(arena, advice, "Two frozen programs could not take turns", &err);
    if (slower.decision.verdict != VERDICT_REGRESSION ||
        !text_equal(slower.decision.culprit.block.path, BUILT_IN_HEAVY_BLOCK))
        return wrong_verdict(arena, "twice the work, most of it in one block,", &slower);
    return diagnose(arena, CHECK_WORKS, NULL,
                    "The same work passed (%+.1f%% to %+.1f%%). Twice the work failed (%+.0f%%), "
                    "and its block was named.",
                    same.frame.percent.low, same.frame.percent.high, slower.frame.percent.change);
}
