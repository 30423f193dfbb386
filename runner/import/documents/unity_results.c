#include "runner/import/documents/unity_results.h"

#include "core/base/text.h"
#include "runner/import/readers.h"

#include <math.h>
#include <string.h>

#define MAX_TESTS 10000

/* Outside a CDATA section, XML escapes these. */
static const char *read_name(struct unity_results *results, struct json_stream *json)
{
    static const char *const escapes[][2] = { { "&lt;", "<" }, { "&gt;", ">" }, { "&amp;", "&" } };
    const char *text = json_stream_text(&results->arena, json);
    if (!text || !results->in_xml)
        return text;
    struct buffer name = { 0 };
    while (*text) {
        size_t i = 0;
        while (i < COUNT(escapes) && !text_starts_with(text, escapes[i][0]))
            i++;
        buffer_append(&name, i < COUNT(escapes) ? escapes[i][1] : text, 1);
        text += i < COUNT(escapes) ? strlen(escapes[i][0]) : 1;
    }
    return buffer_finish(&name, &results->arena);
}

/* A phone's processor is only "ARM64" and its features, so its model says more. */
static void read_machine(struct unity_results *results, struct json_stream *json)
{
    struct arena *arena = &results->arena;
    struct machine machine = { 0 };
    const char *model = NULL;
    while (json_stream_member(json)) {
        if (json_stream_at(json, "ProcessorType")) {
            machine.cpu = read_name(results, json);
        } else if (json_stream_at(json, "DeviceModel")) {
            model = read_name(results, json);
        } else if (json_stream_at(json, "GraphicsDeviceName")) {
            machine.gpu = read_name(results, json);
        } else if (json_stream_at(json, "OperatingSystem")) {
            machine.os = read_name(results, json);
        } else if (json_stream_at(json, "ProcessorCount")) {
            double count = json_stream_number(json);
            machine.cores = count >= 1 && count <= UINT16_MAX ? (size_t)count : 0;
        } else {
            json_stream_skip(json);
        }
    }
    if (model && machine.cpu && text_starts_with(text_lowercase(arena, machine.cpu), "arm"))
        machine.cpu = model;
    results->machine = machine;
}

/* The first releases keep the name and the unit in a member "Definition". */
static bool read_group(struct unity_results *results, struct json_stream *json,
                       struct unity_group *group, struct error *err)
{
    static const double units_ms[] = { 1e-6, 1e-3, 1, 1e3 }; /* later units are of memory */
    double unit = NAN, sum = NAN, average = NAN;
    for (int depth = 1; depth > 0;) {
        if (!json_stream_member(json))
            depth--;
        else if (json_stream_at(json, "Definition") && json->token == TOKEN_OBJECT && depth == 1)
            depth++;
        else if (json_stream_at(json, "Name"))
            group->name = read_name(results, json);
        else if (json_stream_at(json, "Unit") || json_stream_at(json, "SampleUnit"))
            unit = json_stream_number(json);
        else if (json_stream_at(json, "Sum"))
            sum = json_stream_number(json);
        else if (json_stream_at(json, "Average"))
            average = json_stream_number(json);
        else if (!json_stream_at(json, "Samples"))
            json_stream_skip(json);
        else if (!times_read(&results->arena, json, &group->samples, err))
            return false;
    }
    group->measured = average > 0 ? round(sum / average) : NAN;
    group->is_time = unit >= 0 && unit <= UINT8_MAX && (size_t)unit < COUNT(units_ms);
    for (size_t i = 0; group->is_time && i < group->samples.count; i++)
        group->samples.ms[i] *= units_ms[(size_t)unit];
    return true;
}

/* The XML repeats a test's output in each suite around it. */
static bool is_repeat(struct unity_results *results, const struct unity_test *test)
{
    struct buffer key = { 0 };
    buffer_puts(&key, test->name);
    for (const struct unity_group *group = test->groups;
         group && group < test->groups + test->group_count; group++)
        buffer_append(&key, group->samples.ms, group->samples.count * sizeof *group->samples.ms);
    size_t count = results->seen.count;
    bool is_known = table_intern(&results->arena, &results->seen, key.data, key.size) < count;
    buffer_free(&key);
    return is_known;
}

static bool read_test(struct unity_results *results, struct json_stream *json, struct error *err)
{
    struct unity_test test = { 0 };
    while (json_stream_member(json)) {
        if (json_stream_at(json, "Name") || json_stream_at(json, "TestName")) {
            test.name = read_name(results, json);
        } else if (json_stream_at(json, "SampleGroups") && json->token == TOKEN_ARRAY) {
            while (json_stream_item(json)) {
                struct unity_group group = { 0 };
                if (json_stream_enter(json, TOKEN_OBJECT) &&
                    !read_group(results, json, &group, err))
                    return false;
                if (group.name && group.samples.count > 0)
                    *arena_push(&results->arena, test.groups, test.group_count) = group;
            }
        } else {
            json_stream_skip(json);
        }
    }
    if (!test.name || (results->in_xml && is_repeat(results, &test)))
        return true;
    if (results->count == MAX_TESTS)
        return fail(err, ERR_LIMIT, "more than the limit of %d tests", MAX_TESTS);
    *arena_push(&results->arena, results->tests, results->count) = test;
    return true;
}

static bool read_run(struct unity_results *results, struct json_stream *json, struct error *err)
{
    while (json_stream_member(json)) {
        if ((json_stream_at(json, "Hardware") || json_stream_at(json, "PlayerSystemInfo")) &&
            json->token == TOKEN_OBJECT) {
            read_machine(results, json);
        } else if (json_stream_at(json, "Results") && json->token == TOKEN_ARRAY) {
            while (json_stream_item(json))
                if (json_stream_enter(json, TOKEN_OBJECT) && !read_test(results, json, err))
                    return false;
        } else {
            json_stream_skip(json);
        }
    }
    return true;
}

bool unity_results_read(struct unity_results *results, struct json_stream *json, struct error *err)
{
    bool ok = true;
    if (json->token == TOKEN_OBJECT)
        ok = read_run(results, json, err);
    else
        while (ok && json_stream_item(json))
            ok = !json_stream_enter(json, TOKEN_OBJECT) || read_run(results, json, err);
    return ok && json_stream_finish(json, false, err);
}

bool unity_results_find(struct unity_results *results, struct json_stream *json, struct error *err)
{
    results->in_xml = true;
    while (json_stream_find(json, UNITY_PREFIX)) {
        if (json->token != TOKEN_OBJECT)
            continue;
        bool is_test = text_starts_with(buffer_text(&json->key), "result");
        if (!(is_test ? read_test : read_run)(results, json, err) ||
            !json_stream_finish(json, false, err))
            return false;
    }
    return json_stream_finish(json, false, err);
}
