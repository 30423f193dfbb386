#include "core/policy/policy.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/summary.h"

#include <assert.h>
#include <math.h>

static const char *const kind_names[] = {
    [RULE_FRAME] = "frame",     [RULE_BLOCK] = "block",       [RULE_COUNTER] = "counter",
    [RULE_LOADING] = "loading", [RULE_CHECKSUM] = "checksum",
};

/* Rules, like documents, give the slowest frames as a rate. */
static const char *figure_name(size_t figure)
{
    return figure == FIGURE(slowest_1pct_ms) ? "low_1pct_fps" : figure_names[figure];
}

/* FIGURE_COUNT if there is none of that name. */
static size_t figure_named(const char *name)
{
    size_t figure = 0;
    while (figure < FIGURE_COUNT && !text_equal(figure_name(figure), name))
        figure++;
    return figure;
}

size_t rule_figure_place(const struct rule *rule)
{
    size_t figure = figure_named(rule->subject);
    assert(rule->kind == RULE_FRAME && figure < FIGURE_COUNT);
    return figure;
}

double rule_figure(const struct rule *rule, const struct frame_figures *figures)
{
    size_t figure = rule_figure_place(rule);
    return figure == FIGURE(slowest_1pct_ms) ? 1000 / figures->values[figure]
                                             : figures->values[figure];
}

bool rule_needs_solo_runs(const struct rule *rule)
{
    bool is_time = rule->kind == RULE_BLOCK || rule->kind == RULE_LOADING ||
                   (rule->kind == RULE_FRAME && !figure_is_memory(rule_figure_place(rule)));
    return is_time && !(isnan(rule->max) && isnan(rule->min));
}

static bool check_figure(struct arena *arena, const struct rule *rule, struct error *err)
{
    size_t figure = figure_named(rule->subject);
    struct words names = { 0 };
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        words_add(arena, &names, figure_name(i));
    return figure < FIGURE_COUNT ||
           fail(err, ERR_INPUT, "\"frame\" is \"%.200s\"; it must be one of: %s", rule->subject,
                text_join(arena, names, ", "));
}

static bool check_limits(struct arena *arena, const struct rule *rule, struct error *err)
{
    if (rule->kind == RULE_FRAME && !check_figure(arena, rule, err))
        return false;
    bool is_of_run = rule->kind >= RULE_LOADING ||
                     (rule->kind == RULE_FRAME && figure_terms[rule_figure_place(rule)].is_of_run);
    if (rule->section && is_of_run)
        return fail(err, ERR_INPUT, "\"%s\" is measured once a run, so its rule takes no section",
                    rule->kind == RULE_FRAME ? rule->subject : kind_names[rule->kind]);
    if (rule->kind == RULE_CHECKSUM)
        return !rule_has_limit(rule) || fail(err, ERR_INPUT, "a checksum rule takes no limit");
    if (!rule_has_limit(rule))
        return fail(
            err, ERR_INPUT,
            "the rule needs \"threshold_pct\" or \"max\", or else \"max_fall_pct\" or \"min\"");
    if (rule->kind != RULE_COUNTER && !isnan(rule->max_fall_pct))
        return fail(err, ERR_INPUT, "only a counter takes a limit on its fall");
    if (rule->kind != RULE_COUNTER && rule->threshold_pct == 0)
        return fail(err, ERR_INPUT, "a %s's \"threshold_pct\" must be above 0",
                    kind_names[rule->kind]);
    return !(rule->min > rule->max) || fail(err, ERR_INPUT, "\"min\" is above \"max\"");
}

struct rule rule_empty(void)
{
    return (struct rule){ RULE_CHECKSUM, NULL, NAN, NAN, NAN, NAN, NULL };
}

bool rule_has_limit(const struct rule *rule)
{
    return !(isnan(rule->threshold_pct) && isnan(rule->max_fall_pct) && isnan(rule->max) &&
             isnan(rule->min));
}

bool rule_choose_subject(struct rule *rule, const char *const subjects[RULE_CHECKSUM],
                         bool checksum)
{
    int named = checksum;
    for (size_t kind = 0; kind < RULE_CHECKSUM; kind++) {
        if (subjects[kind]) {
            rule->kind = (enum rule_kind)kind;
            rule->subject = subjects[kind];
            named++;
        }
    }
    return named == 1;
}

bool rule_from_json(struct arena *arena, const json_t *object, struct rule *rule, struct error *err)
{
    *rule = rule_empty();
    const char *subjects[RULE_CHECKSUM] = { 0 };
    bool checksum = false;
    const struct field fields[] = {
        { "frame", .text = &subjects[RULE_FRAME], .max = POLICY_MAX_TEXT_BYTES },
        { "block", .text = &subjects[RULE_BLOCK], .max = POLICY_MAX_TEXT_BYTES },
        { "counter", .text = &subjects[RULE_COUNTER], .max = POLICY_MAX_TEXT_BYTES },
        { "loading", .text = &subjects[RULE_LOADING], .max = POLICY_MAX_TEXT_BYTES },
        { "section", .text = &rule->section, .max = POLICY_MAX_TEXT_BYTES },
        { "checksum", .flag = &checksum },
        { "threshold_pct", .number = &rule->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "max_fall_pct", .number = &rule->max_fall_pct, .max = 100 },
        { "max", .number = &rule->max },
        { "min", .number = &rule->min },
    };
    if (!fields_read(arena, object, fields, COUNT(fields), err))
        return false;

    if (!rule_choose_subject(rule, subjects, checksum))
        return fail(err, ERR_INPUT,
                    "a rule names exactly one of \"frame\", \"block\", \"counter\", \"loading\" "
                    "and \"checksum\"");
    return check_limits(arena, rule, err);
}

json_t *rule_to_json(const struct rule *rule)
{
    json_t *object =
        json_pack("{s:o}", kind_names[rule->kind],
                  rule->kind == RULE_CHECKSUM ? json_true() : json_text(rule->subject));
    if (rule->section)
        json_object_set_new(object, "section", json_text(rule->section));
    const char *const names[] = { "threshold_pct", "max_fall_pct", "max", "min" };
    const double limits[] = { rule->threshold_pct, rule->max_fall_pct, rule->max, rule->min };
    for (size_t i = 0; i < COUNT(limits); i++)
        if (!isnan(limits[i]))
            json_object_set_new(object, names[i], json_figure(limits[i]));
    return object;
}
