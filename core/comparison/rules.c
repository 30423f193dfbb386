/* The policy's rules: limits on the frame's figures, on blocks, on counters, on loadings and on the
 * output. */
#include "core/comparison/steps.h"

#include "core/base/text.h"
#include "core/comparison/match.h"
#include "core/run/sections.h"
#include "core/stats/sample.h"

#include <math.h>

#define CHANGE_THE_RULE "Change the rule in framegate.yml."

struct rule_check {
    const struct selection *selection;
    struct arena *arena;
    bool compared;
    struct block_pair *blocks;
    struct counter_pair *counters;
    size_t block_count, counter_count;

    const struct summary *whole; /* of head's runs, however they were made */
    struct frame_range range;    /* of that summary, and of the next */

    /* Head with the machine to itself; NULL if it never was. */
    const struct summary *solo;
    const struct run *solo_runs;

    const struct rule *rule; /* the one being checked */
    struct block_name block; /* likewise, under a rule on blocks */
    struct rule_results results;
};

static void add_result(struct rule_check *check, struct rule_result result)
{
    result.rule = *check->rule;
    result.block = check->block;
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

/* `verb` is "is" or "reaches". `where` has a clause for a value that is too low, and for one that
 * is too high. */
static void hold_to_limits(struct rule_check *check, const char *name, const char *verb,
                           double lowest, double highest, const char *const where[2])
{
    const struct rule *rule = check->rule;
    if (highest > rule->max) {
        const char *value = value_text(check->arena, highest, rule->max);
        BROKEN(check, name, value, "%s %s %s%s; the rule allows %.15g.", name, verb, value,
               where[1], rule->max);
    }
    if (lowest < rule->min) {
        const char *value = value_text(check->arena, lowest, rule->min);
        BROKEN(check, name, value, "%s %s %s%s; the rule asks for %.15g or more.", name, verb,
               value, where[0], rule->min);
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
        return check->whole;
    if (!check->solo)
        UNDECIDED(check, "Use `framegate ci`, which makes them.",
                  "The limit on %s needs solo runs; lockstep's frames are longer.",
                  check->rule->subject);
    return check->solo;
}

static void note_unmatched(struct rule_check *check, const char *subject)
{
    UNDECIDED(check, CHANGE_THE_RULE, "The rule on %s matches nothing in head.", subject);
    caveats_add(check->arena, check->selection->caveats, CAVEAT_RULE_UNMATCHED, "%s",
                check->results.items[check->results.count - 1].message);
}

/* Each rule has an equal part of the rules' risk of a false failure, which its subjects share. */
static double risk_per_subject(struct rule_check *check, size_t subjects)
{
    double risk = metric_risk(check->selection, RISK_RULES) /
                  (double)(check->selection->policy->rule_count * MAX(subjects, 1));
    if (subjects == 0)
        note_unmatched(check, arena_printf(check->arena, "\"%s\"", check->rule->subject));
    return risk;
}

/* Counts are exact unless their runs show otherwise, and a rule allows a change of its very size.
 */
static void compare_count(struct rule_check *check, const char *name, const double *values,
                          bool fall, double fail_risk)
{
    const struct selection *selection = check->selection;
    struct estimate estimate = values_difference(selection, values);
    estimate.value *= fall ? -1 : 1;
    estimate.error = fmax(estimate.error, 0);

    struct interval change = metric_interval(selection, estimate, fail_risk);
    double size = fabs(sample_mean(values, selection->base.count));
    double allowed =
        size * ((fall ? check->rule->max_fall_pct : check->rule->threshold_pct) / 100 + 1e-9);
    enum movement movement = change.high <= allowed ? MOVEMENT_HELD : MOVEMENT_UNCLEAR;
    if (change.low > 0 && change.change > allowed)
        movement = MOVEMENT_ROSE;
    hold_to_threshold(check, name, fall, movement, 100 * change.change / size);
}

static void compare_time(struct rule_check *check, const char *name, const double *values,
                         double fail_risk)
{
    const struct selection *selection = check->selection;
    struct metric metric =
        metric_of(selection, values_log(selection, values), check->rule->threshold_pct, fail_risk);
    bool from_zero = sample_mean(values, selection->base.count) == 0;
    hold_to_threshold(check, name, false, metric.movement,
                      from_zero ? INFINITY : metric.percent.change);
}

/* As a clause, for the figures that a run's slowest frames make: the slowest in the median run. */
static const char *slowest_frame(const struct rule_check *check, const double *values,
                                 double median)
{
    size_t figure = rule_figure_place(check->rule), middle = 0, slowest = SIZE_MAX;
    if (figure < FIGURE(p95_ms) || figure > FIGURE(hitch_pct))
        return "";
    for (size_t run = 0; run < check->solo->run_count; run++)
        middle = fabs(values[run] - median) < fabs(values[middle] - median) ? run : middle;
    const struct run *run = &check->solo_runs[middle];
    const uint8_t *uses = run_frame_uses(check->arena, run, check->range);
    for (size_t frame = 0; frame < run->frame_count; frame++)
        if (uses[frame] == FRAME_MEASURED &&
            (slowest == SIZE_MAX || run->frame_ns[frame] > run->frame_ns[slowest]))
            slowest = frame;
    return arena_printf(check->arena, ", with frame %zu the slowest", run->first_frame + slowest);
}

/* The median run decides, so that one disturbed run breaks no budget. */
static void check_frame_rule(struct rule_check *check)
{
    const struct rule *rule = check->rule;
    const struct summary *own = head_on_its_own(check);
    size_t figure = rule_figure_place(rule);
    bool measured = true;
    if (own) {
        double *values = arena_array(check->arena, double, own->run_count);
        for (size_t run = 0; run < own->run_count; run++)
            values[run] = rule_figure(rule, &own->runs[run]);
        double value = sample_median(values, own->run_count);
        const char *where = own == check->solo ? slowest_frame(check, values, value) : "";
        hold_to_limits(check, arena_printf(check->arena, "The frame's %s", rule->subject), "is",
                       value, value, (const char *[]){ where, where });
        measured = !isnan(value);
    }
    if (check->compared && !isnan(rule->threshold_pct)) {
        const double *values = values_of_figure(check->selection, figure);
        bool is_rate = figure == FIGURE(slowest_1pct_ms);
        if (values && figure == FIGURE(hitch_pct))
            compare_count(check, rule->subject, values, false, risk_per_subject(check, 1));
        else if (values)
            compare_time(check, is_rate ? "The time of the slowest 1% of frames" : rule->subject,
                         values, risk_per_subject(check, 1));
        measured &= values != NULL;
    }
    if (!measured)
        UNDECIDED(check, "Measure both sides with this release's probe.",
                  "The rule on %s cannot be checked, since some runs do not have that figure.",
                  rule->subject);
}

static bool names_block(const struct rule_check *check, struct block_pair pair)
{
    const struct policy *policy = check->selection->policy;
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
        "is", ms, ms, (const char *[]){ "", "" });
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
        const struct block_summary *named = pair.head ? pair.head : pair.base;
        check->block = (struct block_name){ named->thread, named->path };
        if (!pair.head && check->compared &&
            is_in_every_run(pair.base->values[BLOCK_CALLS], check->selection->base.count))
            UNDECIDED(check, "If it was renamed, say so under \"renames\" in framegate.yml.",
                      "A rule names the block %s, which head does not have.",
                      name_of(check->arena, pair.base));
        if (pair.head && own)
            limit_block(check, own, pair.head);
        if (pair.head && pair.base && check->compared && !isnan(check->rule->threshold_pct))
            compare_time(check, name_of(check->arena, pair.head),
                         block_values(check->selection, pair, BLOCK_TOTAL_MS), fail_risk);
    }
}

/* As a clause: the first frame of head's that has that reading. Outlines do not tell. */
static const char *frame_reading(const struct rule_check *check, const char *name, double value)
{
    const struct selected_side *head = &check->selection->head;
    for (const struct run *run = head->runs; run < head->runs + head->count; run++) {
        const uint8_t *uses = run_frame_uses(check->arena, run, check->range);
        for (const struct counter *of = run->counters; of < run->counters + run->counter_count;
             of++) {
            size_t count = 0;
            const struct reading *readings =
                text_equal(of->name, name) ? counter_readings(check->arena, of, &count) : NULL;
            for (size_t i = 0; i < count; i++)
                if (readings[i].value == value && uses[readings[i].frame] == FRAME_MEASURED)
                    return arena_printf(check->arena, " in frame %zu",
                                        run->first_frame + readings[i].frame);
        }
    }
    return "";
}

/* Counts do not suffer from a noisy machine, so any frame of any run can break a limit. */
static void limit_counter(struct rule_check *check, const struct counter_summary *counter)
{
    size_t runs = check->selection->head.count;
    double lowest = sample_quantile(counter->values[COUNTER_MIN], runs, 0);
    double highest = sample_quantile(counter->values[COUNTER_MAX], runs, 1);
    bool varies = lowest != highest;
    const char *where[] = {
        varies && lowest < check->rule->min ? frame_reading(check, counter->name, lowest) : "",
        varies && highest > check->rule->max ? frame_reading(check, counter->name, highest) : "",
    };
    hold_to_limits(check, counter->name, varies ? "reaches" : "is", lowest, highest, where);
    if (isnan(highest) && !isnan(sample_median(counter->values[COUNTER_MEAN], runs)))
        UNDECIDED(check, "Measure head again.",
                  "Only the mean of %s was stored, so its limits cannot be checked.",
                  counter->name);
}

/* A counter of rare events is absent when there were none. Any other one was dropped or renamed,
 * and so was perhaps that one, if head has a counter that is new. */
static bool is_gone(const struct rule_check *check, struct counter_pair pair, bool has_new_counter)
{
    size_t runs = check->selection->base.count;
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
            UNDECIDED(check, CHANGE_THE_RULE,
                      "A rule names the counter %s, which head does not have.",
                      counter_pair_name(pair));
            continue;
        }
        const double *values = counter_values(check->selection, pair);
        if (!isnan(rule->threshold_pct))
            compare_count(check, counter_pair_name(pair), values, false, fail_risk);
        if (!isnan(rule->max_fall_pct))
            compare_count(check, counter_pair_name(pair), values, true, fail_risk);
    }
}

static void check_loading_rule(struct rule_check *check)
{
    const struct rule *rule = check->rule;
    const struct loading_summary *loadings = check->whole->loadings;
    size_t subjects = 0;
    for (size_t i = 0; i < check->whole->loading_count; i++)
        subjects += section_name_matches(rule->subject, loadings[i].name);
    double fail_risk = risk_per_subject(check, subjects);
    const struct summary *own = subjects ? head_on_its_own(check) : NULL;

    for (size_t i = 0; i < check->whole->loading_count; i++) {
        const char *name = loadings[i].name;
        if (!section_name_matches(rule->subject, name))
            continue;
        const struct loading_summary *alone = own ? summary_find_loading(own, name) : NULL;
        double ms = alone ? sample_median(alone->ms, own->run_count) : NAN;
        hold_to_limits(check, arena_printf(check->arena, "The time to load %s, in ms,", name), "is",
                       ms, ms, (const char *[]){ "", "" });
        bool is_relative = check->compared && !isnan(rule->threshold_pct) &&
                           summary_find_loading(&check->selection->base.whole, name);
        const double *values = is_relative ? figures_of_loading(check->selection, name) : NULL;
        if (values)
            compare_time(check, arena_printf(check->arena, "The time to load %s", name), values,
                         fail_risk);
        if ((own && isnan(ms)) || (is_relative && !values))
            UNDECIDED(check, CHANGE_THE_RULE, "Some runs have no time for the loading %s.", name);
    }
}

/* A rule that names sections is theirs to check. The whole only sees that there is one. */
static bool applies(struct rule_check *check)
{
    const struct selection *selection = check->selection;
    const char *pattern = check->rule->section;
    if (selection->section || !pattern)
        return !selection->section ||
               (pattern && section_name_matches(pattern, selection->section));
    for (size_t i = 0; i < selection->section_count; i++)
        if (section_name_matches(pattern, selection->sections[i].section))
            return false;
    note_unmatched(check, arena_printf(check->arena, "the section \"%s\"", pattern));
    return false;
}

static void check_checksum_rule(struct rule_check *check)
{
    if (!check->compared)
        return;
    const char *base = side_checksum(&check->selection->base);
    if (!base)
        UNDECIDED(check, "Give FG_CHECKSUM output that is the same in every run.",
                  "Base has no steady checksum to hold head's output to.");
    else if (!text_equal(base, side_checksum(&check->selection->head)))
        BROKEN(check, "Output", "differs",
               "Head's output differs from base's; the rule forbids it.");
}

static void find_solo_runs(struct rule_check *check)
{
    const struct selection *selection = check->selection;
    const struct comparison_input *input = selection->input;
    struct summary *summary = arena_new(selection->arena, struct summary);
    struct error too_short;
    if (input->schedule != SCHEDULE_LOCKSTEP && input->head.runs->schedule != SCHEDULE_LOCKSTEP) {
        check->solo = &selection->head.whole;
        check->solo_runs = input->head.runs;
    } else if (input->solo_count &&
               summary_of_range(selection->arena, input->solo, input->solo_count, check->range,
                                summary, &too_short)) {
        check->solo = summary;
        check->solo_runs = input->solo;
    }
}

struct rule_results rule_results_of(const struct selection *selection, bool compared)
{
    static void (*const checks[])(struct rule_check *) = {
        [RULE_FRAME] = check_frame_rule,       [RULE_BLOCK] = check_block_rule,
        [RULE_COUNTER] = check_counter_rule,   [RULE_LOADING] = check_loading_rule,
        [RULE_CHECKSUM] = check_checksum_rule,
    };
    struct rule_check check = { .selection = selection,
                                .arena = selection->arena,
                                .compared = compared };
    if (selection->policy->rule_count == 0)
        return check.results;

    check.blocks = match_blocks(selection, &check.block_count);
    check.counters = match_counters(selection, &check.counter_count);
    check.whole = &selection->head.whole;
    check.range = frame_range_whole(check.arena, selection->range);
    find_solo_runs(&check);
    for (size_t i = 0; i < selection->policy->rule_count; i++) {
        check.rule = &selection->policy->rules[i];
        check.block = (struct block_name){ 0 };
        if (applies(&check))
            checks[check.rule->kind](&check);
    }
    return check.results;
}
