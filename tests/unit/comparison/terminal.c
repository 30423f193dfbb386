#include "core/report/terminal.h"
#include "runner/os/files.h"
#include "tests/unit/comparison/fixture.h"
#include "tests/unit/harness/fuzz.h"

#include <string.h>

static const char *printed(struct arena *arena, const json_t *result, const char *reproduce)
{
    struct buffer out = { 0 };
    report_terminal(&(struct page){ arena, &out, PAGE_PLAIN }, comparison_from_json(arena, result),
                    reproduce, NULL);
    return buffer_finish(&out, arena);
}

static json_t *failure(struct arena *arena)
{
    struct fixture *fixture = fixture_new(arena, 10, busy_machine);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, 1.036);
    struct comparison_input *input = fixture_input(fixture, SCHEDULE_LOCKSTEP);
    for (size_t run = 0; run < fixture->count; run++) {
        fixture_counter(arena, &fixture->base_runs[run], "draw_calls", 410);
        fixture_counter(arena, &fixture->head_runs[run], "draw_calls", 1230);
    }
    input->benchmark = "city";
    input->variant = "o2";
    input->policy.warmup = 20;
    return judged(input);
}

TEST(a_failure_reads_from_the_verdict_down_to_the_block)
{
    FILE *file = file_open("tests/unit/comparison/failure.txt", err);
    struct bytes expected;
    CHECK(file && file_contents(arena, file, RUN_MAX_BYTES, &expected, err));
    fclose(file);
    CHECK_TEXT(printed(arena, failure(arena), "framegate ab ..."), (const char *)expected.data);
}

TEST(each_broken_rule_is_said_once)
{
    json_t *result = failure(arena);
    json_object_set_new(result, "reason", json_string("Too many draws."));
    json_object_set_new(
        result, "rules",
        json_pack("[{s:s}, {s:s}]", "message", "Too many draws.", "message", "Too much memory."));
    const char *text = printed(arena, result, NULL);
    CHECK_CONTAINS(text, "Too many draws.");
    CHECK_CONTAINS(text, "Too much memory.");
    CHECK(!strstr(strstr(text, "Too many draws.") + 1, "Too many draws."));
}

static bool prints_safely(struct arena *arena, struct bytes text, struct error *err)
{
    json_t *result = json_parse(text, 10000, err);
    if (!result)
        return false;
    const char *report = printed(arena, result, NULL);
    json_decref(result);
    CHECK(!strpbrk(report, "\x1b\r\b"));
    return true;
}

TEST(no_result_can_steer_the_terminal)
{
    json_t *result = failure(arena);
    json_t *block = json_array_get(json_object_get(result, "blocks"), 0);
    json_object_set_new(block, "path", json_string("a\x1b[2J\rb"));
    json_object_set_new(result, "reason", json_string("\x1b[31m\b"));
    CHECK_CONTAINS(printed(arena, result, NULL), "a\\x1b[2J\\x0db");

    struct buffer text = { 0 };
    json_write(&text, result, false);
    CHECK(fuzz(prints_safely, buffer_bytes(&text), 1000) > 0);
    buffer_free(&text);
}
