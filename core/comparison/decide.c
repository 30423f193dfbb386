#include "core/comparison/members.h"

#include "core/base/text.h"

#include <math.h>

#define DECIDED(kind, ...)                                                                         \
    ((struct decision){ .verdict = (kind), .reason = arena_printf(arena, __VA_ARGS__) })

static const char *subject_of(const struct comparison *comparison)
{
    return comparison->gate ? comparison->gate : "frame time";
}

static struct decision failure(struct arena *arena, const struct comparison *comparison)
{
    const struct frame_change *frame = &comparison->frame;
    const struct hitch_changes *hitches = &comparison->hitches;
    if (frame->base_ms == 0)
        return DECIDED(VERDICT_REGRESSION, "Mean %s rose from zero.", subject_of(comparison));
    if (hitches->recurring && frame->typical.movement != MOVEMENT_ROSE)
        return DECIDED(VERDICT_REGRESSION,
                       "Head has %zu new hitch%s, at the same frame%s run after run.",
                       hitches->recurring, hitches->recurring == 1 ? "" : "es",
                       text_plural(hitches->recurring));

    const struct metric *time =
        frame->mean.movement == MOVEMENT_ROSE ? &frame->mean : &frame->typical;
    if (time->movement == MOVEMENT_ROSE)
        return DECIDED(VERDICT_REGRESSION, "%s %s rose by %.1f%%; the threshold is %g%%.",
                       time == &frame->mean ? "Mean" : "Typical", subject_of(comparison),
                       time->percent.change, time->threshold_pct);
    return DECIDED(VERDICT_REGRESSION,
                   "Head hitches in %.2g%% more of its frames; the threshold is %.2g%%.",
                   hitches->rate.percent.change, hitches->rate.threshold_pct);
}

static struct decision doubt(struct arena *arena, const struct comparison *comparison)
{
    const struct frame_change *frame = &comparison->frame;
    if (isnan(frame->mean.percent.high))
        return DECIDED(
            VERDICT_INCONCLUSIVE,
            "How much these measurements vary is not known, so nothing can be ruled out.");
    if (MAX(frame->typical.movement, frame->mean.movement) <= MOVEMENT_HELD)
        return DECIDED(VERDICT_INCONCLUSIVE,
                       "A %g%% rise in %s is ruled out, but more hitches are not.",
                       comparison->threshold_pct, subject_of(comparison));
    return DECIDED(
        VERDICT_INCONCLUSIVE,
        "A %g%% regression is neither shown nor ruled out; these runs would have caught %.1f%%.",
        comparison->threshold_pct, frame->detectable_pct);
}

static struct decision by_metrics(struct arena *arena, const struct comparison *comparison)
{
    const struct frame_change *frame = &comparison->frame;
    enum movement worst =
        MAX(MAX(frame->typical.movement, frame->mean.movement), comparison->hitches.rate.movement);
    if (worst == MOVEMENT_ROSE)
        return failure(arena, comparison);
    if (worst == MOVEMENT_UNCLEAR)
        return doubt(arena, comparison);
    if (frame->mean.movement == MOVEMENT_FELL)
        return DECIDED(VERDICT_IMPROVEMENT, "Mean %s fell by %.1f%%.", subject_of(comparison),
                       -frame->mean.percent.change);
    if (frame->cpu.movement == MOVEMENT_ROSE)
        return DECIDED(VERDICT_INCONCLUSIVE,
                       "Frame time held, but head uses %.1f%% more CPU time, and lockstep can hide "
                       "work on other threads.",
                       frame->cpu.percent.change);
    return DECIDED(VERDICT_PASS, "A %g%% regression is ruled out.", comparison->threshold_pct);
}

struct decision decide(struct arena *arena, const struct comparison *comparison,
                       const struct comparison_input *input, const char *mismatch)
{
    struct decision decision =
        DECIDED(VERDICT_NO_BASELINE, "%s",
                input->schedule == SCHEDULE_STORED
                    ? "Neither the base nor any of its ancestors has been measured."
                    : "The base cannot be measured yet.");
    if (comparison->compared)
        decision = by_metrics(arena, comparison);
    else if (mismatch)
        decision = DECIDED(VERDICT_INCOMPARABLE, "%s", mismatch);

    for (size_t i = 0; i < comparison->rules.count; i++) {
        const struct rule_result *rule = &comparison->rules.items[i];
        enum verdict verdict = rule->broken ? VERDICT_REGRESSION : VERDICT_INCONCLUSIVE;
        if (verdict > decision.verdict)
            decision = DECIDED(verdict, "%s", rule->message);
    }

    const struct acceptance *accepted = &input->policy.accepted;
    if (accepted->reason && decision.verdict == VERDICT_REGRESSION) {
        if (comparison->frame.percent.change <= accepted->up_to_pct) {
            decision = DECIDED(VERDICT_PASS, "%s Accepted up to %g%%: %s", decision.reason,
                               accepted->up_to_pct, accepted->reason);
            decision.accepted = *accepted;
        } else {
            decision = DECIDED(VERDICT_REGRESSION, "%s Only %g%% was accepted.", decision.reason,
                               accepted->up_to_pct);
        }
    }

    decision.report_only = input->policy.report_only;
    for (size_t i = 0; i < comparison->caveats.count; i++)
        decision.report_only |= caveat_of(&comparison->caveats.items[i]) == CAVEAT_NOT_RETRAINED;
    return decision;
}
