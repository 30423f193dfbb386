/* The policy's rules: limits on the frame's figures, on blocks, on counters and on the output. */
#include "core/comparison/members.h"

#include "core/base/text.h"
#include "core/comparison/match.h"
#include "core/comparison/metric.h"
#include "core/stats/sample.h"

#include <math.h>

#define IF_RENAMED "If it was renamed, say so under \"renames\" in framegate.yml. "
#define IF_MEANT "If that is meant, change the rule and accept this change with --allow rules."

struct rule_check {
    const struct analysis *analysis;
    struct arena *arena;
    bool compared;
    struct block_pair *blocks;
    struct counter_pair *counters;
    size_t block_count, counter_count;

    const struct summary *alone; /* head with the machine to itself; NULL if it never was */

    const struct rule *rule; /* the one being checked */
    struct rule_results results;
};

static void add_result(struct rule_check *check, struct rule_result result)
{
    result.rule = *check->rule;
    *arena_push(check->arena, check->results.items, check->results.count) = result;
}

#define BROKEN(check, name, shown, ...)                                                            \
    add_result(check,                                                                              \
               (struct rule_result){ .broken = true,                                               \
                                     .subject = (name),                                            \
                                     .figure = (shown),                                            \
                                     .message = arena_printf((check)->arena, __VA_ARGS__) })
#define UNDECIDED(check, advice, ...)                                                              \
    add_result(check,                                                                              \
               (struct rule_result){ .remedy = (advice),                                           \
                                     .message = arena_printf((check)->arena, __VA_ARGS__) })

/* With four digits, or as many more as tell it from the limit and avoid an exponent. */
static const char *value_text(struct arena *arena, double value, double limit)
{
    int digits = (int)fmax(4, fmin(log10(fabs(value)) + 1, 15));
    while (digits < 15 && text_equal(arena_printf(arena, "%.*g", digits, value),
                                     arena_printf(arena, "%.*g", digits, limit)))
        digits++;
    return arena_printf(arena, "%.*g", digits, value);
}

/* `verb` is "is" or "reaches". */
static void hold_to_limits(struct rule_check *check, const char *name, const char *verb,
                           double lowest, double highest)
{
    const struct rule *rule = check->rule;
    if (highest > rule->max) {
        const char *value = value_text(check->arena, highest, rule->max);
        BROKEN(check, name, value, "%s %s %s; the rule allows %.15g.", name, verb, value,
               rule->max);
    }
    if (lowest < rule->min) {
        const char *value = value_text(check->arena, lowest, rule->min);
        BROKEN(check, name, value, "%s %s %s; the rule asks for %.15g or more.", name, verb, value,
               rule->min);
    }
}

/* For a fall, `change_pct` is its size, and MOVEMENT_ROSE means that it is too large. */
static void hold_to_threshold(struct rule_check *check, const char *name, bool fall,
                              enum movement movement, double change_pct)
{
    double limit_pct = fall ? check->rule->max_fall_pct : check->rule->threshold_pct;
    const char *size = percent_text(check->arena, change_pct, limit_pct);
    if (movement == MOVEMENT_UNCLEAR)
        UNDECIDED(check, NULL, "A %s of %g%% in %s is not ruled out.", fall ? "fall" : "rise",
                  limit_pct, name);
    else if (movement == MOVEMENT_ROSE && isfinite(change_pct))
        BROKEN(check, name, arena_printf(check->arena, "%c%s%%", fall ? '-' : '+', size),
               "%s %s by %s%%; the rule allows %g%%.", name, fall ? "fell" : "rose", size,
               limit_pct);
    else if (movement == MOVEMENT_ROSE)
        BROKEN(check, name, fall ? "down from zero" : "up from zero",
               "%s %s from zero; the rule allows %g%%.", name, fall ? "fell" : "rose", limit_pct);
}

/* Where head's own values come from; NULL if the rule has no such limit, or it cannot be checked.
 */
static const struct summary *head_on_its_own(struct rule_check *check)
{
    if (isnan(check->rule->max) && isnan(check->rule->min))
        return NULL;
    if (!rule_needs_solo_runs(check->rule))
        return &check->analysis->head.whole;
    if (!check->alone)
        UNDECIDED(check, "Use `framegate ci`, which makes them, or --schedule interleaved.",
                  "The limit on %s needs runs made alone; lockstep's frames are longer.",
                  check->rule->subject);
    return check->alone;
}

/* The rules share one metric's risk of a false failure, and each rule's subjects share its part. */
static double risk_per_subject(const struct rule_check *check, size_t subjects)
{
    if (subjects == 0)
        caveats_add(check->arena, check->analysis->caveats, CAVEAT_RULE_UNMATCHED,
                    "The rule on \"%s\" matches nothing in head.", check->rule->subject);
    return check->analysis->fail_risk /
           (double)(check->analysis->policy->rule_count * MAX(subjects, 1));
}

/* The median run decides, so that one disturbed run breaks no budget. */
static void check_frame_rule(struct rule_check *check)
{
    const struct rule *rule = check->rule;
    const char *name = arena_printf(check->arena, "The frame's %s", rule->subject);
    struct analysis analysis = *check->analysis;
    const struct summary *own = head_on_its_own(check);
    bool measured = true;
    if (own) {
        double *values = arena_array(check->arena, double, own->run_count);
        for (size_t run = 0; run < own->run_count; run++)
            values[run] = rule_figure(rule, &own->runs[run]);
        double value = sample_median(values, own->run_count);
        hold_to_limits(check, name, "is", value, value);
        measured = !isnan(value);
    }
    if (check->compared && !isnan(rule->threshold_pct)) {
        analysis.threshold_pct = rule->threshold_pct;
        struct metric metric = metric_of_figure(
            &analysis,
            text_equal(rule->subject, "cpu_ms") ? FIGURE(cpu_ms) : FIGURE(peak_memory_mib),
            risk_per_subject(check, 1));
        hold_to_threshold(check, rule->subject, false, metric.movement, metric.percent.change);
        measured &= metric.measured;
    }
    if (!measured)
        UNDECIDED(check, "Measure both sides again, with this release's probe.",
                  "The rule on %s cannot be checked, since some runs do not have that figure.",
                  rule->subject);
}

static bool names_block(const struct rule_check *check, struct block_pair pair)
{
    const struct policy *policy = check->analysis->policy;
    const char *pattern = check->rule->subject;
    return !pair.ignored &&
           ((pair.base &&
             policy_names_block(policy, pattern, pair.base->thread, pair.base->path)) ||
            (pair.head && policy_names_block(policy, pattern, pair.head->thread, pair.head->path)));
}

static const char *name_of(struct arena *arena, const struct block_summary *block)
{
    return block_name_text(arena, (struct block_name){ block->thread, block->path });
}

static bool is_in_every_run(const double *values, size_t runs)
{
    return !isnan(sample_mean(values, runs));
}

static void limit_block(struct rule_check *check, const struct summary *own,
                        const struct block_summary *block)
{
    const struct block_summary *found = summary_find_block(own, block->thread, block->path);
    double ms = found ? sample_median(found->values[BLOCK_TOTAL_MS], own->run_count) : NAN;
    hold_to_limits(
        check, arena_printf(check->arena, "The time in %s, in ms,", name_of(check->arena, block)),
        "is", ms, ms);
}

static void compare_block(struct rule_check *check, struct block_pair pair, double fail_risk)
{
    struct arena scratch = { 0 };
    struct analysis analysis = *check->analysis;
    analysis.arena = &scratch;
    analysis.threshold_pct = check->rule->threshold_pct;
    analysis_use_history_of(&analysis,
                            analysis_block_history(&analysis, pair.base->thread, pair.base->path));

    const double *base =
        block_values(&analysis, &scratch, &analysis.base, pair.base, BLOCK_TOTAL_MS);
    const double *head =
        block_values(&analysis, &scratch, &analysis.head, pair.head, BLOCK_TOTAL_MS);
    struct metric metric = metric_of_time(&analysis, log_times(&scratch, base, analysis.base.count),
                                          log_times(&scratch, head, analysis.head.count),
                                          analysis_history_log_means(&analysis), fail_risk);
    bool from_zero = sample_mean(base, analysis.base.count) == 0;
    hold_to_threshold(check, name_of(check->arena, pair.head), false, metric.movement,
                      from_zero ? INFINITY : metric.percent.change);
    arena_free(&scratch);
}

static void check_block_rule(struct rule_check *check)
{
    size_t subjects = 0;
    for (size_t i = 0; i < check->block_count; i++)
        subjects += names_block(check, check->blocks[i]);
    double fail_risk = risk_per_subject(check, subjects);
    const struct summary *own = head_on_its_own(check);

    for (size_t i = 0; i < check->block_count; i++) {
        struct block_pair pair = check->blocks[i];
        if (!names_block(check, pair))
            continue;
        if (!pair.head && check->compared &&
            is_in_every_run(pair.base->values[BLOCK_CALLS], check->analysis->base.count))
            UNDECIDED(check, IF_RENAMED IF_MEANT,
                      "A rule names the block %s, which head does not have.",
                      name_of(check->arena, pair.base));
        if (pair.head && own)
            limit_block(check, own, pair.head);
        if (pair.head && pair.base && check->compared && !isnan(check->rule->threshold_pct))
            compare_block(check, pair, fail_risk);
    }
}

/* Counts are exact unless their runs show otherwise, and a rule allows a change of its very size.
 */
static void compare_counter(struct rule_check *check, struct counter_pair pair, bool fall,
                            double fail_risk)
{
    const struct analysis *analysis = check->analysis;
    struct counter_amounts amounts = counter_amounts_of(analysis, pair);
    struct estimate estimate = analysis_difference(analysis, amounts.base, amounts.head);
    estimate.value *= fall ? -1 : 1;
    if (isnan(estimate.error))
        estimate.error = 0;

    struct interval change = analysis_interval(analysis, estimate, fail_risk);
    double size = fabs(sample_mean(amounts.base, analysis->base.count));
    double allowed =
        size * ((fall ? check->rule->max_fall_pct : check->rule->threshold_pct) / 100 + 1e-9);
    enum movement movement = change.high <= allowed ? MOVEMENT_HELD : MOVEMENT_UNCLEAR;
    if (change.low > 0 && change.change > allowed)
        movement = MOVEMENT_ROSE;
    hold_to_threshold(check, counter_pair_name(pair), fall, movement, 100 * change.change / size);
}

/* Counts do not suffer from a noisy machine, so any frame of any run can break a limit. */
static void limit_counter(struct rule_check *check, const struct counter_summary *counter)
{
    size_t runs = check->analysis->head.count;
    double lowest = sample_quantile(counter->values[COUNTER_MIN], runs, 0);
    double highest = sample_quantile(counter->values[COUNTER_MAX], runs, 1);
    hold_to_limits(check, counter->name, lowest == highest ? "is" : "reaches", lowest, highest);
    if (isnan(highest) && !isnan(sample_median(counter->values[COUNTER_MEAN], runs)))
        UNDECIDED(check, "Measure head again.",
                  "Only the mean of %s was stored, so its limits cannot be checked.",
                  counter->name);
}

/* A counter of rare events is absent when there were none. Any other one was dropped or renamed,
 * and so was perhaps that one, if head has a counter that is new. */
static bool is_gone(const struct rule_check *check, struct counter_pair pair, bool has_new_counter)
{
    size_t runs = check->analysis->base.count;
    bool wants_readings = !isnan(check->rule->min) || !isnan(check->rule->max_fall_pct);
    return !pair.head && is_in_every_run(pair.base->values[COUNTER_MEAN], runs) &&
           (!counter_is_sparse(pair.base, runs) || has_new_counter || wants_readings);
}

static void check_counter_rule(struct rule_check *check)
{
    const struct rule *rule = check->rule;
    size_t subjects = 0;
    bool has_new_counter = false;
    for (size_t i = 0; i < check->counter_count; i++) {
        subjects += text_matches(rule->subject, counter_pair_name(check->counters[i]));
        has_new_counter |= !check->counters[i].base;
    }
    double fail_risk = risk_per_subject(check, subjects);

    const struct summary *own = head_on_its_own(check);
    for (size_t i = 0; own && i < own->counter_count; i++)
        if (text_matches(rule->subject, own->counters[i].name))
            limit_counter(check, &own->counters[i]);

    for (size_t i = 0; check->compared && i < check->counter_count; i++) {
        struct counter_pair pair = check->counters[i];
        if (!text_matches(rule->subject, counter_pair_name(pair)))
            continue;
        if (is_gone(check, pair, has_new_counter)) {
            UNDECIDED(check, IF_MEANT, "A rule names the counter %s, which head does not have.",
                      counter_pair_name(pair));
            continue;
        }
        if (!isnan(rule->threshold_pct))
            compare_counter(check, pair, false, fail_risk);
        if (!isnan(rule->max_fall_pct))
            compare_counter(check, pair, true, fail_risk);
    }
}

static void check_checksum_rule(struct rule_check *check)
{
    if (!check->compared)
        return;
    const char *base = side_checksum(&check->analysis->base);
    if (!base)
        UNDECIDED(check, "Give FG_CHECKSUM output that is the same in every run.",
                  "Base has no steady checksum to hold head's output to.");
    else if (!text_equal(base, side_checksum(&check->analysis->head)))
        BROKEN(check, "Output", "differs",
               "Head's output differs from base's; the rule forbids it.");
}

static const struct summary *head_alone(const struct analysis *analysis)
{
    const struct comparison_input *input = analysis->input;
    if (input->schedule != SCHEDULE_LOCKSTEP && analysis->head.runs->schedule != SCHEDULE_LOCKSTEP)
        return &analysis->head.whole;

    struct summary *summary = arena_new(analysis->arena, struct summary);
    struct error too_short;
    bool usable = input->solo_count && summary_make(analysis->arena, input->solo, input->solo_count,
                                                    analysis->warmup, summary, &too_short);
    return usable ? summary : NULL;
}

struct rule_results rule_results_of(const struct analysis *analysis, bool compared)
{
    static void (*const checks[])(struct rule_check *) = {
        [RULE_FRAME] = check_frame_rule,
        [RULE_BLOCK] = check_block_rule,
        [RULE_COUNTER] = check_counter_rule,
        [RULE_CHECKSUM] = check_checksum_rule,
    };
    struct rule_check check = { .analysis = analysis,
                                .arena = analysis->arena,
                                .compared = compared };
    if (analysis->policy->rule_count == 0)
        return check.results;

    check.blocks = match_blocks(analysis, &check.block_count);
    check.counters = match_counters(analysis, &check.counter_count);
    check.alone = head_alone(analysis);
    for (size_t i = 0; i < analysis->policy->rule_count; i++) {
        check.rule = &analysis->policy->rules[i];
        checks[check.rule->kind](&check);
    }
    return check.results;
}
