#include "runner/config/gate.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/identity.h"

#include <string.h>

#define MAX_QUOTED_LENGTH 200
#define MAX_SENTENCES 20
#define AFTER_MERGE "The gate follows once this is merged."

struct config config_under_gate(struct arena *arena, const struct config *gate,
                                const struct config *side)
{
    struct config config = *gate;
    config.fetch = side->fetch;
    config.variants = arena_array(arena, struct config_variant, gate->variant_count);
    for (size_t i = 0; i < gate->variant_count; i++) {
        const struct config_variant *own = config_find_variant(side, gate->variants[i].name, NULL);
        if (!own && gate->variants[i].renamed_from)
            own = config_find_variant(side, gate->variants[i].renamed_from, NULL);
        config.variants[i] = own ? *own : gate->variants[i];
    }
    return config;
}

static bool has_rename(const struct policy *policy, struct rename rename)
{
    for (size_t i = 0; i < policy->rename_count; i++)
        if (text_equal(policy->renames[i].from, rename.from) &&
            text_equal(policy->renames[i].to, rename.to))
            return true;
    return false;
}

struct config config_with_renames_of(struct arena *arena, const struct config *gate,
                                     const struct config *head)
{
    struct config config = *gate;
    config.benchmarks =
        arena_copy(arena, gate->benchmarks, gate->benchmark_count * sizeof *gate->benchmarks);
    for (size_t i = 0; i < config.benchmark_count; i++) {
        const struct config_benchmark *own =
            config_find_benchmark(head, config.benchmarks[i].name, NULL);
        const struct policy *of_gate = &gate->benchmarks[i].policy;
        struct policy *policy = &config.benchmarks[i].policy;
        policy->renames = arena_array(arena, struct rename, POLICY_MAX_ENTRIES);
        for (size_t j = 0; j < of_gate->rename_count; j++)
            policy->renames[j] = of_gate->renames[j];
        for (size_t j = 0;
             own && j < own->policy.rename_count && policy->rename_count < POLICY_MAX_ENTRIES; j++)
            if (!has_rename(of_gate, own->policy.renames[j]))
                policy->renames[policy->rename_count++] = own->policy.renames[j];
    }
    return config;
}

/* Settings are compared as JSON objects under the file's own keys, with defaults filled in. */

static json_t *job_settings(const struct config *config)
{
    json_t *settings = json_object();
    json_object_set_new(settings, "strict", json_boolean(config->strict));
    json_object_set_new(settings, "accept_trailers", json_boolean(config->accept_trailers));
    json_object_set_new(settings, "adjusted", json_boolean(config->adjusted));
    json_object_set_new(settings, "max_time", json_figure(config->max_time_s));
    json_object_set_new(settings, "baseline", json_text(config_baseline_names[config->baseline]));
    json_object_set_new(settings, "schedule", json_text(ab_schedule_names[config->schedule]));
    json_object_set_new(settings, "main_branch", json_text(config->main_branch));
    json_object_set_new(settings, "machine", json_text(config->machine));
    json_object_set_new(settings, "overlay", words_to_json(config->overlay));
    return settings;
}

static json_t *variant_settings(const struct config_variant *variant)
{
    json_t *settings = json_object();
    json_object_set_new(settings, "build", json_text(variant->build));
    json_object_set_new(settings, "with", words_to_json(variant->with_names));
    json_object_set_new(settings, "binary", words_to_json(variant->binaries));
    json_object_set_new(settings, "profile",
                        json_text(variant->wants_stored_profile ? CONFIG_PROFILE_IN_COLLECTOR
                                  : variant->with               ? variant->given_profile
                                                                : variant->stated.profile));
    json_object_set_new(settings, "instrument", json_text(variant->instrument));
    json_object_set_new(settings, "retrains", json_boolean(variant->retrains));
    json_object_set_new(settings, "trained_on", words_to_json(variant->stated.profile_benchmarks));
    json_object_set_new(settings, "compiler", json_text(variant->stated.compiler));
    json_object_set_new(settings, "flags", json_text(variant->stated.flags));
    json_object_set_new(settings, "compile_commands", json_text(variant->stated.compile_commands));
    json_object_set_new(settings, "profile_commit", json_text(variant->stated.profile_commit));
    return settings;
}

static void rename_member(json_t *object, const char *from, const char *to)
{
    json_t *value = json_object_get(object, from);
    if (value)
        json_object_set(object, to, value);
    json_object_del(object, from);
}

static json_t *benchmark_settings(const struct config_benchmark *benchmark)
{
    json_t *settings = policy_to_json(&benchmark->policy);
    rename_member(settings, "threshold_pct", "threshold");
    rename_member(settings, "budget_ms", "budget");
    rename_member(settings, "stall_floor_ms", "stall_floor");
    for (size_t i = 0; i < benchmark->policy.rule_count; i++) {
        json_t *rule = json_array_get(json_object_get(settings, "rules"), i);
        rename_member(rule, "threshold_pct", "threshold");
        rename_member(rule, "max_fall_pct", "max_fall");
    }

    json_t *codes = json_array();
    for (size_t i = 0; i < benchmark->accepted_code_count; i++)
        json_array_append_new(codes, json_integer(benchmark->accepted_codes[i]));
    json_object_set_new(settings, "accept_exit", codes);
    json_object_set_new(settings, "report_only", json_boolean(benchmark->policy.report_only));
    json_object_set_new(settings, "command", json_text(benchmark->command));
    json_object_set_new(settings, "version", json_text(benchmark->version));
    json_object_set_new(settings, "capture", json_text(benchmark->capture));
    json_object_set_new(settings, "hook", json_text(hook_names[benchmark->hook]));
    json_object_set_new(settings, "frames", json_count(benchmark->frames));
    json_object_set_new(settings, "loading_time", json_figure(benchmark->loading.seconds));
    json_object_set_new(settings, "loading_under", json_figure(benchmark->loading.under_ms));
    json_object_set_new(settings, "stream", json_text(benchmark->import.stream));
    json_object_set_new(settings, "frame_column", json_text(benchmark->import.frame_column));
    json_object_set_new(settings, "frame_marker", json_text(benchmark->import.frame_marker));
    json_object_set_new(settings, "section_marker", json_text(benchmark->import.section_marker));
    json_object_set_new(settings, "loading_marker", json_text(benchmark->import.loading_marker));
    json_object_set_new(settings, "inputs", words_to_json(benchmark->inputs));
    json_object_set_new(settings, "variants", words_to_json(benchmark->variants));
    json_object_set_new(settings, "paths", words_to_json(benchmark->paths));
    json_object_set_new(settings, "setup", json_text(benchmark->setup));
    json_object_set_new(settings, "teardown", json_text(benchmark->teardown));
    json_object_set_new(settings, "length", json_figure(benchmark->length_s));
    json_object_set_new(settings, "runs", json_count(benchmark->runs));
    json_object_set_new(settings, "timeout", json_figure(benchmark->timeout_s));
    if (benchmark->pin.revision)
        json_object_set_new(settings, "pin",
                            json_pack("{s:o, s:o}", "revision", json_text(benchmark->pin.revision),
                                      "threshold", json_figure(benchmark->pin.threshold_pct)));
    return settings;
}

/* The value as one could write it in the file. */
static const char *spelt(struct arena *arena, const json_t *value)
{
    if (!value || json_is_null(value))
        return "nothing";
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    if (json_is_number(value))
        return arena_printf(arena, "%.10g", json_number_value(value));
    if (json_is_string(value))
        return arena_printf(arena, "\"%s\"",
                            text_tail(arena, json_string_value(value), MAX_QUOTED_LENGTH));

    const char *members = "";
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)value, key, member) members =
        arena_printf(arena, "%s%s%s: %s", members, *members ? ", " : "", key, spelt(arena, member));
    return arena_printf(arena, "{ %s }", members);
}

/* `verb` each element of `array` that `other` lacks. Either may be NULL. */
static void add_lacking(struct arena *arena, struct words *phrases, const char *key,
                        const char *verb, const json_t *array, const json_t *other)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *element = json_array_get(array, i);
        bool shared = json_equal(element, json_array_get(other, i));
        for (size_t j = 0; !shared && j < json_array_size(other); j++)
            shared = json_equal(element, json_array_get(other, j));
        if (!shared)
            words_add(arena, phrases,
                      arena_printf(arena, "\"%s\" %s %s", key, verb, spelt(arena, element)));
    }
}

static void add_difference(struct arena *arena, struct words *phrases, const char *key,
                           const json_t *base, const json_t *head)
{
    if (json_is_array(base) || json_is_array(head)) {
        add_lacking(arena, phrases, key, "loses", base, head);
        add_lacking(arena, phrases, key, "gains", head, base);
    } else if (!json_equal(base, head)) {
        words_add(arena, phrases,
                  arena_printf(arena, "\"%s\" goes from %s to %s", key, spelt(arena, base),
                               spelt(arena, head)));
    }
}

/* A phrase for each. Releases both objects. */
static struct words differences(struct arena *arena, json_t *base, json_t *head)
{
    struct words phrases = { 0 };
    const char *key;
    json_t *value;
    json_object_foreach(base, key, value)
        add_difference(arena, &phrases, key, value, json_object_get(head, key));
    json_object_foreach(head, key, value) if (!json_object_get(base, key))
        add_difference(arena, &phrases, key, NULL, value);
    json_decref(base);
    json_decref(head);
    return phrases;
}

/* A change at the top of the file reaches every benchmark, and is told once. */
struct shared_change {
    const char *phrase, *first;
    size_t benchmarks;
};

static void describe_benchmarks(struct arena *arena, const struct config *base,
                                const struct config *head, struct words *sentences)
{
    struct table seen = { 0 };
    struct shared_change *changes = NULL;
    size_t count = 0;
    for (size_t i = 0; i < base->benchmark_count; i++) {
        const struct config_benchmark *old = &base->benchmarks[i];
        const struct config_benchmark *new = config_find_benchmark(head, old->name, NULL);
        if (!new)
            continue;
        struct words phrases = differences(arena, benchmark_settings(old), benchmark_settings(new));
        for (size_t j = 0; j < phrases.count; j++) {
            const char *phrase = phrases.items[j];
            size_t number = table_intern(arena, &seen, phrase, strlen(phrase));
            if (number >= count)
                *arena_push(arena, changes, count) = (struct shared_change){ phrase, old->name, 0 };
            changes[number].benchmarks++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        size_t others = changes[i].benchmarks - 1;
        const char *rest =
            others ? arena_printf(arena, " and %zu other%s", others, text_plural(others)) : "";
        words_add(arena, sentences,
                  arena_printf(arena, "For benchmark \"%s\"%s, %s. " AFTER_MERGE, changes[i].first,
                               rest, changes[i].phrase));
    }
}

static void describe_variants(struct arena *arena, const struct config *base,
                              const struct config *head, struct words *sentences)
{
    for (size_t i = 0; i < base->variant_count; i++) {
        const struct config_variant *old = &base->variants[i];
        const struct config_variant *new = config_find_variant(head, old->name, NULL);
        if (!new)
            continue;
        struct words phrases = differences(arena, variant_settings(old), variant_settings(new));
        for (size_t j = 0; j < phrases.count; j++)
            words_add(arena, sentences,
                      arena_printf(arena, "For variant \"%s\", %s. Each side is built its own way.",
                                   old->name, phrases.items[j]));
    }
}

static void describe_lacking(struct arena *arena, const struct config *config,
                             const struct config *other, const char *fate, struct words *sentences)
{
    for (size_t i = 0; i < config->benchmark_count; i++)
        if (!config_find_benchmark(other, config->benchmarks[i].name, NULL))
            words_add(arena, sentences,
                      arena_printf(arena, "Benchmark \"%s\" is %s. " AFTER_MERGE,
                                   config->benchmarks[i].name, fate));
    for (size_t i = 0; i < config->variant_count; i++)
        if (!config_find_variant(other, config->variants[i].name, NULL))
            words_add(arena, sentences,
                      arena_printf(arena, "Variant \"%s\" is %s. " AFTER_MERGE,
                                   config->variants[i].name, fate));
}

struct words config_changes(struct arena *arena, const struct config *base,
                            const struct config *head)
{
    struct words sentences = { 0 };
    describe_lacking(arena, base, head, "removed", &sentences);
    describe_lacking(arena, head, base, "added", &sentences);

    struct words phrases = differences(arena, job_settings(base), job_settings(head));
    for (size_t i = 0; i < phrases.count; i++)
        words_add(arena, &sentences, arena_printf(arena, "%s. " AFTER_MERGE, phrases.items[i]));
    if (!text_equal(base->fetch, head->fetch))
        words_add(arena, &sentences,
                  "\"fetch\" is changed. Without git, the new command got the base.");

    describe_benchmarks(arena, base, head, &sentences);
    describe_variants(arena, base, head, &sentences);
    if (sentences.count > MAX_SENTENCES + 1) {
        sentences.items[MAX_SENTENCES] = arena_printf(arena, CONFIG_FILE " has %zu more changes.",
                                                      sentences.count - MAX_SENTENCES);
        sentences.count = MAX_SENTENCES + 1;
    }
    return sentences;
}
