/* The two ends are compared first, which gives the slowdown's size. Each revision tried is then
 * compared with the good end and asked whether it has half of that: the question on which noise has
 * the least say. A search believes its every answer, so the last two revisions are finally compared
 * with each other, by runs that had no part in choosing them. */
#include "runner/bisect/bisect.h"

#include "core/base/text.h"
#include "runner/config/workload.h"
#include "runner/identify/machine.h"
#include "runner/os/system.h"

#include <math.h>

/* Most counters are exact. For the others, this many pairs show how much they vary. */
#define COUNTER_PAIRS 4

/* A revision, built and ready to run. */
struct built_revision {
    struct built built;
    struct ab_side side;
};

/* The builds that may be needed again, and so are kept from eviction. */
struct kept_builds {
    struct built_revision start, good, bad;
};

static bool build_revision(const struct bisection *bisection, size_t position,
                           struct built_revision *candidate, struct error *err)
{
    struct arena *arena = bisection->cli->arena;
    const char *revision = range_revision(arena, &bisection->range, position);
    const struct machine machine = machine_detect(arena, bisection->config.machine);
    const struct config_variant *variant;
    *candidate = (struct built_revision){ .side.commit = revision };
    if (!origin_variant(arena, &bisection->origin, revision, &bisection->config, bisection->variant,
                        NULL, &variant, err) ||
        !origin_build(arena, &bisection->origin, revision, variant, &candidate->built, err))
        return false;
    candidate->side.built = candidate->built.period;
    return config_workloads(arena, &bisection->benchmark, variant, candidate->built.folder,
                            bisection->origin.folder, &machine, &candidate->side, err);
}

/* NULL on failure. */
static const struct comparison *compare(struct bisection *bisection,
                                        const struct built_revision *base,
                                        const struct built_revision *head, double threshold_pct,
                                        bool is_last, struct error *err)
{
    struct arena runs = { 0 };
    struct ab_outcome outcome = { 0 };
    struct ab_request request = {
        .benchmark = bisection->benchmark.name,
        .variant = bisection->variant,
        .base = base->side,
        .head = head->side,
        .policy = bisection->benchmark.policy,
        .schedule = bisection->config.schedule,
        .explain = is_last ? (enum ab_explain)bisection->config.explain : AB_EXPLAIN_NEVER,
        .max_time_s = bisection->max_time_s,
        .limit_s = bisection->max_time_s,
        .progress = console_progress,
    };
    if (bisection->counter) {
        request.pairs = COUNTER_PAIRS;
        request.schedule = AB_INTERLEAVED;
        request.explain = AB_EXPLAIN_NEVER;
    } else {
        request.policy.threshold_pct = threshold_pct;
    }

    bool ok = config_compare_inputs(&runs, &bisection->benchmark, base->built.folder,
                                    head->built.folder, &request.caveats, err) &&
              cli_lock_take(bisection->cli, &bisection->lock, err);
    ok = ok && ab_compare(&runs, &request, &outcome, err);
    cli_lock_release(&bisection->lock);
    if (!ok && err->kind == ERR_CONFLICT) {
        built_distrust(&base->built);
        built_distrust(&head->built);
    }
    const struct comparison *comparison =
        ok ? comparison_copy(bisection->cli->arena, &outcome.comparison) : NULL;
    arena_free(&runs);
    return comparison;
}

const struct counter_change *bisect_counter(const struct bisection *bisection,
                                            const struct comparison *result)
{
    for (size_t i = 0; result && i < result->counters.count; i++)
        if (text_equal(result->counters.items[i].name, bisection->counter))
            return &result->counters.items[i];
    return NULL;
}

/* Of a counter that some frames lack, it is the whole amount. An absent one stands at zero. */
static double counter_movement(const struct counter_change *counter)
{
    if (!counter || !counter->changed)
        return 0;
    bool is_sparse = !isnan(counter->base_total) || !isnan(counter->head_total);
    double base = is_sparse ? counter->base_total : counter->base;
    double head = is_sparse ? counter->head_total : counter->head;
    return (isnan(head) ? 0 : head) - (isnan(base) ? 0 : base);
}

/* In the search, a revision is bad if it has come half of the way. */
static enum mark counter_mark(const struct bisection *bisection, enum step_role role,
                              const struct comparison *result)
{
    double share = counter_movement(bisect_counter(bisection, result)) /
                   counter_movement(bisect_counter(bisection, bisection->overall));
    if (!result->compared)
        return MARK_UNDECIDED;
    return (role == STEP_SEARCH ? share >= 0.5 : share > 0) ? MARK_BAD : MARK_GOOD;
}

static double failing_change_pct(const struct comparison *result, enum metric_name name)
{
    const struct metric *metric = &result->metrics[name];
    return metric->movement == MOVEMENT_ROSE ? metric->percent.change : 0;
}

/* Following one metric keeps the search from chasing an unrelated hitch. Typical frames are the
 * steadiest, and serve unless most of the slowdown is elsewhere. */
static enum metric_name choose_metric(const struct comparison *result)
{
    double typical_pct = failing_change_pct(result, METRIC_TYPICAL);
    enum metric_name mean = result->frame.undisturbed ? METRIC_FILTERED : METRIC_MEAN;
    double mean_pct = failing_change_pct(result, mean);
    if (typical_pct > 0 && typical_pct >= mean_pct / 2)
        return METRIC_TYPICAL;
    if (mean_pct == 0 && failing_change_pct(result, METRIC_WORK) > 0)
        return METRIC_WORK;
    return mean_pct > 0 ? mean : METRIC_STALLS;
}

/* Half way in ratios, as the engine judges. Hitches and counters have no such size. */
static double halfway_pct(const struct bisection *bisection)
{
    if (bisection->counter || bisection->metric == METRIC_STALLS)
        return bisection->benchmark.policy.threshold_pct;
    double ratio =
        1 + failing_change_pct(comparison_deciding(bisection->overall), bisection->metric) / 100;
    return fmin(100 * (sqrt(ratio) - 1), POLICY_MAX_THRESHOLD_PCT);
}

static enum mark mark_of(const struct bisection *bisection, const struct comparison *result)
{
    if (bisection->metric == METRIC_COUNT)
        return result->decision.verdict <= VERDICT_PASS ? MARK_GOOD : MARK_UNDECIDED;
    enum movement movement = result->metrics[bisection->metric].movement;
    if (!result->metrics[bisection->metric].measured || movement == MOVEMENT_UNCLEAR)
        return MARK_UNDECIDED;
    return movement == MOVEMENT_ROSE ? MARK_BAD : MARK_GOOD;
}

/* Without a result, `err` says why there is none. */
static enum mark record(struct bisection *bisection, struct step step,
                        const struct comparison *result, const struct error *err)
{
    struct arena *arena = bisection->cli->arena;
    if (result && bisection->counter) {
        step.counter = bisect_counter(bisection, result);
        step.percent = (struct interval){ step.counter ? step.counter->change_pct : NAN, NAN, NAN };
        step.mark = counter_mark(bisection, step.role, result);
        step.reason = step.mark == MARK_UNDECIDED ? result->decision.reason : NULL;
    } else if (result) {
        result = comparison_section(result, bisection->overall->decision.section);
        step.percent = result->frame.percent;
        step.mark = mark_of(bisection, result);
        if (bisection->metric != METRIC_COUNT)
            step.percent = result->metrics[bisection->metric].percent;
        step.reason = step.mark == MARK_UNDECIDED ? result->decision.reason : NULL;
    } else {
        step.percent = (struct interval){ NAN, NAN, NAN };
        step.mark = MARK_SKIPPED;
        step.reason = arena_text(arena, err->message);
    }
    *arena_push(arena, bisection->steps, bisection->step_count) = step;
    if (bisection->stepped)
        bisection->stepped(bisection, &step);
    return step.mark;
}

/* A full disk, or a broken git, would fail every revision alike. */
static bool can_step_over(const struct error *err)
{
    return !interrupt_pending() && err->kind != ERR_SYSTEM && err->kind != ERR_USAGE;
}

static bool compare_ends(struct bisection *bisection, struct kept_builds *kept, struct error *err)
{
    if (!build_revision(bisection, 0, &kept->start, err))
        return fail_within(err, "GOOD cannot be measured");
    if (!build_revision(bisection, bisection->range.last, &kept->bad, err))
        return fail_within(err, "BAD cannot be measured");
    bisection->overall =
        compare(bisection, &kept->start, &kept->bad, bisection->benchmark.policy.threshold_pct,
                bisection->range.last == 1, err);
    if (!bisection->overall)
        return fail_within(err, "comparing BAD (head) with GOOD (base)");

    const struct comparison *overall = bisection->overall;
    if (bisection->counter && overall->compared && !bisect_counter(bisection, overall))
        return fail(err, ERR_USAGE, "neither GOOD nor BAD has a counter called \"%.200s\"",
                    bisection->counter);
    if (!bisection->counter && overall->decision.verdict == VERDICT_REGRESSION)
        bisection->metric = choose_metric(comparison_deciding(overall));
    struct step step = { .role = STEP_ENDS, .head = bisection->range.last };
    enum mark mark = record(bisection, step, overall, err);
    if (mark == MARK_GOOD)
        bisection->outcome = BISECT_NO_REGRESSION;
    bisection->is_searching =
        bisection->counter ? mark == MARK_BAD : bisection->metric != METRIC_COUNT;
    return true;
}

static bool try_revision(struct bisection *bisection, struct kept_builds *kept, size_t position,
                         struct error *err)
{
    struct built_revision candidate;
    const struct comparison *result = NULL;
    if (build_revision(bisection, position, &candidate, err))
        result = compare(bisection, &kept->start, &candidate, halfway_pct(bisection), false, err);
    if (!result && !can_step_over(err)) {
        built_release(&candidate.built);
        return false;
    }

    struct step step = { .role = STEP_SEARCH, .head = position };
    enum mark mark = record(bisection, step, result, err);
    search_mark(bisection->cli->arena, &bisection->search, position, mark);

    struct built_revision *place = mark == MARK_GOOD ? &kept->good : &candidate;
    if (mark == MARK_BAD)
        place = &kept->bad;
    built_release(&place->built);
    *place = candidate;
    return true;
}

static bool confirm(struct bisection *bisection, const struct kept_builds *kept, struct error *err)
{
    const struct search *search = &bisection->search;
    enum mark mark = MARK_BAD;
    if (search->bad - search->good == bisection->range.last) {
        bisection->closest = bisection->overall;
    } else {
        double threshold_pct =
            fmin(bisection->benchmark.policy.threshold_pct, halfway_pct(bisection));
        const struct built_revision *before = search->good ? &kept->good : &kept->start;
        bisection->closest = compare(bisection, before, &kept->bad, threshold_pct, true, err);
        if (!bisection->closest && !can_step_over(err))
            return false;
        struct step step = { .role = STEP_CONFIRM, .base = search->good, .head = search->bad };
        mark = record(bisection, step, bisection->closest, err);
    }

    if (mark == MARK_BAD)
        bisection->outcome = search->bad - search->good == 1 ? BISECT_FOUND : BISECT_NARROWED;
    else if (mark == MARK_GOOD)
        bisection->outcome = BISECT_GRADUAL;
    return true;
}

bool bisect_run(struct bisection *bisection, struct error *err)
{
    struct kept_builds kept = { 0 };
    bisection->search = (struct search){ .bad = bisection->range.last };
    bisection->outcome = BISECT_INCONCLUSIVE;
    bisection->metric = METRIC_COUNT;

    bool ok = compare_ends(bisection, &kept, err);
    if (ok && bisection->is_searching) {
        for (size_t position; ok && search_next(&bisection->search, &position);)
            ok = try_revision(bisection, &kept, position, err);
        ok = ok && confirm(bisection, &kept, err);
    }
    built_release(&kept.start.built);
    built_release(&kept.good.built);
    built_release(&kept.bad.built);
    return ok;
}
