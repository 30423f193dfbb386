#include "core/builds/parts.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>

void builds_set_terms(struct comparison_input *input, size_t pair_count)
{
    input->two_sided = true;
    input->policy.job_benchmarks = pair_count;
    input->policy.rule_count = 0;
    input->policy.accepted = (struct acceptance){ 0 };
}

const char *names_in_words(struct arena *arena, const json_t *names)
{
    struct buffer words = { 0 };
    size_t count = json_array_size(names);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_puts(&words, i + 1 < count ? ", " : " and ");
        buffer_puts(&words, json_string_value(json_array_get(names, i)));
    }
    return buffer_finish(&words, arena);
}

static struct heat *group_by_benchmark(struct arena *arena, const struct builds *builds,
                                       size_t *count)
{
    struct heat *heats = arena_array(arena, struct heat, builds->pair_count);
    *count = 0;
    for (size_t i = 0; i < builds->pair_count; i++) {
        const char *benchmark = json_get_text(builds->pairs[i].result, "benchmark");
        struct heat *heat = heats;
        while (heat < heats + *count && !text_equal(heat->benchmark, benchmark))
            heat++;
        *count += heat->count == 0;
        heat->benchmark = benchmark;
        *arena_push(arena, heat->pairs, heat->count) = &builds->pairs[i];
    }
    return heats;
}

static json_t *side_member(const struct variant_pair *pair, const char *side, const char *name)
{
    return json_object_get(json_object_get(pair->result, side), name);
}

static double build_seconds(const struct builds *builds, const char *variant)
{
    for (size_t i = 0; i < builds->time_count; i++)
        if (text_equal(builds->times[i].variant, variant))
            return builds->times[i].seconds;
    return NAN;
}

static double code_bytes(const struct variant_pair *pair, const char *side)
{
    return json_get_figure(side_member(pair, side, "build"), "code_bytes");
}

static json_t *variant_to_json(const struct builds *builds, const char *name,
                               const struct variant_pair *pair, const char *side)
{
    double code_change_pct = 100 * (code_bytes(pair, side) / code_bytes(pair, "base") - 1);
    json_t *variant = json_pack("{s:o, s:n, s:n}", "name", json_text(name), "status", "note");
    json_object_set_new(variant, "build_s", json_figure(build_seconds(builds, name)));
    json_object_set_new(variant, "code_change_pct", json_figure(code_change_pct));
    json_object_set(variant, "build", side_member(pair, side, "build"));
    return variant;
}

static json_t *variants_to_json(const struct builds *builds)
{
    json_t *variants =
        json_pack("[o]", variant_to_json(builds, builds->reference, builds->pairs, "base"));
    for (size_t i = 0; i < builds->pair_count; i++) {
        const struct variant_pair *pair = &builds->pairs[i];
        const char *name = pair_variant(pair);
        if (!json_named(variants, name))
            json_array_append_new(variants, variant_to_json(builds, name, pair, "head"));
    }
    return variants;
}

json_t *builds_table(const struct builds *builds)
{
    struct arena arena = { 0 };
    size_t heat_count;
    const struct heat *heats = group_by_benchmark(&arena, builds, &heat_count);
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < heat_count; i++)
        json_array_append_new(benchmarks, heat_to_json(&arena, &heats[i], builds->reference));

    json_t *table = json_pack("{s:n, s:n, s:n, s:i}", "summary", "fastest", "incorrect", "engine",
                              VERDICT_ENGINE);
    json_object_set_new(table, "reference", json_text(builds->reference));
    json_object_set_new(table, "commit", json_text(builds->commit));
    json_object_set(table, "machine", side_member(builds->pairs, "base", "machine"));
    json_object_set_new(table, "variants", variants_to_json(builds));
    json_object_set_new(table, "benchmarks", benchmarks);
    standings_add(&arena, table);
    json_object_set_new(table, "caveats", caveats_gather(&arena, builds, table));
    arena_free(&arena);
    return table;
}

bool builds_has_incorrect(const json_t *table)
{
    return json_array_size(json_object_get(table, "incorrect")) > 0;
}
