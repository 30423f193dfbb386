#include "core/verdict/verdict.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "core/verdict/caveats.h"
#include "core/verdict/changes.h"
#include "core/verdict/hitches.h"
#include "core/verdict/rules.h"
#include "core/verdict/times.h"

#include <math.h>

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_IMPROVEMENT] = "improvement",   [VERDICT_PASS] = "pass",
    [VERDICT_INCONCLUSIVE] = "inconclusive", [VERDICT_NO_BASELINE] = "no_baseline",
    [VERDICT_INCOMPARABLE] = "incomparable", [VERDICT_REGRESSION] = "regression",
};

enum verdict verdict_of(const json_t *result)
{
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (text_equal(verdict_names[verdict], json_get_text(result, "verdict")))
            return (enum verdict)verdict;
    return VERDICT_INCONCLUSIVE;
}

enum verdict verdict_enforced(const json_t *result)
{
    return json_is_true(json_object_get(result, "report_only")) ? VERDICT_PASS : verdict_of(result);
}

bool verdict_is_undecided(enum verdict verdict)
{
    return verdict > VERDICT_PASS && verdict < VERDICT_REGRESSION;
}

static const char *subject_of(const struct trial *trial)
{
    return trial->policy->gate ? trial->policy->gate : "frame time";
}

static const char *why_it_failed(const struct trial *trial, const struct times *times,
                                 const struct hitches *hitches)
{
    struct arena *arena = trial->arena;
    if (trial->base.gated.frame.mean_ms == 0)
        return arena_printf(arena, "Mean %s rose from zero.", subject_of(trial));
    if (hitches->recurring && times->typical.verdict != VERDICT_REGRESSION)
        return arena_printf(arena, "Head has %zu new hitch%s, at the same frame%s run after run.",
                            hitches->recurring, hitches->recurring == 1 ? "" : "es",
                            text_plural(hitches->recurring));

    const struct metric *time =
        times->mean.verdict == VERDICT_REGRESSION ? &times->mean : &times->typical;
    if (time->verdict == VERDICT_REGRESSION)
        return arena_printf(arena, "%s %s rose by %.1f%%; the threshold is %g%%.",
                            time == &times->mean ? "Mean" : "Typical", subject_of(trial),
                            time->percent.change, time->threshold_pct);
    return arena_printf(arena,
                        "Head hitches in %.2g%% more of its frames; the threshold is %.2g%%.",
                        hitches->metric.percent.change, hitches->metric.threshold_pct);
}

static double detectable_pct(const struct times *times)
{
    return fmin(times->typical.detectable_pct, times->mean.detectable_pct);
}

static const char *why_it_is_open(const struct trial *trial, const struct times *times)
{
    if (isnan(times->mean.percent.high))
        return "How much these measurements vary is not known, so nothing can be ruled out.";
    if (times->typical.verdict <= VERDICT_PASS && times->mean.verdict <= VERDICT_PASS)
        return arena_printf(trial->arena,
                            "A %g%% rise in %s is ruled out, but more hitches are not.",
                            trial->policy->threshold_pct, subject_of(trial));
    return arena_printf(trial->arena,
                        "A %g%% regression is neither shown nor ruled out; these runs would have "
                        "caught %.1f%%.",
                        trial->policy->threshold_pct, detectable_pct(times));
}

static struct ruling rule(const struct trial *trial, const struct times *times,
                          const struct hitches *hitches)
{
    struct arena *arena = trial->arena;
    enum verdict worst_time = MAX(times->typical.verdict, times->mean.verdict);
    enum verdict worst = MAX(worst_time, hitches->metric.verdict);
    if (worst == VERDICT_REGRESSION)
        return (struct ruling){ worst, why_it_failed(trial, times, hitches) };
    if (worst == VERDICT_INCONCLUSIVE)
        return (struct ruling){ worst, why_it_is_open(trial, times) };

    if (times->mean.verdict == VERDICT_IMPROVEMENT)
        return (struct ruling){ VERDICT_IMPROVEMENT,
                                arena_printf(arena, "Mean %s fell by %.1f%%.", subject_of(trial),
                                             -times->mean.percent.change) };
    if (times->cpu.verdict == VERDICT_REGRESSION)
        return (struct ruling){ VERDICT_INCONCLUSIVE,
                                arena_printf(arena,
                                             "Frame time held, but head uses %.1f%% more CPU time, "
                                             "and lockstep can hide work on other threads.",
                                             times->cpu.percent.change) };
    return (struct ruling){ VERDICT_PASS, arena_printf(arena, "A %g%% regression is ruled out.",
                                                       trial->policy->threshold_pct) };
}

static json_t *frame_to_json(const struct times *times)
{
    /* No percentage leads away from zero. */
    struct interval percent = times->mean.percent;
    if (times->base_ms == 0 && percent.change != 0)
        percent = (struct interval){ NAN, NAN, NAN };

    json_t *object = json_object();
    json_object_set_new(object, "base_ms", json_figure(times->base_ms));
    json_object_set_new(object, "head_ms", json_figure(times->head_ms));
    interval_to_json(object, percent);
    return object;
}

static json_t *metrics_to_json(const struct times *times, const struct hitches *hitches)
{
    json_t *array = json_pack("[o,o,o]", metric_to_json(&times->typical),
                              metric_to_json(&times->mean), metric_to_json(&hitches->metric));
    if (times->cpu.name) {
        /* A witness fails nothing, and objects only to what it has seen. */
        struct metric cpu = times->cpu;
        cpu.verdict = cpu.verdict == VERDICT_REGRESSION ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
        json_array_append_new(array, metric_to_json(&cpu));
    }
    return array;
}

static struct ruling compare(struct trial *trial, json_t *result)
{
    struct times times = times_judge(trial);
    struct hitches hitches = hitches_judge(trial);
    struct ruling ruling = rule(trial, &times, &hitches);

    caveats_find(trial);
    if (hitches.metric.verdict == VERDICT_REGRESSION)
        trial->undisturbed = NULL; /* the disturbances are the program's own */
    else if (ruling.verdict == VERDICT_REGRESSION)
        caveats_consider_layout(trial, times.mean.percent.change);

    json_object_set_new(result, "detectable_pct", json_figure(detectable_pct(&times)));
    json_object_set_new(result, "frame", frame_to_json(&times));
    json_object_set_new(result, "metrics", metrics_to_json(&times, &hitches));
    json_object_set_new(result, "hitches", hitches.examples);
    json_object_set_new(result, "warmup", changes_in_warmup(trial));
    json_object_set_new(result, "limiting_thread", json_text(changes_limiting_thread(trial)));
    json_object_set_new(result, "blocks", changes_in_blocks(trial));
    json_object_set_new(result, "counters", changes_in_counters(trial));
    return ruling;
}

static double over_budget_pct(const struct trial *trial, const struct party *party)
{
    if (trial->policy->budget_ms == 0)
        return NAN;
    double over = 0;
    double all = 0;
    for (const struct run *run = party->runs; run < party->runs + party->count; run++) {
        for (size_t frame = trial->warmup; frame < run->frame_count; frame++)
            over += (double)run->frame_ns[frame] / NS_PER_MS > trial->policy->budget_ms;
        all += (double)(run->frame_count - trial->warmup);
    }
    return 100 * over / all;
}

static json_t *party_to_json(const struct trial *trial, const struct party *party)
{
    if (party->count == 0)
        return json_null();
    const struct run *first = party->runs;
    json_t *object = json_object();
    json_object_set_new(object, "commit", json_text(party->side->commit));
    json_object_set_new(object, "runs", json_count(party->count));
    json_object_set_new(object, "frames", json_count(first->frame_count));
    json_object_set_new(object, "checksum", json_text(first->checksum));
    json_object_set_new(object, "checksum_steady", json_boolean(party_checksum(party) != NULL));
    json_object_set_new(object, "build", build_to_json(&first->build));
    json_object_set_new(object, "machine", machine_to_json(&first->machine));
    json_object_set_new(object, "frame", frame_figures_to_json(&party->summary.frame));
    json_object_set_new(object, "over_budget_pct", json_figure(over_budget_pct(trial, party)));
    return object;
}

/* Every field in its place, as it stands when nothing can be compared. */
static json_t *blank_result(const struct trial *trial)
{
    const struct policy *policy = trial->policy;
    json_t *result = json_pack("{s:n, s:n, s:i}", "verdict", "reason", "engine", VERDICT_ENGINE);
    json_object_set_new(result, "benchmark", json_text(trial->input->benchmark));
    json_object_set_new(result, "variant", json_text(trial->input->variant));
    json_object_set_new(result, "schedule", json_text(schedule_names[trial->schedule]));
    json_object_set_new(result, "threshold_pct", json_figure(policy->threshold_pct));
    json_object_set_new(result, "budget_ms",
                        json_figure(policy->budget_ms ? policy->budget_ms : NAN));
    json_object_set_new(result, "gate", json_text(policy->gate));
    json_object_set_new(result, "warmup_frames", json_count(trial->warmup));
    json_object_update_new(result, json_pack("{s:n, s:n, s:[], s:[], s:n, s:n, s:[], s:[]}",
                                             "detectable_pct", "frame", "metrics", "hitches",
                                             "warmup", "limiting_thread", "blocks", "counters"));
    json_object_update_new(result, json_pack("{s:[], s:n, s:b}", "rules", "accepted", "report_only",
                                             policy->report_only));
    json_object_set_new(result, "base", party_to_json(trial, &trial->base));
    json_object_set_new(result, "head", party_to_json(trial, &trial->head));
    return result;
}

static struct ruling hear(struct trial *trial, json_t *result)
{
    if (trial->base.count == 0)
        return (struct ruling){ VERDICT_NO_BASELINE,
                                "Neither the base nor any of its ancestors has been measured." };
    const char *obstacle = caveats_incomparable(trial);
    return obstacle ? (struct ruling){ VERDICT_INCOMPARABLE, obstacle } : compare(trial, result);
}

static struct ruling consider_acceptance(const struct trial *trial, struct ruling ruling,
                                         json_t *result)
{
    const struct acceptance *accepted = &trial->policy->accepted;
    if (!accepted->reason || ruling.verdict != VERDICT_REGRESSION)
        return ruling;

    const json_t *frame = json_object_get(result, "frame");
    double size_pct = accepted->up_to_pct;
    if (json_get_figure(frame, "change_pct") <= size_pct) {
        json_object_set_new(result, "accepted", acceptance_to_json(accepted));
        return (struct ruling){ VERDICT_PASS,
                                arena_printf(trial->arena, "%s Accepted up to %g%%: %s",
                                             ruling.reason, size_pct, accepted->reason) };
    }
    return (struct ruling){ ruling.verdict, arena_printf(trial->arena, "%s Only %g%% was accepted.",
                                                         ruling.reason, size_pct) };
}

static struct ruling decide(struct trial *trial, json_t *result)
{
    struct ruling ruling = hear(trial, result);
    bool compared = json_is_object(json_object_get(result, "frame"));
    struct ruling by_rules = rules_judge(trial, compared, json_object_get(result, "rules"));
    if (by_rules.verdict > MAX(ruling.verdict, VERDICT_PASS))
        ruling = by_rules;
    return consider_acceptance(trial, ruling, result);
}

json_t *verdict_judge(const struct comparison_input *input, struct error *err)
{
    struct arena arena = { 0 };
    struct trial trial;
    json_t *result = NULL;
    if (trial_open(&trial, &arena, input, err)) {
        result = blank_result(&trial);
        caveats_pass_on(&trial);
        if (caveats_excuse_stale_profile(&trial))
            json_object_set_new(result, "report_only", json_true());
        struct ruling ruling = decide(&trial, result);
        json_object_set_new(result, "verdict", json_text(verdict_names[ruling.verdict]));
        json_object_set_new(result, "reason", json_text(ruling.reason));
        json_object_set_new(result, "caveats", notes_to_json(trial.caveats, trial.caveat_count));
    }
    arena_free(&arena);
    return result;
}
