#include "core/base/json.h"
#include "core/base/fields.h"
#include "core/base/random.h"
#include "tests/unit/harness/test.h"

#include <math.h>
#include <string.h>

static json_t *parse(const char *text, size_t max_values, struct error *err)
{
    return json_parse((struct bytes){ (const uint8_t *)text, strlen(text) }, max_values, err);
}

TEST(json_with_too_many_values_is_refused_before_parsing)
{
    CHECK(!parse("[{},{},{},{},{}", 5, err));
    CHECK_TEXT(err->message, "the JSON holds more than 5 values");

    json_t *commas_in_text = parse("\xef\xbb\xbf[\"\\\",,,,,,,,\"]", 5, err);
    CHECK(commas_in_text);
    json_decref(commas_in_text);
}

TEST(unknown_numbers_and_broken_text_still_make_json)
{
    json_t *array = json_pack("[ooo]", json_figure(NAN), json_figure(16.6), json_text("\xe9"));
    struct buffer out = { 0 };
    json_write(&out, array, false);
    json_decref(array);
    CHECK_TEXT(buffer_finish(&out, arena), "[null,16.6,\"é\"]");
}

static const char *complaint_about(struct arena *arena, const char *text, struct error *err)
{
    static const char *const kinds[] = { "history", "paired" };
    const char *name;
    size_t runs;
    int kind;
    const struct field fields[] = {
        { "name", .text = &name, .max = 4, .required = true },
        { "runs", .count = &runs, .max = 200 },
        { "kind", .choice = &kind, .choices = kinds, .max = 2 },
    };
    json_t *object = parse(text, 100, err);
    bool ok = fields_read(arena, object, fields, COUNT(fields), err);
    json_decref(object);
    return ok ? "none" : err->message;
}

TEST(a_figure_is_written_as_printf_would)
{
    struct random random = { 1 };
    for (int round = 0; round < 20000; round++) {
        double number = pow(10, 17 * random_unit(&random) - 6);
        number = round % 2 ? (float)number : rint(number) / 100;
        struct buffer out = { 0 };
        json_write_figure(&out, number);
        CHECK_TEXT(buffer_finish(&out, arena), arena_printf(arena, "%.10g", number));
    }
}

TEST(a_wrong_field_is_named_with_what_it_should_be)
{
    const char *cases[][2] = {
        { "{\"name\": \"city\", \"runs\": null}", "none" },
        { "[]", "expected a JSON object" },
        { "{}", "\"name\" is missing" },
        { "{\"name\": \"\"}", "\"name\" is empty" },
        { "{\"name\": 1}", "\"name\" must be text" },
        { "{\"name\": \"storm\"}", "\"name\" is longer than 4 bytes" },
        { "{\"name\": \"a\", \"runs\": 1.5}", "\"runs\" must be a whole number from 0 to 200" },
        { "{\"name\": \"a\", \"kind\": \"x\"}", "\"kind\" must be one of: history, paired" },
        { "{\"name\": \"a\", \"rusn\": 1}", "unknown field \"rusn\"" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_TEXT(complaint_about(arena, cases[i][0], err), cases[i][1]);
}
