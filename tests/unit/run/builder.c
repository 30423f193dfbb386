#include "core/run/builder.h"
#include "tests/unit/harness/test.h"

#include <math.h>

TEST(threads_of_a_role_add_up_in_any_order)
{
    struct builder *builder = builder_new();
    size_t job, same_job, unfinished;
    CHECK(builder_block(builder, "worker", "job", false, &job, err));
    CHECK(builder_block(builder, "worker", "job", false, &same_job, err));
    CHECK(builder_block(builder, "main", "quit", false, &unfinished, err));
    CHECK(builder_cell(builder, job, (struct cell){ 2, .calls = 1, 10, 15 }, err));
    CHECK(builder_cell(builder, job, cell_of_call(0, 5), err));
    CHECK(builder_cell(builder, same_job, (struct cell){ 2, .calls = 3, 20, 20 }, err));
    CHECK(builder_cell(builder, unfinished, cell_of_call(3, 9), err));
    for (int frame = 0; frame < 3; frame++)
        CHECK(builder_frame(builder, 100, frame ? 90 : -1, err));

    struct run run = { 0 };
    CHECK(builder_finish(builder, arena, &run, err));
    builder_free(builder);

    CHECK_EQUAL(run.block_count, 1);
    CHECK(!run.cpu_ns);
    size_t count;
    const struct cell *cells = block_cells(arena, run_find_block(&run, "worker", "job"), &count);
    CHECK_EQUAL(count, 2);
    CHECK(cells[0].frame == 0 && cells[0].total_ns == 5);
    CHECK(cells[1].frame == 2 && cells[1].calls == 4);
    CHECK(cells[1].self_ns == 30 && cells[1].total_ns == 35);
}

TEST(the_builder_refuses_what_a_run_cannot_hold)
{
    struct builder *builder = builder_new();
    struct run run = { 0 };
    CHECK(!builder_finish(builder, arena, &run, err));
    CHECK_TEXT(err->message, "there are no frames");

    size_t id;
    CHECK(!builder_frame(builder, -1, -1, err));
    CHECK(builder_counter(builder, "bytes", &id, err));
    CHECK(!builder_reading(builder, id, (struct reading){ 0, INFINITY }, err));

    for (int block = 0; block < RUN_MAX_BLOCKS; block++)
        CHECK(builder_block(builder, "main", arena_printf(arena, "%d", block), false, &id, err));
    CHECK(!builder_block(builder, "main", "one more", false, &id, err));
    CHECK_TEXT(err->message, "more than the limit of 65536 blocks a run");

    for (int frame = 0; frame < RUN_MAX_FRAMES; frame++)
        CHECK(builder_frame(builder, 1, -1, err));
    CHECK(!builder_frame(builder, 1, -1, err));
    CHECK_TEXT(err->message, "more than the limit of 1000000 frames a run");
    builder_free(builder);
}
