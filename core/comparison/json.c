/* A comparison as the document of docs/results.md, and back. */
#include "core/comparison/comparison.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/identity.h"

static const char *const status_names[STATUS_COUNT] = { "unclear", "slower",  "faster",
                                                        "added",   "removed", "moved" };

/* The document gives each metric and rule the verdict that it would have on its own. */
static const char *const movement_names[] = { "improvement", "pass", "inconclusive", "regression" };
static const char *const reported_names[] = { "pass", "pass", "pass", "pass" };
static const char *const figure_movement_names[] = { "fell", "held", "unclear", "rose" };
static const char *const condition_names[] = { "own_code", "same_work", "free", "not_slower" };
static const char *const known_names[] = { "unknown", "no", "yes" };
static const char *const rule_verdict_names[] = { "inconclusive", "regression" };

void interval_fields(struct codec codec, struct interval *percent)
{
    codec_figure(codec, "change_pct", &percent->change);
    codec_figure(codec, "low_pct", &percent->low);
    codec_figure(codec, "high_pct", &percent->high);
}

static void times_fields(struct codec codec, double *base_ms, double *head_ms)
{
    codec_figure(codec, "base_ms", base_ms);
    codec_figure(codec, "head_ms", head_ms);
}

static void block_name_fields(struct codec codec, struct block_name *name)
{
    codec_text(codec, "thread", &name->thread);
    codec_text(codec, "path", &name->path);
}

/* The entry of that name, with its interval: a new one when writing. Its `json` is NULL if it was
 * not measured. */
static struct codec metric_entry(struct codec list, const char *name, struct metric *metric)
{
    struct codec entry = { NULL, list.arena };
    if (!list.arena && metric->measured)
        json_array_append_new(list.json, json_pack("{s:s}", "name", name));
    for (size_t i = 0; i < json_array_size(list.json); i++)
        if (text_equal(json_get_text(json_array_get(list.json, i), "name"), name))
            entry.json = json_array_get(list.json, i);
    if (list.arena)
        metric->measured = entry.json != NULL;
    interval_fields(entry, &metric->percent);
    return entry;
}

static struct codec metric_list(struct codec codec, const char *name)
{
    if (!codec.arena)
        json_object_set_new(codec.json, name, json_array());
    return (struct codec){ json_object_get(codec.json, name), codec.arena };
}

static void metrics_fields(struct codec codec, struct comparison *comparison)
{
    struct codec list = metric_list(codec, "metrics");
    for (enum metric_name name = 0; name < METRIC_COUNT; name++) {
        struct metric *metric = &comparison->metrics[name];
        struct codec entry = metric_entry(list, metric_names[name], metric);
        if (name == METRIC_CPU || name == METRIC_THREADS)
            CODEC_ENUM(entry, "verdict", &metric->movement, reported_names, MOVEMENT_HELD);
        else
            CODEC_ENUM(entry, "verdict", &metric->movement, movement_names, MOVEMENT_UNCLEAR);
        codec_figure(entry, "threshold_pct", &metric->threshold_pct);
    }
    list = metric_list(codec, "figures");
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
        struct metric *metric = &comparison->figures[figure];
        CODEC_ENUM(metric_entry(list, figure_names[figure], metric), "status", &metric->movement,
                   figure_movement_names, MOVEMENT_UNCLEAR);
    }
}

static void stalls_fields(struct codec codec, struct stall_changes *stalls)
{
    codec_count(codec, "hitch_frames", &stalls->frame_count);
    struct codec list = CODEC_LIST(codec, "hitches", stalls->examples, stalls->example_count);
    for (size_t i = 0; i < stalls->example_count; i++) {
        struct stall *stall = &stalls->examples[i];
        struct codec item = codec_item(list, i);
        codec_count(item, "frame", &stall->frame);
        times_fields(item, &stall->base_ms, &stall->head_ms);
        codec_count(item, "runs", &stall->runs);
        block_name_fields(item, &stall->block);
    }
}

static void warmup_field(struct codec codec, struct warmup_change *warmup)
{
    struct codec object = codec_optional(codec, "warmup", &warmup->measured);
    times_fields(object, &warmup->base_ms, &warmup->head_ms);
    interval_fields(object, &warmup->percent);
    CODEC_ENUM(object, "status", &warmup->status, status_names, STATUS_UNCLEAR);
    block_name_fields(object, &warmup->block);
}

static void blocks_fields(struct codec codec, struct block_changes *blocks)
{
    codec_text(codec, "limiting_thread", &blocks->limiting_thread);
    struct codec list = CODEC_LIST(codec, "blocks", blocks->items, blocks->count);
    for (size_t i = 0; i < blocks->count; i++) {
        struct block_change *block = &blocks->items[i];
        struct codec item = codec_item(list, i);
        codec_text(item, "path", &block->name.path);
        codec_text(item, "thread", &block->name.thread);
        codec_flag(item, "wait", &block->wait);
        codec_flag(item, "outside", &block->outside);
        CODEC_ENUM(item, "status", &block->status, status_names, STATUS_UNCLEAR);
        codec_text(item, "moved_from", &block->moved_from);
        codec_text(item, "source", &block->source);
        times_fields(item, &block->base_ms, &block->head_ms);
        codec_figure(item, "change_ms", &block->ms.change);
        codec_figure(item, "low_ms", &block->ms.low);
        codec_figure(item, "high_ms", &block->ms.high);
        codec_figure(item, "change_pct", &block->change_pct);
        codec_figure(item, "base_calls", &block->base_calls);
        codec_figure(item, "head_calls", &block->head_calls);
        codec_flag(item, "calls_changed", &block->calls_changed);
    }
}

static void counters_field(struct codec codec, struct counter_changes *counters)
{
    struct codec list = CODEC_LIST(codec, "counters", counters->items, counters->count);
    for (size_t i = 0; i < counters->count; i++) {
        struct counter_change *counter = &counters->items[i];
        struct codec item = codec_item(list, i);
        codec_text(item, "name", &counter->name);
        codec_figure(item, "base", &counter->base);
        codec_figure(item, "head", &counter->head);
        codec_figure(item, "base_total", &counter->base_total);
        codec_figure(item, "head_total", &counter->head_total);
        codec_figure(item, "change_pct", &counter->change_pct);
        codec_flag(item, "changed", &counter->changed);
    }
}

static void rules_field(struct codec codec, struct rule_results *rules)
{
    struct codec list = CODEC_LIST(codec, "rules", rules->items, rules->count);
    for (size_t i = 0; i < rules->count; i++) {
        struct rule_result *result = &rules->items[i];
        struct codec item = codec_item(list, i);
        int broken = result->broken;
        CODEC_WITH(item, "rule", &result->rule, rule_to_json, rule_from_json);
        CODEC_ENUM(item, "verdict", &broken, rule_verdict_names, false);
        codec_text(item, "message", &result->message);
        codec_text(item, "path", &result->block.path);
        codec_text(item, "thread", &result->block.thread);
        if (codec.arena)
            result->broken = broken;
    }
}

static void side_field(struct codec codec, const char *name, struct side_figures *side)
{
    struct codec object = codec_optional(codec, name, &(bool){ side->runs > 0 });
    codec_text(object, "commit", &side->commit);
    codec_count(object, "runs", &side->runs);
    codec_count(object, "frames", &side->frames);
    codec_text(object, "checksum", &side->checksum);
    codec_flag(object, "checksum_steady", &side->checksum_steady);
    CODEC_WITH(object, "build", &side->build, build_to_json, build_from_json);
    CODEC_WITH(object, "machine", &side->machine, machine_to_json, machine_from_json);
    frame_figures_fields(codec_object(object, "frame"), &side->frame);
    codec_figure(object, "over_budget_pct", &side->over_budget_pct);
}

static void largest_blocks_field(struct codec codec, struct largest_blocks *blocks)
{
    struct codec list = CODEC_LIST(codec, "largest_blocks", blocks->items, blocks->count);
    for (size_t i = 0; i < blocks->count; i++) {
        struct codec item = codec_item(list, i);
        block_name_fields(item, &blocks->items[i].name);
        codec_figure(item, "self_ms", &blocks->items[i].self_ms);
    }
}

static void work_fields(struct codec codec, struct comparison *comparison)
{
    struct work_change *work = &comparison->work;
    struct codec cap = codec_optional(codec, "cap", &(bool){ work->rate_hz > 0 });
    codec_count(cap, "rate_hz", &work->rate_hz);
    times_fields(cap, &work->base_ms, &work->head_ms);
    codec_text(cap, "thread", &work->slack_thread);

    bool measured = comparison->metrics[METRIC_WORK].measured;
    struct codec object = codec_optional(codec, "work", &measured);
    if (!object.json) /* a result of an earlier engine has only the cap */
        return;
    codec_text(object, "thread", &work->thread);
    times_fields(object, &work->base_ms, &work->head_ms);
    codec_text(object, "slack_thread", &work->slack_thread);
}

static void memory_field(struct codec codec, const char *name, struct comparison *comparison,
                         size_t figure)
{
    struct metric *change = &comparison->figures[figure];
    struct codec object = codec_optional(codec, name, &change->measured);
    codec_figure(object, "base_mib", &(double){ comparison->base.frame.values[figure] });
    codec_figure(object, "head_mib", &(double){ comparison->head.frame.values[figure] });
    interval_fields(object, &change->percent);
}

static void headline_field(struct codec codec, struct headline *headline)
{
    struct codec object = codec_optional(codec, "headline", &(bool){ headline->label });
    codec_text(object, "label", &headline->label);
    codec_text(object, "figure", &headline->figure);
    interval_fields(object, &headline->percent);
}

static void decision_fields(struct codec codec, struct decision *decision)
{
    CODEC_ENUM(codec, "verdict", &decision->verdict, verdict_names, VERDICT_INCONCLUSIVE);
    codec_text(codec, "reason", &decision->reason);
    codec_text(codec, "next_step", &decision->next_step);
    codec_flag(codec, "withheld", &decision->withheld);
    struct codec conditions = codec_object(codec, "conditions");
    for (enum condition i = 0; i < CONDITION_COUNT; i++)
        CODEC_ENUM(conditions, condition_names[i], &decision->conditions[i], known_names,
                   KNOWN_NOT);
    headline_field(codec, &decision->headline);
    struct codec culprit =
        codec_optional(codec, "culprit", &(bool){ decision->culprit.block.path });
    block_name_fields(culprit, &decision->culprit.block);
    codec_figure(culprit, "change_ms", &decision->culprit.added_ms);
    source_line_field(codec, "suspect", &decision->suspect);
}

/* What the whole and a section both have. */
static void change_fields(struct codec codec, struct comparison *comparison)
{
    decision_fields(codec, &comparison->decision);
    codec_figure(codec, "threshold_pct", &comparison->threshold_pct);
    codec_text(codec, "gate", &comparison->gate);
    codec_count(codec, "warmup_frames", &comparison->warmup_frames);
    codec_count(codec, "measured_frames", &comparison->measured_frames);
    codec_count(codec, "shared_frames", &comparison->shared_frames);
    codec_figure(codec, "detectable_pct", &comparison->frame.detectable_pct);

    struct codec frame = codec_optional(codec, "frame", &comparison->compared);
    times_fields(frame, &comparison->frame.base_ms, &comparison->frame.head_ms);
    interval_fields(frame, &comparison->frame.percent);
    codec_flag(frame, "undisturbed", &comparison->frame.undisturbed);
    metrics_fields(codec, comparison);
    work_fields(codec, comparison);
    stalls_fields(codec, &comparison->stalls);
    warmup_field(codec, &comparison->warmup);
    blocks_fields(codec, &comparison->blocks);
    counters_field(codec, &comparison->counters);
}

static void section_fields(struct codec codec, struct comparison *section)
{
    codec_text(codec, "name", &section->section);
    codec_count(codec, "first_frame", &section->first_frame);
    change_fields(codec, section);
    frame_figures_fields(codec_object(codec, "base_frame"), &section->base.frame);
    frame_figures_fields(codec_object(codec, "head_frame"), &section->head.frame);
}

static void sections_fields(struct codec codec, struct comparison *whole)
{
    codec_text(codec, "section", &whole->decision.section);
    struct codec list = CODEC_LIST(codec, "sections", whole->sections, whole->section_count);
    for (size_t i = 0; i < whole->section_count; i++)
        section_fields(codec_item(list, i), &whole->sections[i]);

    list = CODEC_LIST(codec, "loadings", whole->loadings.items, whole->loadings.count);
    for (size_t i = 0; i < whole->loadings.count; i++) {
        struct loading_change *loading = &whole->loadings.items[i];
        struct codec item = codec_item(list, i);
        codec_text(item, "name", &loading->name);
        times_fields(item, &loading->base_ms, &loading->head_ms);
        interval_fields(item, &loading->metric.percent);
        CODEC_ENUM(item, "status", &loading->metric.movement, figure_movement_names,
                   MOVEMENT_UNCLEAR);
    }
}

static void comparison_fields(struct codec codec, struct comparison *comparison)
{
    struct decision *decision = &comparison->decision;
    change_fields(codec, comparison);
    codec_count(codec, "engine", &comparison->engine);
    codec_text(codec, "benchmark", &comparison->benchmark);
    codec_text(codec, "variant", &comparison->variant);
    CODEC_ENUM(codec, "schedule", &comparison->schedule, schedule_names, SCHEDULE_UNPAIRED);
    codec_figure(codec, "budget_ms", &comparison->budget_ms);
    codec_count(codec, "remembered_pairs", &comparison->remembered_pairs);
    sections_fields(codec, comparison);
    if (!comparison->compared)
        largest_blocks_field(codec, &comparison->largest_blocks);
    memory_field(codec, "memory", comparison, FIGURE(peak_memory_mib));
    memory_field(codec, "gpu_memory", comparison, FIGURE(gpu_memory_mib));
    explanation_fields(codec, &comparison->explanation);
    rules_field(codec, &comparison->rules);

    acceptance_fields(codec_optional(codec, "accepted", &(bool){ decision->accepted.reason }),
                      &decision->accepted);
    codec_flag(codec, "report_only", &decision->report_only);
    side_field(codec, "base", &comparison->base);
    side_field(codec, "head", &comparison->head);
    caveats_field(codec, &comparison->caveats);
}

json_t *comparison_to_json(const struct comparison *comparison)
{
    struct codec writer = codec_writer();
    comparison_fields(writer, (struct comparison *)comparison);
    return writer.json;
}

struct comparison *comparison_from_json(struct arena *arena, const json_t *document)
{
    struct comparison *comparison = arena_new(arena, struct comparison);
    comparison_fields(codec_reader(arena, document), comparison);
    return comparison;
}

struct comparison *comparison_copy(struct arena *arena, const struct comparison *comparison)
{
    json_t *document = comparison_to_json(comparison);
    struct comparison *copy = comparison_from_json(arena, document);
    json_decref(document);
    return copy;
}
