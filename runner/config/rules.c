#include "runner/config/rules.h"

#include "core/base/json.h"
#include "core/run/path.h"
#include "runner/config/keys.h"

#include <string.h>

/* Has the engine's reader check the rule, so that the collector cannot refuse it later. */
static bool check_rule(struct arena *arena, struct rule *rule, struct error *err)
{
    if (!rule_has_limit(rule) && rule->kind != RULE_CHECKSUM)
        return fail(err, ERR_INPUT,
                    "the rule needs \"threshold\" or \"max\", or else \"max_fall\" or \"min\"");
    if (rule->kind != RULE_COUNTER && rule->threshold_pct == 0)
        return fail(err, ERR_INPUT, "a %s's \"threshold\" must be above 0",
                    rule->kind == RULE_BLOCK     ? "block"
                    : rule->kind == RULE_LOADING ? "loading"
                                                 : "frame rule");

    json_t *object = rule_to_json(rule);
    bool ok = rule_from_json(arena, object, rule, err);
    json_decref(object);
    return ok;
}

static bool read_rule(struct arena *arena, const struct node *node, struct rule *rule,
                      struct error *err)
{
    *rule = rule_empty();
    const char *subjects[RULE_CHECKSUM] = { 0 };
    bool checksum = false;
    struct key keys[] = {
        { "frame", .text = &subjects[RULE_FRAME] },
        { "block", .text = &subjects[RULE_BLOCK] },
        { "counter", .text = &subjects[RULE_COUNTER] },
        { "loading", .text = &subjects[RULE_LOADING] },
        { "section", .text = &rule->section },
        { "checksum", .flag = &checksum },
        { "threshold", .percent = &rule->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "max_fall", .percent = &rule->max_fall_pct, .max = 100 },
        { "max", .number = &rule->max },
        { "min", .number = &rule->min },
    };
    if (!keys_read(arena, node, "a rule", (struct keys){ keys, COUNT(keys) }, err))
        return false;

    if (!rule_choose_subject(rule, subjects, checksum))
        return fail_at(
            node, err,
            "a rule has exactly one of frame, block, counter, loading and \"checksum: true\"");
    return check_rule(arena, rule, err) || fail_within(err, "%zu", node->line);
}

static bool read_pattern(struct arena *arena, const struct node *node, const char **pattern,
                         struct error *err)
{
    if (!key_read(arena, &(struct key){ "ignore", .text = pattern }, node, err))
        return false;
    return strlen(*pattern) <= POLICY_MAX_TEXT_BYTES ||
           fail_at(node, err, "a pattern is longer than %d bytes", POLICY_MAX_TEXT_BYTES);
}

static bool read_rename(struct arena *arena, const struct node *node, struct rename *rename,
                        struct error *err)
{
    struct key keys[] = {
        { "from", .text = &rename->from },
        { "to", .text = &rename->to },
    };
    if (!keys_read(arena, node, "a rename", (struct keys){ keys, COUNT(keys) }, err))
        return false;
    if (!rename->from || !rename->to)
        return fail_at(node, err, "a rename needs \"from\" and \"to\"");
    if (MAX(strlen(rename->from), strlen(rename->to)) > POLICY_MAX_TEXT_BYTES)
        return fail_at(node, err, "a path is longer than %d bytes", POLICY_MAX_TEXT_BYTES);
    return (path_check(rename->from, err) && path_check(rename->to, err)) ||
           fail_within(err, "%zu", node->line);
}

/* A copy of the array, with zeroed room for the list's entries. NULL past the limit. */
static void *with_room(struct arena *arena, const void *items, size_t count, size_t size,
                       const struct node *list, struct error *err)
{
    if (count + list->count > POLICY_MAX_ENTRIES) {
        fail_at(list->entries->value, err,
                "with those at the top of the file, this is more than the limit of %d entries",
                POLICY_MAX_ENTRIES);
        return NULL;
    }
    void *copy = arena_alloc(arena, count + list->count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

bool policy_lists_read(struct arena *arena, const struct policy_lists *lists, struct policy *policy,
                       struct error *err)
{
    struct node rules = node_as_list(arena, lists->rules);
    struct node ignore = node_as_list(arena, lists->ignore);
    struct node renames = node_as_list(arena, lists->renames);
    policy->rules =
        with_room(arena, policy->rules, policy->rule_count, sizeof(struct rule), &rules, err);
    policy->ignored = (const char **)with_room(arena, (const void *)policy->ignored,
                                               policy->ignored_count, sizeof(char *), &ignore, err);
    policy->renames = with_room(arena, policy->renames, policy->rename_count, sizeof(struct rename),
                                &renames, err);

    bool ok = policy->rules && policy->ignored && policy->renames;
    for (size_t i = 0; ok && i < rules.count; i++)
        ok = read_rule(arena, rules.entries[i].value, &policy->rules[policy->rule_count++], err);
    for (size_t i = 0; ok && i < ignore.count; i++)
        ok = read_pattern(arena, ignore.entries[i].value, &policy->ignored[policy->ignored_count++],
                          err);
    for (size_t i = 0; ok && i < renames.count; i++)
        ok = read_rename(arena, renames.entries[i].value, &policy->renames[policy->rename_count++],
                         err);
    return ok;
}
