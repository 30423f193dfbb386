#include "core/run/sections.h"
#include "core/base/random.h"
#include "core/run/builder.h"
#include "core/run/file.h"
#include "core/run/summary.h"
#include "tests/unit/harness/test.h"

/* Each frame takes 1000 ns and its number more, all of it in one block, and counts 1. */
static struct run run_of(struct arena *arena, size_t frames)
{
    struct error err;
    struct run run = { 0 };
    struct builder *builder = builder_new();
    size_t block, counter;
    CHECK(builder_block(builder, MAIN_THREAD, "update", false, &block, &err) &&
          builder_counter(builder, "draws", &counter, &err));
    for (uint32_t frame = 0; frame < frames; frame++)
        CHECK(builder_frame(builder, 1000 + frame, 1, &err) &&
              builder_cell(builder, block, cell_of_call(frame, 1000 + frame), &err) &&
              builder_reading(builder, counter, (struct reading){ frame, 1 }, &err));
    CHECK(builder_finish(builder, arena, &run, &err));
    builder_free(builder);
    return run;
}

static const char *described(struct arena *arena, const struct run *run)
{
    const char *text = arena_printf(arena, "%zu:", run->frame_count);
    for (const struct run_section *one = run->sections; one < run->sections + run->section_count;
         one++)
        text =
            arena_printf(arena, "%s %s@%zu%s", text, one->name, one->first_frame,
                         one->is_loading ? arena_printf(arena, "=%lld", (long long)one->ns) : "");
    return text;
}

TEST(a_loading_becomes_a_part_of_the_next_sections_first_frame)
{
    struct section_mark marks[] = {
        { "maps", true, 2, 2001 }, { "models", true, 3, 3500 }, { "play", false, 5, 0 },
        { "empty", false, 7, 0 },  { "play", false, 7, 0 },     { "exit", true, 9, 0 },
    };
    struct run run = run_of(arena, 11);
    CHECK(run_set_sections(arena, &run, (struct section_marks){ marks, COUNT(marks) }, err));
    CHECK_TEXT(described(arena, &run),
               "6: (start)@0 maps@2=1499 models@2=2515 play@2 play #2@4 exit@6=2019");

    size_t count;
    CHECK_EQUAL(run.frame_ns[2], 1002 + 1003 + 1004 + 1005);
    CHECK_EQUAL(block_cells(arena, run.blocks, &count)[2].self_ns, run.frame_ns[2]);
    CHECK_EQUAL(counter_readings(arena, run.counters, &count)[2].value, 4);
    CHECK_EQUAL(count, 6);
}

TEST(any_marks_give_a_run_that_can_be_saved_split_and_summarised)
{
    static const char *const names[] = { "a", "b", "a #2", OPENING_SECTION, "" };
    struct random random = { 1 };
    for (int round = 0; round < 300; round++) {
        struct run run = run_of(arena, 20), again;
        struct section_marks marks = { 0 };
        for (size_t frame = random_below(&random, 4); frame <= 20;
             frame += random_below(&random, 9))
            CHECK(
                section_marks_add(arena, &marks,
                                  (struct section_mark){ names[random_below(&random, COUNT(names))],
                                                         random_below(&random, 3) == 0, frame,
                                                         (int64_t)random_below(&random, 30000) },
                                  err));
        if (!run_set_sections(arena, &run, marks, err)) {
            CHECK_EQUAL(err->kind, ERR_INPUT);
            continue;
        }
        struct buffer file = { 0 };
        CHECK(run_encode(&run, &file, err));
        struct bytes bytes = { arena_copy(arena, file.data, file.size), file.size };
        buffer_free(&file);
        CHECK(run_decode(arena, bytes, &again, err));
        CHECK_TEXT(described(arena, &again), described(arena, &run));

        struct words shared = runs_shared_sections(arena, &run, 1);
        struct run **parts = runs_split(arena, &run, 1, shared);
        struct summary whole, part;
        if (!run_check_last_loading(arena, &run, err))
            continue;
        CHECK(shared.count == 0 || summary_make(arena, &run, 1, 0, &whole, err));
        for (size_t i = 0; i < shared.count; i++) {
            CHECK(summary_make(arena, parts[i], 1, 0, &part, err));
            CHECK_NEAR(part.blocks->values[BLOCK_SELF_MS][0], whole.sections[i].frame.mean_ms,
                       1e-12);
        }
    }
}

TEST(marks_that_cannot_work_are_refused_by_name)
{
    struct run run = run_of(arena, 5);
    struct section_marks marks = { 0 };
    for (int i = 0; i < 1000; i++) /* as from a mark in every frame */
        CHECK(
            section_marks_add(arena, &marks, (struct section_mark){ "harbour", true, 0, 0 }, err));
    CHECK(!run_set_sections(arena, &run, marks, err));
    CHECK_CONTAINS(err->message, "the loading \"harbour\" never ends");

    size_t number = 1;
    while (section_marks_add(
        arena, &marks, (struct section_mark){ .name = arena_printf(arena, "wave %zu", number) },
        err))
        number++;
    CHECK_CONTAINS(err->message, "\"wave 100\" is past the limit of 100 sections");

    const struct run_section damaged[][2] = {
        { { "a", false, 1, 0 }, { "b", false, 2, 0 } },
        { { "a", false, 0, 0 }, { "b", false, 5, 0 } },
        { { "a", false, 0, 0 }, { "a", false, 2, 0 } },
        { { "a", false, 0, 0 }, { "b", true, 2, 1 } },
        { { "a", true, 0, 1 }, { "b", false, 2, 0 } },
        { { "a", false, 0, 0 }, { "b", false, 0, 0 } },
    };
    for (size_t i = 0; i < COUNT(damaged); i++) {
        run = (struct run){ 5, .sections = (struct run_section *)damaged[i], .section_count = 2 };
        CHECK(!run_check_sections(&run, err));
    }
}

TEST(a_section_has_the_ends_of_turns_where_its_run_has)
{
    struct run run = run_of(arena, 80);
    run.turns = (struct turn_plan){ 7, 11 };
    for (size_t first = 2; first < 40; first++) {
        run.sections = (struct run_section[]){ { "a", false, 0, 0 }, { "b", false, first, 0 } };
        run.section_count = 2;
        const struct run *part =
            runs_split(arena, &run, 1, runs_shared_sections(arena, &run, 1))[1];
        for (size_t frame = 0; frame < part->frame_count; frame++)
            CHECK(turns_spare_frame(part, 2, frame) == turns_spare_frame(&run, 2, first + frame));
        CHECK(turns_first_switch(part) < 11);
        CHECK_EQUAL((first + turns_first_switch(part)) % 11, 7);
    }
}
