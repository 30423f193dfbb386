/* How a submission stands against the limits of its policy. As in the engine, the median run
 * decides for a time, and the largest value for a counter. A pattern is represented by the block or
 * counter that comes closest to its limit. */
#include "collector/api/api.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/stats/sample.h"

#include <math.h>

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

static void keep_higher(struct budget_usage *usage, struct series series, double value)
{
    if (isnan(usage->value) || value > usage->value) {
        usage->series = series;
        usage->value = value;
    }
}

static struct budget_usage block_usage(const struct policy *policy, const char *pattern,
                                       const struct summary *summary)
{
    struct budget_usage usage = { .metric = "total_ms", .value = NAN };
    for (size_t i = 0; i < summary->block_count; i++) {
        const struct block_summary *block = &summary->blocks[i];
        if (policy_names_block(policy, pattern, block->thread, block->path) &&
            !policy_ignores(policy, block->thread, block->path))
            keep_higher(&usage, (struct series){ block->thread, block->path },
                        sample_median(block->values[BLOCK_TOTAL_MS], summary->run_count));
    }
    return usage;
}

static struct budget_usage counter_usage(const char *pattern, const struct summary *summary)
{
    struct budget_usage usage = { .metric = "max", .value = NAN };
    for (size_t i = 0; i < summary->counter_count; i++) {
        const struct counter_summary *counter = &summary->counters[i];
        if (text_matches(pattern, counter->name))
            keep_higher(&usage, (struct series){ NULL, counter->name },
                        sample_quantile(counter->values[COUNTER_MAX], summary->run_count, 1));
    }
    return usage;
}

static void add_budget(json_t *budgets, struct budget_usage usage, double max)
{
    if (isnan(usage.value))
        return;
    struct series series = usage.series;
    json_t *block = series.thread ? series_to_json(series) : NULL;
    json_t *counter = series.name && !series.thread ? series_to_json(series) : NULL;
    json_array_append_new(budgets, json_pack("{s:o?, s:o?, s:s, s:o, s:o, s:b}", "block", block,
                                             "counter", counter, "metric", usage.metric, "value",
                                             json_figure(usage.value), "max", json_figure(max),
                                             "over", usage.value > max));
}

json_t *budgets_to_json(struct arena *arena, const struct policy *policy,
                        const struct summary *summary)
{
    json_t *budgets = json_array();
    bool mean_is_limited = false;
    for (size_t i = 0; i < policy->rule_count; i++) {
        const struct rule *rule = &policy->rules[i];
        if (isnan(rule->max))
            continue;
        if (rule->kind == RULE_BLOCK) {
            add_budget(budgets, block_usage(policy, rule->subject, summary), rule->max);
        } else if (rule->kind == RULE_COUNTER) {
            add_budget(budgets, counter_usage(rule->subject, summary), rule->max);
        } else {
            add_budget(budgets, frame_usage(arena, rule->subject, summary), rule->max);
            mean_is_limited |= text_equal(rule->subject, "mean_ms");
        }
    }
    if (policy->budget_ms > 0 && !mean_is_limited)
        add_budget(budgets, frame_usage(arena, "mean_ms", summary), policy->budget_ms);
    return budgets;
}
