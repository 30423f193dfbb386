#include "core/comparison/members.h"

#include "core/base/text.h"
#include "core/comparison/match.h"
#include "core/comparison/metric.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>

struct rule_check {
    const struct analysis *analysis;
    bool compared;
    struct block_pair *blocks;
    struct counter_pair *counters;
    size_t block_count, counter_count;

    const struct summary *alone; /* head with the machine to itself; NULL if it never was */

    const struct rule *rule; /* the one being checked */
    struct rule_results results;
};

PRINTF_LIKE(3, 4)
static void report(struct rule_check *check, bool broken, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(check->analysis->arena, format, args);
    va_end(args);

    *arena_push(check->analysis->arena, check->results.items, check->results.count) =
        (struct rule_result){ *check->rule, broken, message };
}

/* The median run decides, so that one disturbed run breaks no budget. */
static void hold_to_max(struct rule_check *check, const char *name, const double *values,
                        size_t count)
{
    double value = sample_median(values, count);
    if (value > check->rule->max)
        report(check, true, "%s is %.4g; the rule allows %g.", name, value, check->rule->max);
}

static void hold_to_threshold(struct rule_check *check, const char *name, enum movement movement,
                              double change_pct)
{
    double threshold_pct = check->rule->threshold_pct;
    if (movement == MOVEMENT_ROSE && isfinite(change_pct))
        report(check, true, "%s rose by %.1f%%; the rule allows %g%%.", name, change_pct,
               threshold_pct);
    else if (movement == MOVEMENT_ROSE)
        report(check, true, "%s rose from zero; the rule allows %g%%.", name, threshold_pct);
    else if (movement == MOVEMENT_UNCLEAR)
        report(check, false, "A rise of %g%% in %s is not ruled out.", threshold_pct, name);
}

static bool has_times_alone(struct rule_check *check)
{
    if (!check->alone)
        report(check, false, "The limit on %s needs runs made alone; lockstep's frames are longer.",
               check->rule->subject);
    return check->alone;
}

static void check_frame_rule(struct rule_check *check)
{
    size_t place;
    if (!rule_figure(check->rule->subject, &place) || !has_times_alone(check))
        return;
    struct arena *arena = check->analysis->arena;
    const struct summary *alone = check->alone;
    hold_to_max(check, arena_printf(arena, "The frame's %s", check->rule->subject),
                figures_column(arena, alone->runs, alone->run_count, place), alone->run_count);
}

static bool names_block(const struct rule *rule, struct block_pair pair)
{
    return pair.head && pattern_matches_block(rule->subject, pair.head->thread, pair.head->path);
}

static const char *block_name(struct arena *arena, const struct block_summary *block)
{
    return block_name_text(arena, (struct block_name){ block->thread, block->path });
}

static void limit_block(struct rule_check *check, const struct block_summary *block)
{
    struct arena *arena = check->analysis->arena;
    const struct summary *alone = check->alone;
    const struct block_summary *found = summary_find_block(alone, block->thread, block->path);
    if (found)
        hold_to_max(check, arena_printf(arena, "The time in %s, in ms,", block_name(arena, block)),
                    found->values[BLOCK_TOTAL_MS], alone->run_count);
}

static void compare_block(struct rule_check *check, struct block_pair pair, double fail_risk)
{
    struct arena scratch = { 0 };
    struct policy policy = *check->analysis->policy;
    policy.threshold_pct = check->rule->threshold_pct;
    struct analysis analysis = *check->analysis;
    analysis.policy = &policy;
    analysis.arena = &scratch;
    analysis_use_history_of(&analysis, pair.head->thread, pair.head->path);

    const double *base =
        block_values(&analysis, &scratch, &analysis.base, pair.base, BLOCK_TOTAL_MS);
    const double *head =
        block_values(&analysis, &scratch, &analysis.head, pair.head, BLOCK_TOTAL_MS);
    struct metric metric = metric_of_time(&analysis, log_times(&scratch, base, analysis.base.count),
                                          log_times(&scratch, head, analysis.head.count),
                                          analysis_history_log_means(&analysis), fail_risk);
    bool from_zero = sample_mean(base, analysis.base.count) == 0;
    hold_to_threshold(check, block_name(&scratch, pair.head), metric.movement,
                      from_zero ? INFINITY : metric.percent.change);
    arena_free(&scratch);
}

/* The rules share one metric's risk of a false failure, and each rule's subjects share its part. */
static double risk_per_subject(const struct rule_check *check, size_t subjects)
{
    if (subjects == 0)
        caveats_add(check->analysis->arena, check->analysis->caveats, CAVEAT_RULE_UNMATCHED,
                    "The rule on \"%s\" matches nothing in head.", check->rule->subject);
    return check->analysis->fail_risk /
           (double)(check->analysis->policy->rule_count * MAX(subjects, 1));
}

static void check_block_rule(struct rule_check *check)
{
    const struct rule *rule = check->rule;
    size_t subjects = 0;
    for (size_t i = 0; i < check->block_count; i++)
        subjects += names_block(rule, check->blocks[i]);
    double fail_risk = risk_per_subject(check, subjects);
    bool limited = !isnan(rule->max) && has_times_alone(check);

    for (size_t i = 0; i < check->block_count; i++) {
        struct block_pair pair = check->blocks[i];
        if (!names_block(rule, pair))
            continue;
        if (limited)
            limit_block(check, pair.head);
        if (check->compared && pair.base && !isnan(rule->threshold_pct))
            compare_block(check, pair, fail_risk);
    }
}

static bool names_counter(const struct rule *rule, struct counter_pair pair)
{
    return pair.head && text_matches(rule->subject, pair.head->name);
}

/* Counts are exact unless their runs show otherwise, and a rule allows a rise of its very size. */
static void compare_counter(struct rule_check *check, struct counter_pair pair, double fail_risk)
{
    const struct analysis *analysis = check->analysis;
    const double *base = values_or_zero(analysis->arena, pair.base->mean, analysis->base.count);
    const double *head = values_or_zero(analysis->arena, pair.head->mean, analysis->head.count);
    struct estimate estimate = analysis_difference(analysis, base, head);
    if (isnan(estimate.error))
        estimate.error = 0;

    struct interval rise = analysis_interval(analysis, estimate, fail_risk);
    double size = fabs(sample_mean(base, analysis->base.count));
    double allowed = size * (check->rule->threshold_pct / 100 + 1e-9);
    enum movement movement = rise.high <= allowed ? MOVEMENT_HELD : MOVEMENT_UNCLEAR;
    if (rise.low > 0 && rise.change > allowed)
        movement = MOVEMENT_ROSE;
    hold_to_threshold(check, pair.head->name, movement, 100 * rise.change / size);
}

static void check_counter_rule(struct rule_check *check)
{
    const struct rule *rule = check->rule;
    size_t subjects = 0;
    for (size_t i = 0; i < check->counter_count; i++)
        subjects += names_counter(rule, check->counters[i]);
    double fail_risk = risk_per_subject(check, subjects);

    for (size_t i = 0; i < check->counter_count; i++) {
        struct counter_pair pair = check->counters[i];
        if (!names_counter(rule, pair))
            continue;
        hold_to_max(check, pair.head->name, pair.head->mean, check->analysis->head.count);
        if (check->compared && pair.base && !isnan(rule->threshold_pct))
            compare_counter(check, pair, fail_risk);
    }
}

static void check_checksum_rule(struct rule_check *check)
{
    if (!check->compared)
        return;
    const char *base = side_checksum(&check->analysis->base);
    if (!base)
        report(check, false, "Base has no steady checksum to hold head's output to.");
    else if (!text_equal(base, side_checksum(&check->analysis->head)))
        report(check, true, "Head's output differs from base's; the rule forbids it.");
}

static const struct summary *head_alone(const struct analysis *analysis)
{
    const struct comparison_input *input = analysis->input;
    if (input->schedule != SCHEDULE_LOCKSTEP && analysis->head.runs->schedule != SCHEDULE_LOCKSTEP)
        return &analysis->head.summary;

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
    struct rule_check check = { .analysis = analysis, .compared = compared };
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
