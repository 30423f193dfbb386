#include "core/base/json.h"
#include "core/base/random.h"
#include "core/run/builder.h"
#include "core/view/view.h"
#include "tests/unit/harness/test.h"

#define MS INT64_C(1000000)
#define FRAMES 100
#define HITCH 60

static const struct view_limits roomy = { 1000, 100, 100, 100 };

static double item(const json_t *document, const char *column, size_t index)
{
    return json_number_value(json_array_get(json_object_get(document, column), index));
}

static const json_t *entry(const json_t *document, const char *list, size_t index)
{
    return json_array_get(json_object_get(document, list), index);
}

static size_t length(const json_t *document, const char *list)
{
    return json_array_size(json_object_get(document, list));
}

/* `draw` takes 4 ms of each 5 ms frame. In one frame `stream` follows it for 20 ms. */
static struct run hitching_run(struct arena *arena, struct error *err)
{
    struct builder *builder = builder_new();
    size_t draw, stream, bytes;
    CHECK(builder_block(builder, "main", "draw", false, &draw, err));
    CHECK(builder_block(builder, "loader", "stream", false, &stream, err));
    CHECK(builder_counter(builder, "bytes", &bytes, err));

    int64_t start_ns = 0;
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        bool hitch = frame == HITCH;
        int64_t frame_ns = (hitch ? 25 : 5) * MS;
        CHECK(builder_frame(builder, frame_ns, -1, err));
        CHECK(builder_cell(builder, draw, cell_of_call(frame, 4 * MS), err));
        CHECK(builder_span(builder, draw, (struct span){ 0, start_ns, 4 * MS }, err));
        CHECK(builder_reading(builder, bytes, (struct reading){ frame, hitch ? 900 : 1 }, err));
        if (hitch) {
            CHECK(builder_cell(builder, stream, cell_of_call(frame, 20 * MS), err));
            CHECK(
                builder_span(builder, stream, (struct span){ 3, start_ns + 4 * MS, 20 * MS }, err));
        }
        start_ns += frame_ns;
    }
    struct run run = { 0 };
    CHECK(builder_finish(builder, arena, &run, err));
    builder_free(builder);
    *arena_push(arena, run.logs, run.log_count) =
        (struct log_message){ HITCH, (HITCH * 5 + 4) * MS, "loader", "evicted" };
    return run;
}

TEST(a_frame_is_shown_beside_a_typical_one)
{
    struct run run = hitching_run(arena, err);
    json_t *documents = view_frames(&run, 0, (size_t[]){ HITCH, HITCH + 1 }, 2, &roomy);
    const json_t *hitch = json_array_get(documents, 0), *after = json_array_get(documents, 1);

    CHECK_NEAR(json_get_figure(hitch, "typical_ms"), 5, 0);
    CHECK_TEXT(json_get_text(entry(hitch, "blocks", 1), "path"), "stream");
    CHECK_NEAR(json_get_figure(entry(hitch, "blocks", 1), "self_ms"), 20, 0);
    CHECK_NEAR(json_get_figure(entry(hitch, "blocks", 1), "typical_self_ms"), 0, 0);
    CHECK_NEAR(json_get_figure(entry(hitch, "blocks", 0), "typical_self_ms"), 4, 0);
    CHECK_EQUAL(length(hitch, "spans"), 2);
    CHECK_NEAR(json_get_figure(entry(hitch, "spans", 0), "start_ms"), 4, 0);
    CHECK_NEAR(json_get_figure(entry(hitch, "spans", 0), "lane"), 3, 0);
    CHECK_NEAR(json_get_figure(entry(hitch, "counters", 0), "value"), 900, 0);
    CHECK_NEAR(json_get_figure(entry(hitch, "counters", 0), "typical"), 1, 0);
    CHECK_NEAR(json_get_figure(entry(hitch, "logs", 0), "at_ms"), 4, 0);
    CHECK(length(after, "blocks") == 2 && length(after, "spans") == 1 && !length(after, "logs"));
    json_decref(documents);
}

TEST(a_tight_frame_document_keeps_the_longest_and_counts_the_rest)
{
    struct run run = hitching_run(arena, err);
    const struct view_limits tight = { .points = 1, .blocks = 1, .spans = 1 };
    json_t *documents = view_frames(&run, 0, (size_t[]){ HITCH }, 1, &tight);
    const json_t *hitch = json_array_get(documents, 0);
    CHECK(length(hitch, "blocks") == 2 && length(hitch, "spans") == 1);
    CHECK_TEXT(json_get_text(entry(hitch, "blocks", 1), "path"), OUTSIDE_ANY_BLOCK);
    CHECK_TEXT(json_get_text(entry(hitch, "blocks", 0), "path"), "stream");
    CHECK_NEAR(json_get_figure(entry(hitch, "spans", 0), "block"), 0, 0);
    CHECK_NEAR(json_get_figure(hitch, "blocks_omitted"), 1, 0);
    CHECK_NEAR(json_get_figure(hitch, "spans_omitted"), 1, 0);
    json_decref(documents);
}

/* The time of the row for what is outside any block; 0 if there is no such row. */
static double outside_ms(const json_t *document, const char *figure)
{
    const json_t *last = entry(document, "blocks", length(document, "blocks") - 1);
    return json_is_true(json_object_get(last, "outside")) ? json_get_figure(last, figure) : 0;
}

TEST(the_time_outside_any_block_is_what_the_outermost_leave_of_the_frame)
{
    static const struct {
        const char *thread, *paths[2]; /* they take 3 ms and 2 ms */
        int64_t frame_ms;
        double outside_ms;
    } cases[] = {
        { "main", { "draw", "update" }, 9, 4 },
        { "main", { "draw", "draw/sky" }, 9, 6 },
        { "main", { "draw", "drawn" }, 9, 4 },
        { "main", { "draw/sea", "draw/sky" }, 9, 4 }, /* their parent was not recorded */
        { "main", { "draw", "update" }, 5, 0 },
        { "main", { "draw", "update" }, 4, 0 }, /* a capture's columns may overlap */
        { "gpu", { "draw", "update" }, 9, 0 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct builder *builder = builder_new();
        size_t first, second;
        CHECK(builder_block(builder, cases[i].thread, cases[i].paths[0], false, &first, err));
        CHECK(builder_block(builder, cases[i].thread, cases[i].paths[1], false, &second, err));
        for (uint32_t frame = 0; frame < FRAMES; frame++) {
            CHECK(builder_frame(builder, cases[i].frame_ms * MS, -1, err));
            CHECK(builder_cell(builder, first, cell_of_call(frame, 3 * MS), err));
            CHECK(builder_cell(builder, second, cell_of_call(frame, 2 * MS), err));
        }
        struct run run = { 0 };
        struct summary summary;
        CHECK(builder_finish(builder, arena, &run, err));
        builder_free(builder);
        CHECK(summary_make(arena, &run, 1, 0, &summary, err));

        json_t *overview = view_overview(&run, &summary, 1, false, &roomy);
        json_t *frames = view_frames(&run, 0, (size_t[]){ HITCH }, 1, &roomy);
        const json_t *frame = json_array_get(frames, 0);
        CHECK_EQUAL(length(frame, "blocks"), cases[i].outside_ms > 0 ? 3 : 2);
        CHECK_NEAR(outside_ms(overview, "self_ms"), cases[i].outside_ms, 1e-9);
        CHECK_NEAR(outside_ms(frame, "self_ms"), cases[i].outside_ms, 1e-9);
        CHECK_NEAR(outside_ms(frame, "typical_self_ms"), cases[i].outside_ms, 1e-9);
        json_decref(overview);
        json_decref(frames);
    }
}

TEST(a_thinned_curve_keeps_its_hitch)
{
    struct run run = hitching_run(arena, err);
    json_t *curve = view_curve(&run, 1, 7, 10, 4);
    CHECK_EQUAL(length(curve, "ms"), 4);
    CHECK_NEAR(item(curve, "ms", 2), 25, 0);
    CHECK_NEAR(item(curve, "frame", 2), HITCH, 0);
    CHECK_EQUAL(length(curve, "hitches"), 1);
    CHECK_NEAR(json_get_figure(entry(curve, "hitches", 0), "run"), 7, 0);

    const json_t *histogram = json_object_get(curve, "histogram");
    CHECK_NEAR(item(histogram, "ms", 0), 5, 0.02);
    CHECK_NEAR(item(histogram, "frames", 0), FRAMES - 10 - 1, 0);
    json_decref(curve);
}

TEST(every_point_of_a_curve_names_a_frame_that_took_that_long)
{
    struct random random = { 3 };
    for (int round = 0; round < 100; round++) {
        struct run runs[6] = { 0 };
        size_t count = 2 + random_below(&random, 5), points = 1 + random_below(&random, 60);
        for (size_t i = 0; i < count; i++) {
            runs[i].frame_count = 1 + random_below(&random, 80);
            int64_t *times = arena_array(arena, int64_t, runs[i].frame_count);
            for (size_t frame = 0; frame < runs[i].frame_count; frame++)
                times[frame] = RUN_MAX_TIME_NS >> random_below(&random, 52);
            runs[i].frame_ns = times;
        }

        json_t *curve = view_curve(runs, count, 1, random_below(&random, 90), points);
        CHECK(length(curve, "ms") <= points);
        for (size_t i = 0; i < length(curve, "ms"); i++) {
            size_t frame = length(curve, "frame") ? (size_t)item(curve, "frame", i) : i;
            const struct run *run = &runs[(size_t)item(curve, "run", i) - 1];
            double ms = item(curve, "ms", i);
            CHECK(frame < run->frame_count);
            CHECK_NEAR(ms, (double)run->frame_ns[frame] / NS_PER_MS, 0);
            CHECK(item(curve, "low_ms", i) <= ms && ms <= item(curve, "high_ms", i));
        }
        json_decref(curve);
    }
}

TEST(an_excerpt_holds_the_run_that_has_the_results_hitch)
{
    struct run runs[] = { hitching_run(arena, err), hitching_run(arena, err),
                          hitching_run(arena, err) };
    int64_t *level = arena_copy(arena, runs[0].frame_ns, FRAMES * sizeof *level);
    level[HITCH] = 5 * MS;
    runs[0].frame_ns = runs[2].frame_ns = level;
    struct stall hitches[] = { { .frame = HITCH }, { .frame = FRAMES } };
    struct comparison comparison = {
        .warmup_frames = 10, .stalls = { .examples = hitches, .example_count = COUNT(hitches) }
    };

    json_t *excerpt = view_excerpt(runs, COUNT(runs), &comparison);
    CHECK_NEAR(json_get_figure(excerpt, "run"), 2, 0);
    CHECK_NEAR(json_get_figure(entry(excerpt, "frames", 0), "ms"), 25, 0);
    for (size_t i = 1; i < length(excerpt, "frames"); i++) {
        double frame = json_get_figure(entry(excerpt, "frames", i), "frame");
        CHECK(frame >= 10 && frame < FRAMES && frame != HITCH);
    }
    json_decref(excerpt);

    comparison.warmup_frames = FRAMES;
    CHECK(json_is_null(view_excerpt(runs, COUNT(runs), &comparison)));
}
