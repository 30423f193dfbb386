#include "core/verdict/rules.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/stats/sample.h"
#include "core/verdict/match.h"
#include "core/verdict/metric.h"

#include <math.h>
#include <stdlib.h>

struct hearing {
    struct trial *trial;
    bool compared;
    struct block_pair *blocks;
    struct counter_pair *counters;
    size_t block_count, counter_count;

    const struct summary *alone; /* head with the machine to itself; NULL if it never was */

    const struct rule *rule; /* the one being heard */
    json_t *findings;
    struct ruling worst;
};

PRINTF_LIKE(3, 4)
static void find(struct hearing *hearing, enum verdict verdict, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(hearing->trial->arena, format, args);
    va_end(args);

    json_array_append_new(hearing->findings,
                          json_pack("{s:o, s:s, s:o}", "rule", rule_to_json(hearing->rule),
                                    "verdict", verdict_names[verdict], "message",
                                    json_text(message)));
    if (verdict > hearing->worst.verdict)
        hearing->worst = (struct ruling){ verdict, message };
}

/* The median run decides, so that one disturbed run breaks no budget. */
static void hold_to_max(struct hearing *hearing, const char *name, const double *values,
                        size_t count)
{
    double value = sample_median(values, count);
    if (value > hearing->rule->max)
        find(hearing, VERDICT_REGRESSION, "%s is %.4g; the rule allows %g.", name, value,
             hearing->rule->max);
}

static void hold_to_threshold(struct hearing *hearing, const char *name, enum verdict verdict,
                              double change_pct)
{
    double threshold_pct = hearing->rule->threshold_pct;
    if (verdict == VERDICT_REGRESSION && isfinite(change_pct))
        find(hearing, verdict, "%s rose by %.1f%%; the rule allows %g%%.", name, change_pct,
             threshold_pct);
    else if (verdict == VERDICT_REGRESSION)
        find(hearing, verdict, "%s rose from zero; the rule allows %g%%.", name, threshold_pct);
    else if (verdict == VERDICT_INCONCLUSIVE)
        find(hearing, verdict, "A rise of %g%% in %s is not ruled out.", threshold_pct, name);
}

static bool has_times_alone(struct hearing *hearing)
{
    if (!hearing->alone)
        find(hearing, VERDICT_INCONCLUSIVE,
             "The limit on %s needs runs made alone; lockstep's frames are longer.",
             hearing->rule->subject);
    return hearing->alone;
}

static void hear_frame_rule(struct hearing *hearing)
{
    size_t offset;
    if (!rule_figure(hearing->rule->subject, &offset) || !has_times_alone(hearing))
        return;
    struct arena *arena = hearing->trial->arena;
    const struct summary *alone = hearing->alone;
    hold_to_max(hearing, arena_printf(arena, "The frame's %s", hearing->rule->subject),
                frame_figures_column(arena, alone->runs, alone->run_count, offset),
                alone->run_count);
}

static bool names_block(const struct rule *rule, struct block_pair pair)
{
    return pair.head && pattern_matches_block(rule->subject, pair.head->thread, pair.head->path);
}

static const char *block_name(struct arena *arena, const struct block_summary *block)
{
    if (text_equal(block->thread, MAIN_THREAD))
        return block->path;
    return arena_printf(arena, "%s:%s", block->thread, block->path);
}

static void limit_block(struct hearing *hearing, const struct block_summary *block)
{
    struct arena *arena = hearing->trial->arena;
    const struct summary *alone = hearing->alone;
    if (alone->block_count == 0)
        return;
    const struct block_summary *found =
        bsearch(block, alone->blocks, alone->block_count, sizeof *block, block_summary_compare);
    if (found)
        hold_to_max(hearing,
                    arena_printf(arena, "The time in %s, in ms,", block_name(arena, block)),
                    found->total_ms, alone->run_count);
}

int block_history_compare(const void *first, const void *second)
{
    const struct block_history *a = first, *b = second;
    return block_order(a->thread, a->path, b->thread, b->path);
}

/* A block varies from job to job in its own way, which the frame's history says little about. */
static struct block_history history_of(const struct comparison_input *input,
                                       const struct block_summary *block)
{
    struct block_history wanted = { .thread = block->thread, .path = block->path };
    if (input->block_history_count == 0)
        return wanted;
    const struct block_history *found =
        bsearch(&wanted, input->block_histories, input->block_history_count, sizeof wanted,
                block_history_compare);
    return found ? *found : wanted;
}

static void compare_block(struct hearing *hearing, struct block_pair pair, double fail_risk)
{
    struct arena scratch = { 0 };
    struct policy policy = *hearing->trial->policy;
    policy.threshold_pct = hearing->rule->threshold_pct;
    struct comparison_input input = *hearing->trial->input;
    struct block_history history = history_of(&input, pair.head);
    input.history_count = history.count;
    struct trial trial = *hearing->trial;
    trial.input = &input;
    trial.policy = &policy;
    trial.arena = &scratch;

    const double *base = match_times(&trial, &scratch, &trial.base, pair.base, TIME_TOTAL);
    const double *head = match_times(&trial, &scratch, &trial.head, pair.head, TIME_TOTAL);
    struct metric metric =
        metric_of_time(&trial, "block", log_times(&scratch, base, trial.base.count),
                       log_times(&scratch, head, trial.head.count),
                       log_times(&scratch, history.total_ms, history.count), fail_risk);
    bool from_zero = sample_mean(base, trial.base.count) == 0;
    hold_to_threshold(hearing, block_name(&scratch, pair.head), metric.verdict,
                      from_zero ? INFINITY : metric.percent.change);
    arena_free(&scratch);
}

/* The rules share one metric's risk of a false failure, and each rule's subjects share its part. */
static double risk_per_subject(const struct hearing *hearing, size_t subjects)
{
    if (subjects == 0)
        trial_caveat(hearing->trial, "rule_unmatched",
                     "The rule on \"%s\" matches nothing in head.", hearing->rule->subject);
    return hearing->trial->fail_risk /
           (double)(hearing->trial->policy->rule_count * MAX(subjects, 1));
}

static void hear_block_rule(struct hearing *hearing)
{
    const struct rule *rule = hearing->rule;
    size_t subjects = 0;
    for (size_t i = 0; i < hearing->block_count; i++)
        subjects += names_block(rule, hearing->blocks[i]);
    double fail_risk = risk_per_subject(hearing, subjects);
    bool limited = !isnan(rule->max) && has_times_alone(hearing);

    for (size_t i = 0; i < hearing->block_count; i++) {
        struct block_pair pair = hearing->blocks[i];
        if (!names_block(rule, pair))
            continue;
        if (limited)
            limit_block(hearing, pair.head);
        if (hearing->compared && pair.base && !isnan(rule->threshold_pct))
            compare_block(hearing, pair, fail_risk);
    }
}

static bool names_counter(const struct rule *rule, struct counter_pair pair)
{
    return pair.head && text_matches(rule->subject, pair.head->name);
}

/* Counts are exact unless their runs show otherwise, and a rule allows a rise of its very size. */
static void compare_counter(struct hearing *hearing, struct counter_pair pair, double fail_risk)
{
    const struct trial *trial = hearing->trial;
    const double *base = values_or_zero(trial->arena, pair.base->mean, trial->base.count);
    const double *head = values_or_zero(trial->arena, pair.head->mean, trial->head.count);
    struct estimate estimate = trial_difference(trial, base, head);
    if (isnan(estimate.error))
        estimate.error = 0;

    struct interval rise = trial_interval(trial, estimate, fail_risk);
    double size = fabs(sample_mean(base, trial->base.count));
    double allowed = size * (hearing->rule->threshold_pct / 100 + 1e-9);
    enum verdict verdict = rise.high <= allowed ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
    if (rise.low > 0 && rise.change > allowed)
        verdict = VERDICT_REGRESSION;
    hold_to_threshold(hearing, pair.head->name, verdict, 100 * rise.change / size);
}

static void hear_counter_rule(struct hearing *hearing)
{
    const struct rule *rule = hearing->rule;
    size_t subjects = 0;
    for (size_t i = 0; i < hearing->counter_count; i++)
        subjects += names_counter(rule, hearing->counters[i]);
    double fail_risk = risk_per_subject(hearing, subjects);

    for (size_t i = 0; i < hearing->counter_count; i++) {
        struct counter_pair pair = hearing->counters[i];
        if (!names_counter(rule, pair))
            continue;
        hold_to_max(hearing, pair.head->name, pair.head->mean, hearing->trial->head.count);
        if (hearing->compared && pair.base && !isnan(rule->threshold_pct))
            compare_counter(hearing, pair, fail_risk);
    }
}

static void hear_checksum_rule(struct hearing *hearing)
{
    if (!hearing->compared)
        return;
    const char *base = party_checksum(&hearing->trial->base);
    if (!base)
        find(hearing, VERDICT_INCONCLUSIVE,
             "Base has no steady checksum to hold head's output to.");
    else if (!text_equal(base, party_checksum(&hearing->trial->head)))
        find(hearing, VERDICT_REGRESSION,
             "Head's output differs from base's; the rule forbids it.");
}

static const struct summary *head_alone(const struct trial *trial)
{
    const struct comparison_input *input = trial->input;
    if (input->schedule != SCHEDULE_LOCKSTEP && trial->head.runs->schedule != SCHEDULE_LOCKSTEP)
        return &trial->head.summary;

    struct summary *summary = arena_new(trial->arena, struct summary);
    struct error too_short;
    bool usable = input->solo_count && summary_make(trial->arena, input->solo, input->solo_count,
                                                    trial->warmup, summary, &too_short);
    return usable ? summary : NULL;
}

struct ruling rules_judge(struct trial *trial, bool compared, json_t *findings)
{
    static void (*const hear[])(struct hearing *) = {
        [RULE_FRAME] = hear_frame_rule,
        [RULE_BLOCK] = hear_block_rule,
        [RULE_COUNTER] = hear_counter_rule,
        [RULE_CHECKSUM] = hear_checksum_rule,
    };
    struct hearing hearing = {
        .trial = trial,
        .compared = compared,
        .findings = findings,
        .worst = { VERDICT_PASS, NULL },
    };
    if (trial->policy->rule_count == 0)
        return hearing.worst;

    hearing.blocks = match_blocks(trial, &hearing.block_count);
    hearing.counters = match_counters(trial, &hearing.counter_count);
    hearing.alone = head_alone(trial);
    for (size_t i = 0; i < trial->policy->rule_count; i++) {
        hearing.rule = &trial->policy->rules[i];
        hear[hearing.rule->kind](&hearing);
    }
    return hearing.worst;
}
