/* How a submission stands against the limits of its policy. As in the engine, the median run
 * decides. A pattern is represented by the block or counter that comes closest to its limit. */
#include "collector/api/api.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/stats/sample.h"

#include <math.h>

struct standing {
    struct series series; /* without a name for the frame */
    const char *metric;
    double value; /* NaN if nothing was measured */
};

static struct standing frame_standing(struct arena *arena, const char *figure,
                                      const struct summary *summary)
{
    size_t offset = 0, count = summary->run_count;
    double value = NAN;
    if (rule_figure(figure, &offset))
        value = sample_median(frame_figures_column(arena, summary->runs, count, offset), count);
    return (struct standing){ .metric = figure, .value = value };
}

static void keep_higher(struct standing *standing, struct series series, double value)
{
    if (isnan(standing->value) || value > standing->value) {
        standing->series = series;
        standing->value = value;
    }
}

static struct standing block_standing(const struct policy *policy, const char *pattern,
                                      const struct summary *summary)
{
    struct standing standing = { .metric = "total_ms", .value = NAN };
    for (size_t i = 0; i < summary->block_count; i++) {
        const struct block_summary *block = &summary->blocks[i];
        if (pattern_matches_block(pattern, block->thread, block->path) &&
            !policy_ignores(policy, block->thread, block->path))
            keep_higher(&standing, (struct series){ block->thread, block->path },
                        sample_median(block->total_ms, summary->run_count));
    }
    return standing;
}

static struct standing counter_standing(const char *pattern, const struct summary *summary)
{
    struct standing standing = { .metric = "mean", .value = NAN };
    for (size_t i = 0; i < summary->counter_count; i++) {
        const struct counter_summary *counter = &summary->counters[i];
        if (text_matches(pattern, counter->name))
            keep_higher(&standing, (struct series){ NULL, counter->name },
                        sample_median(counter->mean, summary->run_count));
    }
    return standing;
}

static void add_budget(json_t *budgets, struct standing standing, double max)
{
    if (isnan(standing.value))
        return;
    struct series series = standing.series;
    json_t *block = series.thread ? series_to_json(series) : NULL;
    json_t *counter = series.name && !series.thread ? series_to_json(series) : NULL;
    json_array_append_new(budgets, json_pack("{s:o?, s:o?, s:s, s:o, s:o, s:b}", "block", block,
                                             "counter", counter, "metric", standing.metric, "value",
                                             json_figure(standing.value), "max", json_figure(max),
                                             "over", standing.value > max));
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
            add_budget(budgets, block_standing(policy, rule->subject, summary), rule->max);
        } else if (rule->kind == RULE_COUNTER) {
            add_budget(budgets, counter_standing(rule->subject, summary), rule->max);
        } else {
            add_budget(budgets, frame_standing(arena, rule->subject, summary), rule->max);
            mean_is_limited |= text_equal(rule->subject, "mean_ms");
        }
    }
    if (policy->budget_ms > 0 && !mean_is_limited)
        add_budget(budgets, frame_standing(arena, "mean_ms", summary), policy->budget_ms);
    return budgets;
}
