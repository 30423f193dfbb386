/* How a submission stands against the limits of its policy. As in the engine, the median run
 * decides for a time, and any frame for a counter. A pattern is represented by the block or counter
 * that comes closest to its limit. */
#include "collector/api/api.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/sections.h"
#include "core/stats/sample.h"

#include <math.h>

struct limit {
    double value;
    bool is_min;
};

struct budget_usage {
    struct series series; /* without a name for the frame */
    const char *metric;
    double value; /* NaN if nothing was measured */
};

static struct budget_usage frame_usage(struct arena *arena, const char *figure,
                                       const struct summary *summary)
{
    const struct rule rule = { RULE_FRAME, .subject = figure };
    double *values = arena_array(arena, double, summary->run_count);
    for (size_t run = 0; run < summary->run_count; run++)
        values[run] = rule_figure(&rule, &summary->runs[run]);
    return (struct budget_usage){ .metric = figure,
                                  .value = sample_median(values, summary->run_count) };
}

static bool is_beyond(double value, struct limit limit)
{
    return limit.is_min ? value < limit.value : value > limit.value;
}

static void keep_worse(struct budget_usage *usage, bool is_min, struct series series, double value)
{
    if (isnan(usage->value) || is_beyond(value, (struct limit){ usage->value, is_min })) {
        usage->series = series;
        usage->value = value;
    }
}

static struct budget_usage block_usage(const struct policy *policy, const char *pattern,
                                       bool is_min, const struct summary *summary)
{
    struct budget_usage usage = { .metric = "total_ms", .value = NAN };
    for (size_t i = 0; i < summary->block_count; i++) {
        const struct block_summary *block = &summary->blocks[i];
        if (policy_names_block(policy, pattern, block->thread, block->path) &&
            !policy_ignores(policy, block->thread, block->path))
            keep_worse(&usage, is_min, (struct series){ block->thread, block->path },
                       sample_median(block->values[BLOCK_TOTAL_MS], summary->run_count));
    }
    return usage;
}

static struct budget_usage counter_usage(const char *pattern, bool is_min,
                                         const struct summary *summary)
{
    struct budget_usage usage = { .metric = is_min ? "min" : "max", .value = NAN };
    for (size_t i = 0; i < summary->counter_count; i++) {
        const struct counter_summary *counter = &summary->counters[i];
        if (text_matches(pattern, counter->name))
            keep_worse(&usage, is_min, (struct series){ NULL, counter->name },
                       sample_quantile(counter->values[is_min ? COUNTER_MIN : COUNTER_MAX],
                                       summary->run_count, is_min ? 0 : 1));
    }
    return usage;
}

/* Of what a rule can limit in a section, history keeps only the mean frame time. */
static struct budget_usage section_usage(struct arena *arena, const struct rule *rule, bool is_min,
                                         const struct summary *summary)
{
    struct budget_usage usage = { .metric = "total_ms", .value = NAN };
    bool is_on_mean = rule->kind == RULE_FRAME && text_equal(rule->subject, "mean_ms");
    for (size_t i = 0; is_on_mean && i < summary->section_count; i++) {
        const struct section_summary *one = &summary->sections[i];
        if (text_matches(rule->section, one->name))
            keep_worse(&usage, is_min,
                       (struct series){ SECTION_ROLE, path_join(arena, NULL, one->name) },
                       one->frame.mean_ms);
    }
    for (size_t i = 0; rule->kind == RULE_LOADING && i < summary->loading_count; i++) {
        const struct loading_summary *one = &summary->loadings[i];
        if (text_matches(rule->subject, one->name))
            keep_worse(&usage, is_min,
                       (struct series){ LOADING_ROLE, path_join(arena, NULL, one->name) },
                       sample_median(one->ms, summary->run_count));
    }
    return usage;
}

static void add_budget(json_t *budgets, struct budget_usage usage, struct limit limit)
{
    if (isnan(usage.value))
        return;
    struct series series = usage.series;
    json_t *block = series.thread ? series_to_json(series) : NULL;
    json_t *counter = series.name && !series.thread ? series_to_json(series) : NULL;
    json_array_append_new(budgets, json_pack("{s:o?, s:o?, s:s, s:o, s:o, s:o, s:b}", "block",
                                             block, "counter", counter, "metric", usage.metric,
                                             "value", json_figure(usage.value), "max",
                                             json_figure(limit.is_min ? NAN : limit.value), "min",
                                             json_figure(limit.is_min ? limit.value : NAN), "over",
                                             is_beyond(usage.value, limit)));
}

static struct budget_usage usage_of(struct arena *arena, const struct policy *policy,
                                    const struct rule *rule, bool is_min,
                                    const struct summary *summary)
{
    if (rule->section || rule->kind == RULE_LOADING)
        return section_usage(arena, rule, is_min, summary);
    if (rule->kind == RULE_BLOCK)
        return block_usage(policy, rule->subject, is_min, summary);
    if (rule->kind == RULE_COUNTER)
        return counter_usage(rule->subject, is_min, summary);
    return frame_usage(arena, rule->subject, summary);
}

json_t *budgets_to_json(struct arena *arena, const struct policy *policy,
                        const struct summary *summary)
{
    json_t *budgets = json_array();
    bool mean_is_limited = false;
    for (size_t i = 0; i < policy->rule_count; i++) {
        const struct rule *rule = &policy->rules[i];
        const struct limit limits[] = { { rule->max, false }, { rule->min, true } };
        for (const struct limit *limit = limits; limit < limits + COUNT(limits); limit++)
            if (!isnan(limit->value))
                add_budget(budgets, usage_of(arena, policy, rule, limit->is_min, summary), *limit);
        mean_is_limited |= rule->kind == RULE_FRAME && !rule->section &&
                           text_equal(rule->subject, "mean_ms") && !isnan(rule->max);
    }
    if (policy->budget_ms > 0 && !mean_is_limited)
        add_budget(budgets, frame_usage(arena, "mean_ms", summary),
                   (struct limit){ policy->budget_ms, false });
    return budgets;
}
