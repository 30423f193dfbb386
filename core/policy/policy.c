#include "core/policy/policy.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/summary.h"

#define MAX_JOB_BENCHMARKS 10000

struct policy policy_default(void)
{
    return (struct policy){
        .threshold_pct = 2,
        .warmup = WARMUP_AUTO,
        .judges_stalls = true,
        .stall_floor_ms = 2,
        .job_benchmarks = 1,
    };
}

bool policy_summarise(struct arena *arena, const struct policy *policy, const struct run *runs,
                      size_t count, struct summary *summary, struct error *err)
{
    struct frame_range range =
        frame_range_choose(arena, runs, count, policy->warmup, policy->cooldown);
    return summary_of_range(arena, runs, count, range, summary, err);
}

static json_t *rules_to_json(const struct policy *policy)
{
    json_t *array = json_array();
    for (size_t i = 0; i < policy->rule_count; i++)
        json_array_append_new(array, rule_to_json(&policy->rules[i]));
    return array;
}

json_t *renames_to_json(const struct rename *renames, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_pack("{s:o, s:o}", "from", json_text(renames[i].from),
                                               "to", json_text(renames[i].to)));
    return array;
}

json_t *policy_to_json(const struct policy *policy)
{
    json_t *object = json_object();
    json_object_set_new(object, "threshold_pct", json_figure(policy->threshold_pct));
    json_object_set_new(object, "warmup",
                        policy->warmup == WARMUP_AUTO ? json_string("auto")
                                                      : json_count(policy->warmup));
    if (policy->cooldown)
        json_object_set_new(object, "cooldown", json_count(policy->cooldown));
    if (policy->budget_ms > 0)
        json_object_set_new(object, "budget_ms", json_figure(policy->budget_ms));
    if (policy->gate)
        json_object_set_new(object, "gate", json_text(policy->gate));
    if (!policy->judges_stalls)
        json_object_set_new(object, "stalls", json_false());
    if (policy->stall_floor_ms != policy_default().stall_floor_ms)
        json_object_set_new(object, "stall_floor_ms", json_figure(policy->stall_floor_ms));
    if (policy->job_benchmarks > 1)
        json_object_set_new(object, "job_benchmarks", json_count(policy->job_benchmarks));
    if (policy->rule_count)
        json_object_set_new(object, "rules", rules_to_json(policy));
    if (policy->ignored_count)
        json_object_set_new(
            object, "ignore",
            words_to_json((struct words){ policy->ignored, policy->ignored_count }));
    if (policy->rename_count)
        json_object_set_new(object, "renames",
                            renames_to_json(policy->renames, policy->rename_count));
    if (policy->owner_count)
        json_object_set_new(object, "owners", owners_to_json(policy));
    if (policy->accepted.reason)
        json_object_set_new(object, "accepted", acceptance_to_json(&policy->accepted));
    if (policy->retrains)
        json_object_set_new(object, "retrains", json_true());
    if (policy->report_only)
        json_object_set_new(object, "report_only", json_true());
    return object;
}

static bool read_rules(struct arena *arena, const json_t *array, struct policy *policy,
                       struct error *err)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        struct rule *rule = arena_push(arena, policy->rules, policy->rule_count);
        if (!rule_from_json(arena, json_array_get(array, i), rule, err))
            return fail_within(err, "rule %zu", i + 1);
    }
    return true;
}

static bool read_ignored(struct arena *arena, const json_t *array, struct policy *policy,
                         struct error *err)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *pattern = json_array_get(array, i);
        if (json_string_length(pattern) == 0 || json_string_length(pattern) > POLICY_MAX_TEXT_BYTES)
            return fail(err, ERR_INPUT, "\"ignore\" must hold patterns of 1 to %d bytes",
                        POLICY_MAX_TEXT_BYTES);
        *arena_push(arena, policy->ignored, policy->ignored_count) =
            arena_text(arena, json_string_value(pattern));
    }
    return true;
}

bool renames_from_json(struct arena *arena, const json_t *array, struct rename **renames,
                       size_t *count, struct error *err)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        struct rename *rename = arena_push(arena, *renames, *count);
        const struct field fields[] = {
            { "from", .text = &rename->from, .max = POLICY_MAX_TEXT_BYTES, .required = true },
            { "to", .text = &rename->to, .max = POLICY_MAX_TEXT_BYTES, .required = true },
        };
        if (!fields_read(arena, json_array_get(array, i), fields, COUNT(fields), err) ||
            !path_check(rename->from, err) || !path_check(rename->to, err))
            return fail_within(err, "rename %zu", i + 1);
    }
    return true;
}

static bool read_acceptance(struct arena *arena, const json_t *object, struct acceptance *accepted,
                            struct error *err)
{
    json_t *allow = NULL;
    const struct field fields[] = {
        { "up_to_pct", .number = &accepted->up_to_pct, .required = true },
        { "allow", .array = &allow, .max = ALLOWANCE_COUNT },
        { "reason", .text = &accepted->reason, .max = POLICY_MAX_TEXT_BYTES, .required = true },
    };
    return !object ||
           (fields_read(arena, object, fields, COUNT(fields), err) &&
            acceptance_read_allow(allow, accepted, err)) ||
           fail_within(err, "\"accepted\"");
}

static bool read_warmup(const json_t *value, size_t *warmup, struct error *err)
{
    if (!value || text_equal(json_string_value(value), "auto"))
        return true;
    json_int_t frames = json_integer_value(value);
    if (!json_is_integer(value) || frames < 0 || frames > RUN_MAX_FRAMES)
        return fail(err, ERR_INPUT, "\"warmup\" must be \"auto\" or a number of frames");
    *warmup = (size_t)frames;
    return true;
}

bool policy_from_json(struct arena *arena, const json_t *object, struct policy *policy,
                      struct error *err)
{
    *policy = policy_default();
    if (!object)
        return true;

    struct {
        json_t *warmup, *rules, *ignore, *renames, *owners, *accepted;
    } found = { 0 };
    const struct field fields[] = {
        { "threshold_pct", .number = &policy->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "warmup", .any = &found.warmup },
        { "cooldown", .count = &policy->cooldown, .max = RUN_MAX_FRAMES },
        { "budget_ms", .number = &policy->budget_ms },
        { "gate", .text = &policy->gate, .max = POLICY_MAX_TEXT_BYTES },
        { "stalls", .flag = &policy->judges_stalls },
        { "stall_floor_ms", .number = &policy->stall_floor_ms },
        { "job_benchmarks", .count = &policy->job_benchmarks, .max = MAX_JOB_BENCHMARKS },
        { "rules", .array = &found.rules, .max = POLICY_MAX_ENTRIES },
        { "ignore", .array = &found.ignore, .max = POLICY_MAX_ENTRIES },
        { "renames", .array = &found.renames, .max = POLICY_MAX_ENTRIES },
        { "owners", .array = &found.owners, .max = POLICY_MAX_OWNERS },
        { "accepted", .object = &found.accepted },
        { "retrains", .flag = &policy->retrains },
        { "report_only", .flag = &policy->report_only },
    };
    if (!fields_read(arena, object, fields, COUNT(fields), err) ||
        !read_warmup(found.warmup, &policy->warmup, err) ||
        !read_rules(arena, found.rules, policy, err) ||
        !read_ignored(arena, found.ignore, policy, err) ||
        !renames_from_json(arena, found.renames, &policy->renames, &policy->rename_count, err) ||
        !owners_from_json(arena, found.owners, policy, err) ||
        !read_acceptance(arena, found.accepted, &policy->accepted, err))
        return fail_within(err, "policy");
    if (policy->threshold_pct == 0 || policy->job_benchmarks == 0)
        return fail(err, ERR_INPUT, "policy: \"threshold_pct\" and \"job_benchmarks\" cannot be 0");
    return true;
}
