#include "core/policy/policy.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/summary.h"

#include <math.h>
#include <string.h>

static const char *const kind_names[] = {
    [RULE_FRAME] = "frame",
    [RULE_BLOCK] = "block",
    [RULE_COUNTER] = "counter",
    [RULE_CHECKSUM] = "checksum",
};

bool rule_figure(const char *subject, size_t *figure)
{
    for (*figure = 0; *figure < FIGURE_COUNT; ++*figure)
        if (text_equal(figure_names[*figure], subject))
            return *figure != FIGURE(slowest_1pct_ms);
    return false;
}

static bool unknown_figure(struct arena *arena, const char *subject, struct error *err)
{
    const char *names = figure_names[0];
    for (size_t i = 1, figure; i < FIGURE_COUNT; i++)
        if (rule_figure(figure_names[i], &figure))
            names = arena_printf(arena, "%s, %s", names, figure_names[i]);
    return fail(err, ERR_INPUT, "\"frame\" is \"%.200s\"; it must be one of: %s", subject, names);
}

static bool check_limits(struct arena *arena, const struct rule *rule, struct error *err)
{
    bool relative = !isnan(rule->threshold_pct);
    bool absolute = !isnan(rule->max);
    size_t place;
    if (rule->kind == RULE_CHECKSUM)
        return !(relative || absolute) || fail(err, ERR_INPUT, "a checksum rule takes no limit");
    if (rule->kind == RULE_FRAME && !rule_figure(rule->subject, &place))
        return unknown_figure(arena, rule->subject, err);
    if (rule->kind == RULE_FRAME && (relative || !absolute))
        return fail(err, ERR_INPUT, "a frame rule takes \"max\", and nothing else");
    if (!relative && !absolute)
        return fail(err, ERR_INPUT, "the rule needs \"threshold_pct\" or \"max\"");
    if (rule->kind == RULE_BLOCK && rule->threshold_pct == 0)
        return fail(err, ERR_INPUT, "a block's \"threshold_pct\" must be above 0");
    return true;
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
    *rule = (struct rule){ .kind = RULE_CHECKSUM, .threshold_pct = NAN, .max = NAN };
    const char *subjects[RULE_CHECKSUM] = { 0 };
    bool checksum = false;
    const struct field fields[] = {
        { "frame", .text = &subjects[RULE_FRAME], .max = POLICY_MAX_TEXT_BYTES },
        { "block", .text = &subjects[RULE_BLOCK], .max = POLICY_MAX_TEXT_BYTES },
        { "counter", .text = &subjects[RULE_COUNTER], .max = POLICY_MAX_TEXT_BYTES },
        { "checksum", .flag = &checksum },
        { "threshold_pct", .number = &rule->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "max", .number = &rule->max },
    };
    if (!fields_read(arena, object, fields, COUNT(fields), err))
        return false;

    if (!rule_choose_subject(rule, subjects, checksum))
        return fail(
            err, ERR_INPUT,
            "a rule names exactly one of \"frame\", \"block\", \"counter\" and \"checksum\"");
    return check_limits(arena, rule, err);
}

json_t *rule_to_json(const struct rule *rule)
{
    json_t *object =
        json_pack("{s:o}", kind_names[rule->kind],
                  rule->kind == RULE_CHECKSUM ? json_true() : json_text(rule->subject));
    if (!isnan(rule->threshold_pct))
        json_object_set_new(object, "threshold_pct", json_figure(rule->threshold_pct));
    if (!isnan(rule->max))
        json_object_set_new(object, "max", json_figure(rule->max));
    return object;
}

bool pattern_matches_block(const char *pattern, const char *thread, const char *path)
{
    size_t size = strlen(thread);
    bool names_thread = strncmp(pattern, thread, size) == 0 && pattern[size] == ':';
    return text_matches(pattern, path) || (names_thread && text_matches(pattern + size + 1, path));
}
