/* The last step. Anything that failed decides first; then whatever withholds a pass; then whatever
 * is still unclear. Only what is left passes. */
#include "core/comparison/early.h"

#include "core/base/text.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* A program that keeps this many cores busy works in parallel. */
#define PARALLEL_CORES 1.2

struct facts {
    struct arena *arena;
    const struct selection *selection;
    const struct comparison *comparison;
    const struct acceptance *accepted;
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

/* A time that is judged, with its mean in base. */
struct time {
    const char *label;
    const struct metric *metric;
    double base_ms;
};

static struct time time_of(const struct facts *facts, const struct metric_role *role)
{
    const struct comparison *comparison = facts->comparison;
    const struct metric *metric = &comparison->metrics[role->name];
    const struct work_change *work = &comparison->work;
    if (role->name == METRIC_WORK)
        return (struct time){ text_equal(work->thread, MAIN_THREAD)
                                  ? "Frame time without waits"
                                  : SAY("Work on %.200s", work->thread),
                              metric, work->base_ms };
    const char *gap = strstr(role->label, "%s");
    return (struct time){ SAY("%.*s%s%s", (int)(gap - role->label), role->label,
                              comparison->gate ? comparison->gate : "frame time", gap + 2),
                          metric, comparison->frame.base_ms };
}

/* The first that moved so. Where the filtered mean agrees with the mean, it stands in for it. */
static bool find_time(const struct facts *facts, enum movement movement, struct time *time)
{
    const struct comparison *comparison = facts->comparison;
    *time = time_of(facts, metric_roles);
    time->metric =
        &comparison->metrics[comparison->frame.undisturbed ? METRIC_FILTERED : METRIC_MEAN];
    for (size_t i = 0; i < ROLE_COUNT && time->metric->movement != movement; i++)
        *time = time_of(facts, &metric_roles[i]);
    return time->metric->movement == movement;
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
    struct interval percent = time.base_ms > 0 ? time.metric->percent : unknown;
    struct decision decision = { VERDICT_REGRESSION, SAY("%s rose from zero.", time.label),
                                 .headline = headline_of(facts, time.label, percent) };
    if (time.base_ms > 0)
        decision.reason = SAY("%s rose by %s%%; the threshold is %.3g%%.%s", time.label,
                              percent_text(facts->arena, percent.change, 0),
                              time.metric->threshold_pct, lost_parallelism(facts, percent.change));
    if (facts->accepted->up_to_pct > 0 && facts->accepted->reason)
        decision.reason =
            SAY("%s Only %g%% was accepted.", decision.reason, facts->accepted->up_to_pct);
    return decision;
}

/* Other blocks may have got faster, but the culprit is charged with no more than the rise. */
static struct culprit culprit_of(const struct facts *facts, struct time time)
{
    double rise_ms = time.base_ms > 0 ? time.base_ms * time.metric->percent.change / 100
                                      : facts->comparison->frame.head_ms;
    const struct block_change *block = decide_culprit(facts->arena, facts->comparison, rise_ms);
    return block ? (struct culprit){ block->name, fmin(block->ms.change, rise_ms) }
                 : (struct culprit){ 0 };
}

static struct decision stall_failure(const struct facts *facts)
{
    const struct stall_changes *stalls = &facts->comparison->stalls;
    size_t count = stalls->frame_count;
    struct decision decision = {
        VERDICT_REGRESSION,
        stalls->recur ? SAY("Head has %zu new stall%s, at the same frame%s run after run.", count,
                            text_plural(count), text_plural(count))
                      : SAY("Head has more or longer stalls, at %zu frame%s of its runs.", count,
                            text_plural(count)),
        .headline = { "New stalls", SAY("%zu", count), unknown },
    };
    if (stalls->example_count) {
        const struct stall *stall = stalls->examples;
        const char *block = block_name_text(facts->arena, stall->block);
        bool outside = text_equal(block, OUTSIDE_ANY_BLOCK);
        decision.reason = SAY("%s %s %zu takes %.1f ms in place of %.1f%s%s.", decision.reason,
                              stalls->in_work ? "The work of frame" : "Frame", stall->frame,
                              stall->head_ms, stall->base_ms,
                              outside ? ", outside any block"
                              : block ? ", in "
                                      : "",
                              block && !outside ? block : "");
    }
    return decision;
}

static enum allowance allowance_for(const struct facts *facts, const struct rule *rule)
{
    bool on_hitches = rule->kind == RULE_FRAME && text_equal(rule->subject, "hitch_pct");
    if (on_hitches && facts->accepted->allows[ALLOW_HITCHES])
        return ALLOW_HITCHES;
    return rule->kind == RULE_CHECKSUM ? ALLOW_CHECKSUM : ALLOW_RULES;
}

/* Advice, and how to let through a change that is meant. */
static const char *next_step(const struct facts *facts, const char *advice,
                             enum allowance allowance)
{
    if (allowance == ALLOWANCE_COUNT)
        return advice;
    return SAY("%s If the change is meant, give --allow %s, or record that for a pull request with "
               "`framegate accept`.",
               advice, allowance_names[allowance]);
}

/* The first that is broken; or else that is undecided, with a remedy or without. */
static const struct rule_result *find_rule(const struct facts *facts, bool broken, bool has_remedy)
{
    const struct rule_results *rules = &facts->comparison->rules;
    for (const struct rule_result *one = rules->items; one < rules->items + rules->count; one++)
        if (one->broken == broken && !one->remedy != has_remedy &&
            !facts->accepted->allows[allowance_for(facts, &one->rule)])
            return one;
    return NULL;
}

static enum movement stall_movement(const struct facts *facts)
{
    return facts->accepted->allows[ALLOW_HITCHES]
               ? MOVEMENT_HELD
               : facts->comparison->metrics[METRIC_STALLS].movement;
}

static bool find_failure(const struct facts *facts, struct decision *decision)
{
    const struct comparison *comparison = facts->comparison;
    const struct rule_result *rule = find_rule(facts, true, false);
    bool stalls = stall_movement(facts) == MOVEMENT_ROSE;
    struct time time;
    bool slower = find_time(facts, MOVEMENT_ROSE, &time);

    /* Stalls that keep to their frames say more than the mean, which they raise too. */
    if (stalls && (!slower || (comparison->stalls.recur && !comparison->stalls.in_work &&
                               comparison->metrics[METRIC_TYPICAL].movement != MOVEMENT_ROSE)))
        *decision = stall_failure(facts);
    else if (slower)
        *decision = time_failure(facts, time);
    else if (rule)
        *decision =
            (struct decision){ VERDICT_REGRESSION, rule->message,
                               next_step(facts, "Keep to the rule, or change it in framegate.yml.",
                                         allowance_for(facts, &rule->rule)),
                               .headline = { rule->subject, rule->figure, unknown } };
    if (!slower)
        time = time_of(facts, metric_roles);
    if (slower || (stalls && time.metric->percent.change >= comparison->threshold_pct))
        decision->culprit = culprit_of(facts, time);
    return stalls || slower || rule;
}

/* ---- What is not a pass ---------------------------------------------------------------------- */

static struct decision without_base(const struct facts *facts)
{
    const char *commit = facts->selection->input->base.commit;
    if (facts->selection->schedule != SCHEDULE_STORED)
        return (struct decision){ VERDICT_NO_BASELINE, "The base cannot be measured yet.",
                                  .next_step =
                                      "Later changes are compared once this one is merged." };
    return (struct decision){
        VERDICT_NO_BASELINE,
        SAY("Neither the base%s%s%s nor any of its ancestors has been measured.",
            commit ? ", " : "", commit ? commit : "", commit ? "," : ""),
        .next_step =
            "Check it out and upload its runs, with `framegate ci --history` or `framegate upload`."
    };
}

/* The first caveat with that effect that is not allowed; NULL if there is none. */
static const struct note *find_caveat(const struct facts *facts, enum caveat_effect effect)
{
    const struct caveats *caveats = facts->selection->caveats;
    for (const struct note *note = caveats->items; note < caveats->items + caveats->count; note++) {
        struct caveat_terms terms = caveat_terms(caveat_of(note));
        if (terms.effect == effect &&
            (terms.allowance == ALLOWANCE_COUNT || !facts->accepted->allows[terms.allowance]))
            return note;
    }
    return NULL;
}

/* More runs would not change these. Only noise leaves the exit code at 0. */
static bool find_obstacle(const struct facts *facts, struct decision *decision)
{
    const struct note *note = find_caveat(facts, EFFECT_OTHER_WORK);
    const struct rule_result *rule = find_rule(facts, false, true);
    note = note ? note : find_caveat(facts, EFFECT_HIDES);
    note = note || rule ? note : find_caveat(facts, EFFECT_NOISE);
    *decision = (struct decision){ VERDICT_INCONCLUSIVE, .withheld = true };
    if (note) {
        struct caveat_terms terms = caveat_terms(caveat_of(note));
        const char *advice = strstr(note->message, SAY(" %s", terms.advice));
        decision->reason =
            advice ? SAY("%.*s", (int)(advice - note->message), note->message) : note->message;
        decision->next_step = next_step(facts, terms.advice, terms.allowance);
        decision->withheld = terms.effect != EFFECT_NOISE;
    } else if (rule) {
        decision->reason = rule->message;
        decision->next_step = next_step(facts, rule->remedy, allowance_for(facts, &rule->rule));
    }
    return note || rule;
}

static const char *how_to_measure_better(const struct selection *selection)
{
    if (selection->input->sequential)
        return "Allow more pairs, with --max-time, or use a quieter machine. `framegate "
               "calibrate` tells how long it needs.";
    if (schedule_is_paired(selection->schedule))
        return "Measure more pairs, or use a quieter machine.";
    return "Run the two builds against each other, with `framegate ab` or `framegate ci`, which "
           "see far smaller changes.";
}

static bool find_doubt(const struct facts *facts, struct decision *doubt)
{
    const struct rule_result *rule = find_rule(facts, false, false);
    double threshold_pct = facts->comparison->threshold_pct;
    struct time time;
    *doubt = (struct decision){ VERDICT_INCONCLUSIVE, rule ? rule->message : NULL,
                                how_to_measure_better(facts->selection), .wants_more_runs = true };
    if (find_time(facts, MOVEMENT_UNCLEAR, &time)) {
        doubt->headline = headline_of(facts, time.label, time.metric->percent);
        doubt->reason =
            isnan(time.metric->percent.high)
                ? "How much these measurements vary is not known, so nothing can be ruled out."
                : SAY("A %g%% regression is neither shown nor ruled out. %s changed by %s, and "
                      "these runs would have caught %.1f%%.",
                      threshold_pct, time.label, doubt->headline.figure,
                      time.metric->detectable_pct);
    } else if (stall_movement(facts) == MOVEMENT_UNCLEAR || facts->selection->length_in_doubt) {
        doubt->reason = SAY("A %g%% regression is ruled out, but head may have %s.", threshold_pct,
                            facts->selection->length_in_doubt ? "shorter runs" : "new stalls");
    } else if (!rule && early_needs_more_pairs(facts->selection, facts->comparison)) {
        doubt->reason = "No regression shows, but a pass takes more pairs.";
    }
    return doubt->reason != NULL;
}

/* ---- Passes ---------------------------------------------------------------------------------- */

static struct decision pass(const struct facts *facts)
{
    const struct comparison *comparison = facts->comparison;
    const struct metric *slack = &comparison->metrics[METRIC_THREADS];
    struct decision decision = { VERDICT_PASS,
                                 SAY("A %g%% regression is ruled out.", comparison->threshold_pct),
                                 .headline = headline_of(facts, time_of(facts, metric_roles).label,
                                                         comparison->frame.percent) };
    if (comparison->metrics[METRIC_MEAN].movement == MOVEMENT_FELL) {
        decision.verdict = VERDICT_IMPROVEMENT;
        decision.reason = SAY("%s fell by %s%%.", decision.headline.label,
                              percent_text(facts->arena, -comparison->frame.percent.change, 0));
    }
    if (!slack->measured)
        return decision;
    const struct block_change *riser = decide_riser(comparison, comparison->work.slack_thread);
    decision.reason =
        SAY("Work on %.200s rose by %s%%%s without lengthening frames here; "
            "other hardware may feel it. %s",
            comparison->work.slack_thread, percent_text(facts->arena, slack->percent.change, 0),
            riser ? SAY(", most of all in %.200s,", riser->name.path) : "", decision.reason);
    return decision;
}

static struct decision decision_of(const struct facts *facts, struct mismatch mismatch)
{
    struct decision decision, doubt;
    bool fails = find_failure(facts, &decision);
    if (fails && facts->comparison->compared && !find_rule(facts, true, false))
        mismatch = gpus_mismatch(facts->selection);
    if (fails && (!mismatch.reason || !facts->comparison->compared))
        return decision;
    if (mismatch.reason) {
        bool withheld = !facts->accepted->allows[ALLOW_INCOMPARABLE];
        return (struct decision){ VERDICT_INCOMPARABLE, mismatch.reason,
                                  next_step(facts, mismatch.remedy,
                                            withheld ? ALLOW_INCOMPARABLE : ALLOWANCE_COUNT),
                                  .withheld = withheld };
    }
    if (!facts->comparison->compared)
        return without_base(facts);

    bool in_doubt = find_doubt(facts, &doubt);
    if (!find_obstacle(facts, &decision))
        return in_doubt ? doubt : pass(facts);
    decision.wants_more_runs = in_doubt; /* they cannot pass it, but may still fail it */
    return decision;
}

/* Whether the pass would not have been one under the policy alone. */
static bool needs_acceptance(const struct facts *facts)
{
    for (const struct metric_role *role = metric_roles; role < metric_roles + ROLE_COUNT; role++) {
        const struct metric *metric = &facts->comparison->metrics[role->name];
        if (role->is_bounded && facts->accepted->up_to_pct > 0 &&
            metric->percent.high >= facts->selection->policy->threshold_pct)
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
    struct time work = time_of(facts, &(struct metric_role){ .name = METRIC_WORK });
    if (facts->comparison->work.rate_hz)
        decision.headline = headline_of(facts, work.label, work.metric->percent);
    decision.reason = SAY("%s changed by %s. Accepted%s%s: %s", decision.headline.label,
                          decision.headline.figure, size, allowed, accepted->reason);
    decision.accepted = *accepted;
    return decision;
}

static void set_conditions(const struct facts *facts, struct decision *decision)
{
    struct decision other;
    enum known *met = decision->conditions;
    met[CONDITION_OWN_CODE] = facts->selection->input->ran_own_code ? KNOWN_TRUE : KNOWN_NOT;
    if (!facts->comparison->compared)
        return;
    bool hides = find_caveat(facts, EFFECT_HIDES) || find_caveat(facts, EFFECT_NOISE);
    met[CONDITION_SAME_WORK] = find_caveat(facts, EFFECT_OTHER_WORK) ? KNOWN_FALSE : KNOWN_TRUE;
    met[CONDITION_FREE] = hides ? KNOWN_FALSE : KNOWN_TRUE;
    met[CONDITION_NOT_SLOWER] = find_doubt(facts, &other) ? KNOWN_NOT : KNOWN_TRUE;
    if (decision->verdict == VERDICT_REGRESSION)
        met[CONDITION_NOT_SLOWER] = KNOWN_FALSE;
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

void decide(const struct selection *selection, struct comparison *comparison,
            struct mismatch mismatch)
{
    const struct policy *policy = selection->policy;
    const struct facts facts = { selection->arena, selection, comparison, &policy->accepted };
    struct decision decision = decision_of(&facts, mismatch);
    if (decision.verdict <= VERDICT_PASS && policy->accepted.reason && needs_acceptance(&facts))
        decision = accepted_pass(&facts, decision);
    decision.report_only = policy->report_only;
    set_conditions(&facts, &decision);
    assert(decision.reason && (decision.next_step || !verdict_is_undecided(decision.verdict)));
    assert(comparison->compared || decision.verdict > VERDICT_PASS);
    comparison->decision = decision;
    put_culprit_first(&comparison->blocks, decision.culprit.block);
}

void decide_stale_profile(struct arena *arena, struct decision *decision)
{
    if (decision->verdict != VERDICT_REGRESSION || decision->report_only)
        return;
    decision->verdict = VERDICT_INCONCLUSIVE;
    decision->withheld = true;
    decision->conditions[CONDITION_NOT_SLOWER] = KNOWN_NOT;
    decision->culprit = (struct culprit){ 0 };
    decision->reason = arena_printf(
        arena, "%s The stale PGO profile may be the cause, so nothing gates this variant.",
        decision->reason);
    decision->next_step =
        "Have both sides retrained, as \"with: pgo\" does, or gate another variant as well.";
}

void comparison_explain(struct comparison *comparison, struct explanation explanation)
{
    comparison->explanation = explanation;
    const struct function_change *suspect = explanation_suspect(&comparison->explanation);
    if (suspect && function_has_name(suspect) && comparison->decision.verdict == VERDICT_REGRESSION)
        comparison->decision.suspect = function_suspect_line(suspect);
}
