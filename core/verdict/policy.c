#include "core/verdict/policy.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/summary.h"

#define MAX_JOB_BENCHMARKS 10000

struct policy policy_default(void)
{
    return (struct policy){ .threshold_pct = 2, .warmup = WARMUP_AUTO, .job_benchmarks = 1 };
}

json_t *policy_to_json(const struct policy *policy)
{
    json_t *object = json_object();
    json_object_set_new(object, "threshold_pct", json_figure(policy->threshold_pct));
    json_object_set_new(object, "warmup",
                        policy->warmup == WARMUP_AUTO ? json_string("auto")
                                                      : json_count(policy->warmup));
    /* Defaults are left out, so that an older collector refuses only what it would get wrong. */
    if (policy->budget_ms > 0)
        json_object_set_new(object, "budget_ms", json_figure(policy->budget_ms));
    if (policy->gate)
        json_object_set_new(object, "gate", json_text(policy->gate));
    if (policy->job_benchmarks > 1)
        json_object_set_new(object, "job_benchmarks", json_count(policy->job_benchmarks));
    return object;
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

    json_t *warmup = NULL;
    const struct field fields[] = {
        { "threshold_pct", .number = &policy->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "warmup", .any = &warmup },
        { "budget_ms", .number = &policy->budget_ms },
        { "gate", .text = &policy->gate },
        { "job_benchmarks", .count = &policy->job_benchmarks, .max = MAX_JOB_BENCHMARKS },
    };
    if (!fields_read(arena, object, fields, COUNT(fields), err) ||
        !read_warmup(warmup, &policy->warmup, err))
        return fail_within(err, "policy");
    if (policy->threshold_pct == 0 || policy->job_benchmarks == 0)
        return fail(err, ERR_INPUT, "policy: \"threshold_pct\" and \"job_benchmarks\" cannot be 0");
    return true;
}
