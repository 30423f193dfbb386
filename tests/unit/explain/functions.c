#include "core/base/json.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/explain/explanation.h"
#include "tests/unit/harness/test.h"

#include <math.h>

#define PAIRS 6
#define FUNCTIONS 40
#define LINES 3
#define SAMPLE_MS 0.001

/* Function N has lines 100 N + 1 to 3, and costs about 1 / (N + 1) ms. Each is called from line 7
 * of main.c. */
struct change {
    size_t function;
    double added_ms;
    bool inserts; /* a line after the function's first, and not just more time in its second */
    bool moves;   /* every function, to another file */
};

static void add_stack(struct arena *arena, struct profile *profile, size_t function, size_t line,
                      double samples)
{
    size_t *places = arena_array(arena, size_t, 2);
    places[1] = profile->place_count;
    *arena_push(arena, profile->places, profile->place_count) =
        (struct code_place){ arena_printf(arena, "f%zu", function), "src/a.c", line, true,
                             .first_line = 100 * function + 1 };
    size_t count = (size_t)fmax(round(samples), 1);
    *arena_push(arena, profile->stacks, profile->stack_count) =
        (struct profile_stack){ "main", "update", places, 2, (double)count * SAMPLE_MS, count };
}

/* Counts scatter as counts do, and every function's speed also differs from run to run. */
static struct run sampled_run(struct arena *arena, struct random *random, struct change change)
{
    struct profile *profile = arena_new(arena, struct profile);
    *arena_push(arena, profile->places, profile->place_count) =
        (struct code_place){ "main", "main.c", 7, .is_own = true };
    for (size_t function = 0; function < FUNCTIONS; function++) {
        bool is_changed = function == change.function && change.added_ms > 0;
        double speed = 1 + 0.03 * random_normal(random);
        for (size_t line = 1; line <= LINES; line++) {
            double samples = speed / (double)(function + 1) / LINES / SAMPLE_MS;
            add_stack(arena, profile, function,
                      100 * function + line + (is_changed && change.inserts && line > 1),
                      samples + sqrt(samples) * random_normal(random));
        }
        if (is_changed)
            add_stack(arena, profile, function, 100 * function + 2, change.added_ms / SAMPLE_MS);
    }
    for (size_t i = 1; change.moves && i < profile->place_count; i++)
        profile->places[i].file = "src/b.c";
    return (struct run){ .profile = profile };
}

static struct explanation explain(struct arena *arena, uint64_t seed, struct change change,
                                  const struct file_edits *files, size_t file_count)
{
    struct random random = { seed };
    struct run *runs = arena_array(arena, struct run, (size_t)2 * PAIRS);
    for (size_t pair = 0; pair < PAIRS; pair++) {
        runs[pair] = sampled_run(arena, &random, (struct change){ 0 });
        runs[PAIRS + pair] = sampled_run(arena, &random, change);
    }
    return explanation_make(
        arena, &(struct explain_input){ runs, runs + PAIRS, PAIRS, files, file_count, 0, false });
}

TEST(unchanged_functions_are_seldom_called_slower)
{
    size_t blamed = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        struct explanation explanation = explain(arena, seed, (struct change){ 0 }, NULL, 0);
        blamed += explanation_suspect(&explanation) != NULL;
    }
    CHECK(blamed <= 5);
}

TEST(an_inserted_line_is_found_with_or_without_a_diff)
{
    for (size_t function = 1; function < 12; function++) {
        struct hunk hunk = { 100 * function + 1, 0, 100 * function + 2, 1 };
        for (size_t diffs = 0; diffs < 2; diffs++) {
            struct explanation found =
                explain(arena, function, (struct change){ function, 0.15, true, false },
                        &(struct file_edits){ "src/a.c", &hunk, 1, &hunk.head_start, 1 }, diffs);
            const struct function_change *suspect = explanation_suspect(&found);
            CHECK(suspect && suspect == found.functions && suspect->line_count > 0);
            CHECK_TEXT(suspect->name, arena_printf(arena, "f%zu", function));
            CHECK(suspect->low_ms < 0.15 && suspect->high_ms > 0.15);
            CHECK_EQUAL(suspect->edited, diffs ? KNOWN_TRUE : KNOWN_NOT);
            CHECK_NEAR((double)suspect->lines->line, (double)hunk.head_start, diffs ? 0 : 2);
        }
    }
}

TEST(functions_that_move_to_another_file_are_still_matched)
{
    const struct file_edits new_file = { "src/b.c", &(struct hunk){ 0, 0, 1, 9000 }, 1, NULL, 0 };
    struct explanation found =
        explain(arena, 1, (struct change){ 5, 0.2, false, true }, &new_file, 1);
    CHECK_TEXT(found.functions[0].name, "f5");
    CHECK_EQUAL(found.functions[0].lines->line, 502);
    CHECK_EQUAL(found.functions[1].status, FUNCTION_UNCLEAR);
}

TEST(a_function_that_was_not_edited_points_to_the_edited_call)
{
    const struct file_edits files[] = {
        { .file = "src/a.c" }, { "main.c", &(struct hunk){ 7, 1, 7, 1 }, 1, &(size_t){ 7 }, 1 }
    };
    struct explanation found = explain(arena, 1, (struct change){ 5, 0.2, false, false }, files, 2);
    CHECK_EQUAL(found.functions->edited, KNOWN_FALSE);
    CHECK_EQUAL(found.functions->lines->line, 502);
    struct source_line line = function_suspect_line(found.functions);
    CHECK_TEXT(arena_printf(arena, "%s:%zu %s", line.file, line.line, line.function),
               "main.c:7 main");
}

static json_t *to_json(struct explanation *explanation)
{
    struct codec writer = codec_writer();
    explanation_fields(writer, explanation);
    return writer.json;
}

TEST(the_tree_of_calls_holds_all_the_time_and_survives_json)
{
    struct explanation found = explain(arena, 2, (struct change){ 3, 0.2, true, false }, NULL, 0);
    double base_ms = 0, expected_ms = 0;
    for (size_t i = 0; i < found.call_count; i++) {
        CHECK(found.calls[i].parent <= i);
        base_ms += found.calls[i].base_ms;
    }
    for (size_t function = 0; function < FUNCTIONS; function++)
        expected_ms += 1 / (double)(function + 1);
    CHECK_NEAR(base_ms, expected_ms, 0.1);

    json_t *written = to_json(&found);
    struct explanation read = explanation_from_json(arena, written);
    json_t *again = to_json(&read);
    bool same = json_equal(written, again);
    json_decref(written);
    json_decref(again);
    CHECK(same && read.function_count == found.function_count);
}

TEST(a_stored_stack_keeps_only_places_that_exist)
{
    json_t *document =
        json_parse(text_bytes("{\"places\": [{}], \"stacks\": ["
                              "{\"thread\": \"a\", \"ms\": 1, \"places\": \"0 1 -1 x 0\"},"
                              "{\"thread\": \"a\", \"ms\": 1, \"places\": \"9\"},"
                              "{\"ms\": 1, \"places\": \"0\"}, 7]}"),
                   100, err);
    struct profile profile = { 0 };
    profile_fields(codec_reader(arena, document), &profile);
    json_decref(document);
    CHECK(profile.stack_count == 1 && profile.stacks->depth == 2);
    CHECK_TEXT(profile.places->function, "(unknown)");
}
