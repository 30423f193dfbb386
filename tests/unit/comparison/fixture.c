#include "tests/unit/comparison/fixture.h"

#include "core/base/text.h"
#include "core/run/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct disturbance no_noise = { 0 };
const struct disturbance busy_machine = { .run_deviation = 0.002,
                                          .frame_deviation = 0.02,
                                          .preemption = 0.02 };

struct fixture *fixture_new(struct arena *arena, size_t count, struct disturbance noise)
{
    struct fixture *fixture = arena_new(arena, struct fixture);
    *fixture = (struct fixture){ .arena = arena, .random = { 1 }, .count = count };
    for (size_t i = 0; i < count; i++) {
        fixture->base[i] = sheet_simulate(arena, &fixture->random, FIXTURE_FRAMES, 1, noise);
        fixture->head[i] = sheet_simulate(arena, &fixture->random, FIXTURE_FRAMES, 1, noise);
    }
    return fixture;
}

void fixture_slow(struct fixture *fixture, size_t first, size_t end, double factor)
{
    for (size_t i = 0; i < fixture->count; i++)
        for (size_t frame = first; frame < end; frame++)
            sheet_slow(fixture->head[i], frame, RASTER, factor);
}

struct comparison_input *fixture_input(struct fixture *fixture, enum schedule schedule)
{
    for (size_t i = 0; i < fixture->count; i++) {
        fixture->base_runs[i] = sheet_to_run(fixture->arena, fixture->base[i]);
        fixture->head_runs[i] = sheet_to_run(fixture->arena, fixture->head[i]);
    }
    fixture->input = (struct comparison_input){
        .base = { .runs = fixture->base_runs, .run_count = fixture->count },
        .head = { .runs = fixture->head_runs, .run_count = fixture->count },
        .schedule = schedule,
        .policy = policy_default(),
    };
    return &fixture->input;
}

void fixture_history(struct fixture *fixture, size_t jobs, double deviation)
{
    struct frame_figures *history = arena_array(fixture->arena, struct frame_figures, jobs);
    for (size_t job = 0; job < jobs; job++) {
        history[job].mean_ms = 2 * exp(deviation * random_normal(&fixture->random));
        history[job].median_ms = history[job].mean_ms;
    }
    fixture->input.history = history;
    fixture->input.history_count = jobs;
}

void fixture_counter(struct arena *arena, struct run *run, const char *name, double value)
{
    struct builder *builder = builder_new();
    struct error err;
    size_t counter;
    CHECK(builder_counter(builder, name, &counter, &err));
    for (uint32_t frame = 0; frame < run->frame_count; frame++)
        CHECK(builder_frame(builder, 1, -1, &err) &&
              builder_reading(builder, counter, (struct reading){ frame, value }, &err));

    struct run counted = { 0 };
    CHECK(builder_finish(builder, arena, &counted, &err));
    builder_free(builder);
    run->counters = counted.counters;
    run->counter_count = counted.counter_count;
}

json_t *judged(const struct comparison_input *input)
{
    static json_t *result;
    struct arena arena = { 0 };
    struct comparison comparison;
    struct error err;
    json_decref(result);
    result =
        comparison_make(&arena, input, &comparison, &err) ? comparison_to_json(&comparison) : NULL;
    arena_free(&arena);
    if (!result)
        test_fail(__FILE__, __LINE__, "could not compare: %s", err.message);
    return result;
}

struct decision decision_of(struct arena *arena, const json_t *result)
{
    return comparison_from_json(arena, result)->decision;
}

const json_t *value_at(const json_t *result, const char *path)
{
    while (*path) {
        size_t size = strcspn(path, ".");
        result = json_is_array(result) ? json_array_get(result, strtoul(path, NULL, 10))
                                       : json_object_getn(result, path, size);
        path += size + (path[size] == '.');
    }
    return result;
}

const char *text_at(const json_t *result, const char *path)
{
    return json_string_value(value_at(result, path));
}

double figure_at(const json_t *result, const char *path)
{
    const json_t *value = value_at(result, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *caveat(const json_t *result, const char *code)
{
    const json_t *caveats = json_object_get(result, "caveats");
    for (size_t i = 0; i < json_array_size(caveats); i++)
        if (text_equal(json_get_text(json_array_get(caveats, i), "code"), code))
            return json_get_text(json_array_get(caveats, i), "message");
    return NULL;
}

bool read_policy(struct arena *arena, struct bytes text, struct policy *policy, struct error *err)
{
    json_t *object = json_parse(text, 1000, err);
    bool ok = object && policy_from_json(arena, object, policy, err);
    json_decref(object);
    return ok;
}

struct bytes quoted(struct arena *arena, const char *text)
{
    char *json = arena_text(arena, text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return (struct bytes){ (const uint8_t *)json, strlen(json) };
}

struct policy policy_of(struct arena *arena, const char *text)
{
    struct policy policy;
    struct error err;
    if (!read_policy(arena, quoted(arena, text), &policy, &err))
        test_fail(__FILE__, __LINE__, "%s", err.message);
    return policy;
}
