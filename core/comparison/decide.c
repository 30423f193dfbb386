/* The verdict. Anything that failed decides first; then whatever withholds a pass; then whatever is
 * still unclear. Only what is left passes. */
#include "core/comparison/members.h"

#include "core/base/text.h"
#include "core/comparison/metric.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* A program that keeps this many cores busy works in parallel. */
#define PARALLEL_CORES 1.2

struct facts {
    struct arena *arena;
    const struct comparison *comparison;
    const struct comparison_input *input;
    const struct acceptance *accepted;
    const char *subject; /* "frame time", or the gated block */
};

#define SAY(...) arena_printf(facts->arena, __VA_ARGS__)

static const struct interval unknown = { NAN, NAN, NAN };

static struct headline headline_of(const struct facts *facts, const char *label,
                                   struct interval percent)
{
    if (!isfinite(percent.change))
        return (struct headline){ label, "up from zero", unknown };
    const char *size =
        fabs(percent.change) < 1e-6 ? "0.0" : percent_text(facts->arena, fabs(percent.change), 0);
    return (struct headline){ label, SAY("%c%s%%", percent.change <= -1e-6 ? '-' : '+', size),
                              percent };
}

/* ---- Times ----------------------------------------------------------------------------------- */

/* A time that can fail, with its mean in base. */
struct time {
    const char *label;
    const struct metric *metric;
    double base_ms;
};

static struct time time_of(const struct facts *facts, enum metric_name name)
{
    const struct comparison *comparison = facts->comparison;
    const struct metric *metric = comparison_metric(comparison, name);
    if (name == METRIC_WORK)
        return (struct time){ "Frame time without waits", metric, comparison->cap.base_ms };
    return (struct time){ SAY("%s %s", name == METRIC_MEAN ? "Mean" : "Typical", facts->subject),
                          metric, comparison->frame.base_ms };
}

/* An estimate within what was accepted holds, however far its interval reaches. */
static enum movement accepted_movement(const struct metric *metric,
                                       const struct acceptance *accepted)
{
    bool within = accepted->reason && accepted->up_to_pct > 0 &&
                  metric->percent.change <= accepted->up_to_pct + 1e-9 &&
                  !isnan(metric->percent.high);
    return within ? MIN(metric->movement, MOVEMENT_HELD) : metric->movement;
}

/* The first of the mean, typical frames and the work under a cap that moved so. */
static bool find_time(const struct facts *facts, enum movement movement, struct time *time)
{
    static const enum metric_name names[] = { METRIC_MEAN, METRIC_TYPICAL, METRIC_WORK };
    for (size_t i = 0; i < COUNT(names); i++) {
        *time = time_of(facts, names[i]);
        if (time->metric->movement == movement)
            return true;
    }
    return false;
}

/* ---- Failures -------------------------------------------------------------------------------- */

/* As a sentence, if the same work on fewer cores explains at least half of the rise. */
static const char *lost_parallelism(const struct facts *facts, double rise_pct)
{
    const struct comparison *comparison = facts->comparison;
    const struct frame_figures *base = &comparison->base.frame, *head = &comparison->head.frame;
    double base_cores = base->cpu_ms / base->mean_ms, head_cores = head->cpu_ms / head->mean_ms;
    bool lost = !comparison->gate && base_cores >= PARALLEL_CORES &&
                100 * (base_cores / head_cores - 1) >= rise_pct / 2;
    return lost ? SAY(" Parallelism was lost: head keeps %.2f cores busy, and base %.2f.",
                      head_cores, base_cores)
                : "";
}

static struct decision time_failure(const struct facts *facts, struct time time)
{
    struct interval percent = time.metric->percent;
    struct decision decision = { VERDICT_REGRESSION,
                                 .headline = headline_of(facts, time.label,
                                                         time.base_ms > 0 ? percent : unknown) };
    if (time.base_ms > 0)
        decision.reason = SAY("%s rose by %s%%; the threshold is %g%%.%s", time.label,
                              percent_text(facts->arena, percent.change, 0),
                              time.metric->threshold_pct, lost_parallelism(facts, percent.change));
    else
        decision.reason = SAY("%s rose from zero.", time.label);
    if (facts->accepted->up_to_pct > 0)
        decision.reason =
            SAY("%s Only %g%% was accepted.", decision.reason, facts->accepted->up_to_pct);
    return decision;
}

static struct culprit culprit_of(const struct facts *facts, struct time time)
{
    double rise_ms = time.base_ms > 0 ? time.base_ms * time.metric->percent.change / 100
                                      : facts->comparison->frame.head_ms;
    const struct block_change *block = decide_culprit(facts->arena, facts->comparison, rise_ms);
    return block ? (struct culprit){ block->name, block->ms.change } : (struct culprit){ 0 };
}

static struct decision hitch_failure(const struct facts *facts)
{
    const struct hitch_changes *hitches = &facts->comparison->hitches;
    size_t count = hitches->recurring;
    struct decision decision = { .verdict = VERDICT_REGRESSION };
    if (count) {
        decision.reason = SAY("Head has %zu new hitch%s, at the same frame%s run after run.", count,
                              count == 1 ? "" : "es", text_plural(count));
        decision.headline = (struct headline){ "New hitches", SAY("%zu", count), unknown };
    } else {
        decision.reason = SAY("Head hitches in %.2g%% more of its frames; the threshold is %.2g%%.",
                              hitches->rate.percent.change, hitches->rate.threshold_pct);
        decision.headline =
            (struct headline){ "Hitches", SAY("+%.2g%% of frames", hitches->rate.percent.change),
                               unknown };
    }

    if (hitches->example_count) {
        const struct hitch *hitch = hitches->examples;
        const char *block = block_name_text(facts->arena, hitch->block);
        decision.reason =
            SAY("%s Frame %zu takes %.1f ms in place of %.1f%s%s.", decision.reason, hitch->frame,
                hitch->head_ms, hitch->base_ms, block ? ", in " : "", block ? block : "");
    }
    return decision;
}

static bool is_allowed(const struct acceptance *accepted, const struct rule *rule)
{
    if (rule->kind == RULE_CHECKSUM)
        return accepted->allows[ALLOW_CHECKSUM];
    bool on_hitches = rule->kind == RULE_FRAME && text_equal(rule->subject, "hitch_pct");
    return accepted->allows[ALLOW_RULES] || (on_hitches && accepted->allows[ALLOW_HITCHES]);
}

/* The first that is broken; or else that is undecided, with a remedy or without. */
static const struct rule_result *find_rule(const struct facts *facts, bool broken, bool has_remedy)
{
    const struct rule_results *rules = &facts->comparison->rules;
    for (size_t i = 0; i < rules->count; i++) {
        const struct rule_result *result = &rules->items[i];
        if (result->broken == broken && !result->remedy != has_remedy &&
            !is_allowed(facts->accepted, &result->rule))
            return result;
    }
    return NULL;
}

static enum movement hitch_movement(const struct facts *facts)
{
    return facts->accepted->allows[ALLOW_HITCHES] ? MOVEMENT_HELD
                                                  : facts->comparison->hitches.rate.movement;
}

static bool find_failure(const struct facts *facts, struct decision *decision)
{
    const struct comparison *comparison = facts->comparison;
    const struct rule_result *rule = find_rule(facts, true, false);
    bool hitches = hitch_movement(facts) == MOVEMENT_ROSE;
    struct time time;
    bool slower = find_time(facts, MOVEMENT_ROSE, &time);

    /* Hitches that keep to their frames say more than the mean, which they raise too. */
    if (hitches && (!slower || (comparison->hitches.recurring &&
                                comparison->frame.typical.movement != MOVEMENT_ROSE)))
        *decision = hitch_failure(facts);
    else if (slower)
        *decision = time_failure(facts, time);
    else if (rule)
        *decision = (struct decision){ VERDICT_REGRESSION, rule->message,
                                       .headline = { rule->subject, rule->figure, unknown } };
    if (!slower)
        time = time_of(facts, METRIC_MEAN);
    if (slower || (hitches && time.metric->percent.change >= comparison->threshold_pct))
        decision->culprit = culprit_of(facts, time);
    return hitches || slower || rule;
}

/* ---- What is not a pass ---------------------------------------------------------------------- */

static struct decision undecided(enum verdict verdict, const char *reason, const char *next_step)
{
    return (struct decision){ verdict, reason, .next_step = next_step };
}

static struct decision without_base(const struct facts *facts)
{
    const char *commit = facts->input->base.commit;
    if (facts->input->schedule != SCHEDULE_STORED)
        return undecided(VERDICT_NO_BASELINE, "The base cannot be measured yet.",
                         "Later changes are compared once this one is merged.");
    return undecided(
        VERDICT_NO_BASELINE,
        SAY("Neither the base%s%s%s nor any of its ancestors has been measured.",
            commit ? ", " : "", commit ? commit : "", commit ? "," : ""),
        "Check it out and upload its runs, with `framegate ci --history` or `framegate upload`.");
}

static bool find_withholding_caveat(const struct facts *facts, struct decision *decision)
{
    const struct caveats *caveats = &facts->comparison->caveats;
    const bool *allows = facts->accepted->allows;
    for (size_t i = 0; i < caveats->count; i++) {
        const char *message = caveats->items[i].message;
        enum caveat caveat = caveat_of(&caveats->items[i]);
        const char *remedy = caveat_remedy(caveat);
        if (!remedy || (caveat == CAVEAT_SLOWER_WARMUP && allows[ALLOW_WARMUP]) ||
            (caveat == CAVEAT_FRAME_COUNTS_DIFFER && allows[ALLOW_FRAME_COUNT]))
            continue;
        size_t size = strlen(message) -
                      (text_ends_with(message, SAY(" %s", remedy)) ? strlen(remedy) + 1 : 0);
        *decision =
            undecided(VERDICT_INCONCLUSIVE, arena_copy(facts->arena, message, size), remedy);
        return true;
    }
    return false;
}

/* More runs would not change these. */
static bool find_obstacle(const struct facts *facts, struct decision *decision)
{
    if (find_withholding_caveat(facts, decision))
        return true;
    const struct rule_result *rule = find_rule(facts, false, true);
    if (rule)
        *decision = undecided(VERDICT_INCONCLUSIVE, rule->message, rule->remedy);
    return rule != NULL;
}

static const char *how_to_measure_better(const struct facts *facts)
{
    if (schedule_is_paired(facts->comparison->schedule))
        return "Allow more pairs, with --max-time or max_time, or use a quieter machine. "
               "`framegate calibrate` tells how long it needs.";
    return "Run the two builds against each other, with `framegate ab` or `framegate ci`, which "
           "see far smaller changes.";
}

static bool find_doubt(const struct facts *facts, struct decision *decision)
{
    const struct comparison *comparison = facts->comparison;
    const struct rule_result *rule = find_rule(facts, false, false);
    struct decision doubt = undecided(VERDICT_INCONCLUSIVE, NULL, how_to_measure_better(facts));
    double threshold_pct = comparison->threshold_pct;
    struct time time;

    if (find_time(facts, MOVEMENT_UNCLEAR, &time)) {
        bool is_work = time.metric == &comparison->cap.work;
        doubt.headline = headline_of(facts, time.label, time.metric->percent);
        if (isnan(time.metric->percent.high))
            doubt.reason =
                "How much these measurements vary is not known, so nothing can be ruled out.";
        else
            doubt.reason =
                SAY("A %g%% regression%s is neither shown nor ruled out; these runs would have "
                    "caught %.1f%%.",
                    threshold_pct, is_work ? " in the frame without its waits" : "",
                    is_work ? time.metric->detectable_pct : comparison->frame.detectable_pct);
    } else if (hitch_movement(facts) == MOVEMENT_UNCLEAR) {
        doubt.reason = SAY("A %g%% rise in %s is ruled out, but more hitches are not.",
                           threshold_pct, facts->subject);
    } else if (comparison->cap.threads.movement == MOVEMENT_UNCLEAR) {
        doubt.reason =
            SAY("Frames are held to %zu Hz, and a %g%% rise on the %s thread is not ruled out.",
                comparison->cap.rate_hz, threshold_pct, comparison->cap.thread);
    } else if (rule) {
        doubt.reason = rule->message;
    } else {
        return false;
    }
    doubt.remedy = REMEDY_MORE_RUNS;
    *decision = doubt;
    return true;
}

/* ---- Passes ---------------------------------------------------------------------------------- */

static struct decision pass_unless_cpu_rose(const struct facts *facts)
{
    const struct frame_change *frame = &facts->comparison->frame;
    struct headline mean = headline_of(facts, time_of(facts, METRIC_MEAN).label, frame->percent);
    if (frame->mean.movement == MOVEMENT_FELL)
        return (struct decision){ VERDICT_IMPROVEMENT,
                                  SAY("%s fell by %s%%.", mean.label,
                                      percent_text(facts->arena, -frame->percent.change, 0)),
                                  .headline = mean };
    if (frame->cpu.movement != MOVEMENT_ROSE)
        return (struct decision){
            VERDICT_PASS, SAY("A %g%% regression is ruled out.", facts->comparison->threshold_pct),
            .headline = mean
        };

    struct decision decision =
        undecided(VERDICT_INCONCLUSIVE,
                  SAY("Frame time held, but head uses %s%% more CPU time, and lockstep can hide "
                      "work on other threads.",
                      percent_text(facts->arena, frame->cpu.percent.change, 0)),
                  "Compare whole runs on a quiet machine, with --schedule interleaved.");
    decision.headline = headline_of(facts, "Process CPU time", frame->cpu.percent);
    decision.remedy = REMEDY_WHOLE_RUNS;
    return decision;
}

static struct decision decision_of(const struct facts *facts, struct mismatch mismatch)
{
    struct decision decision, doubt;
    if (find_failure(facts, &decision))
        return decision;
    if (mismatch.reason)
        return undecided(VERDICT_INCOMPARABLE, mismatch.reason, mismatch.remedy);
    if (!facts->comparison->compared)
        return without_base(facts);

    bool in_doubt = find_doubt(facts, &doubt);
    if (!find_obstacle(facts, &decision))
        return in_doubt ? doubt : pass_unless_cpu_rose(facts);

    /* No number of runs will pass it, but more of them may still fail it. */
    decision.remedy = in_doubt ? REMEDY_MORE_RUNS : REMEDY_NONE;
    return decision;
}

/* Whether the pass would not have been one under the policy alone. */
static bool needs_acceptance(const struct facts *facts)
{
    for (enum metric_name name = 0; name < METRIC_COUNT; name++) {
        const struct metric *metric = comparison_metric(facts->comparison, name);
        if (metric->measured && name != METRIC_HITCHES && name != METRIC_CPU &&
            facts->accepted->up_to_pct > 0 &&
            metric->percent.high >= facts->input->policy.threshold_pct)
            return true;
    }
    struct facts without = *facts;
    without.accepted = &(struct acceptance){ 0 };
    return decision_of(&without, (struct mismatch){ 0 }).verdict > VERDICT_PASS;
}

static struct decision accepted_pass(const struct facts *facts, struct decision decision)
{
    const struct acceptance *accepted = facts->accepted;
    struct words terms = acceptance_allowances(facts->arena, accepted);
    const char *size = accepted->up_to_pct > 0 ? SAY(" up to %g%%", accepted->up_to_pct) : "";
    const char *allowed =
        terms.count ? SAY("%s allowing %s", *size ? "," : "", text_list(facts->arena, terms)) : "";
    struct time work = time_of(facts, METRIC_WORK);
    if (work.metric->measured)
        decision.headline = headline_of(facts, work.label, work.metric->percent);
    decision.reason = SAY("%s changed by %s. Accepted%s%s: %s", decision.headline.label,
                          decision.headline.figure, size, allowed, accepted->reason);
    decision.accepted = *accepted;
    return decision;
}

static void put_culprit_first(struct block_changes *blocks, struct block_name culprit)
{
    for (size_t i = 0; i < blocks->count; i++) {
        struct block_change row = blocks->items[i];
        if (row.name.path == culprit.path && row.name.thread == culprit.thread) {
            memmove(blocks->items + 1, blocks->items, i * sizeof row);
            blocks->items[0] = row;
        }
    }
}

void decide(struct arena *arena, struct comparison *comparison,
            const struct comparison_input *input, struct mismatch mismatch)
{
    const struct acceptance *accepted = &input->policy.accepted;
    const struct facts facts = { arena, comparison, input, accepted,
                                 comparison->gate ? comparison->gate : "frame time" };
    struct metric *times[] = { &comparison->frame.typical, &comparison->frame.mean,
                               &comparison->cap.work, &comparison->cap.threads };
    for (size_t i = 0; i < COUNT(times); i++)
        times[i]->movement = accepted_movement(times[i], accepted);

    struct decision decision = decision_of(&facts, mismatch);
    if (decision.verdict <= VERDICT_PASS && accepted->reason && needs_acceptance(&facts))
        decision = accepted_pass(&facts, decision);
    decision.report_only = input->policy.report_only || comparison->profile_is_stale;
    assert(decision.reason &&
           verdict_is_undecided(decision.verdict) == (decision.next_step != NULL));
    assert(comparison->compared || decision.verdict > VERDICT_PASS);

    const struct function_change *suspect = explanation_suspect(&comparison->explanation);
    if (suspect && function_has_name(suspect) && decision.verdict == VERDICT_REGRESSION)
        decision.suspect = function_suspect_line(suspect);
    comparison->decision = decision;
    put_culprit_first(&comparison->blocks, decision.culprit.block);
}
