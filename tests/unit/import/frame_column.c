#include "tests/unit/import/importing.h"

#include "tests/unit/harness/fuzz.h"

TEST(a_frame_column_has_many_plain_spellings)
{
    static const char *const tables[] = {
        "frame_time_ms\n16.5\n8\n",
        "Frame,Frame Time (ms)\n1,16.5\n2,8\n",
        "Frame, Time (ms)\n0, 16.5\n1, 8\n",
        "ms\n16.5\n8\n",
        "frameTimeMs;fps\n16,5;60\n8;125\n",
        "frametime [us]\n16500\n8000\n",
        "frames,frame-time-s\n1,0.0165\n2,0.008\n",
        "time_s,ms\n0,16.5\n0.0165,8\n",
        "time_ms,frame_time_ms,frame_ms\n1,2,16.5\n1,2,8\n",
    };
    for (size_t i = 0; i < COUNT(tables); i++) {
        struct run run = imported(arena, tables[i], NULL);
        CHECK(run.frame_count == 2 && run.frame_ns[0] == 16500000 && run.frame_ns[1] == 8000000);
        CHECK_EQUAL(run.note_count, 0);
    }
}

TEST(any_other_frame_column_is_named_with_its_unit)
{
    static const char table[] = "Harbour\nframes,delta,GPU (us),frame/s\n1,0.02,500,50\n";
    CHECK_CONTAINS(refusal(arena, table, NULL),
                   "The columns are: frames, delta, GPU (us), frame/s");
    CHECK_CONTAINS(refusal(arena, "frame,frametime\n1,2\n", NULL), "--frame-column frametime:ms");
    CHECK_CONTAINS(column_refusal(arena, table, "delta"), "delta has no unit");
    CHECK_CONTAINS(column_refusal(arena, table, "dt:ms"), "no column \"dt\".\n  The columns are");
    CHECK_CONTAINS(column_refusal(arena, "frame_ms\n1\n", "dt:ms"), "no column \"dt\"");

    struct run run = imported_column(arena, table, "Delta:s");
    CHECK_EQUAL(run.frame_ns[0], 20000000);
    CHECK_EQUAL(cell_at(arena, &run, "main", "GPU", 0).total_ns, 500000);
    CHECK_TEXT(run.source.detail, "column delta in s");
    CHECK_EQUAL(imported_column(arena, table, "GPU (us)").frame_ns[0], 500000);
    CHECK_EQUAL(imported_column(arena, "frame_ms,a:b_ms\n1,2\n", "a:b_ms").frame_ns[0], 2000000);
}

TEST(a_file_of_one_number_a_line_needs_no_frame_column)
{
    struct run run = imported(arena, "\n16.5\r\n8\r\n", NULL);
    CHECK(run.frame_count == 2 && run.frame_ns[0] == 16500000);
    CHECK_TEXT(run.notes[0].code, "unit_assumed");
    run = imported_column(arena, "0,02\n0,01\n", "s");
    CHECK(run.frame_ns[0] == 20000000 && run.note_count == 0);

    CHECK_CONTAINS(refusal(arena, "1,16\n2,17\n", NULL), "could be decimal or part two columns");
    CHECK_CONTAINS(refusal(arena, "fps\n60\n59\n", NULL), "The columns are: fps");
    CHECK_CONTAINS(refusal(arena, "4711\n", NULL), "none of the formats");
    CHECK_CONTAINS(refusal(arena, "1\n2\nslow\n", NULL), "line 3");
    CHECK_CONTAINS(column_refusal(arena, "1\n2\n", "dt"), "takes only a unit");
}

/* Frames of 10 and 12 ms in turn, and a clock that started long ago. */
static const char *with_clock(struct arena *arena, const char *header, int frames_a_row)
{
    struct buffer text = { 0 };
    buffer_puts(&text, header);
    for (int i = 0; i < 20; i++)
        buffer_printf(&text, "%d,1700000000%03d,%d\n", i * frames_a_row, 11 * i - i % 2,
                      12 - i % 2 * 2);
    return buffer_finish(&text, arena);
}

TEST(a_clock_in_the_frame_column_is_never_taken_for_frame_times)
{
    struct run run = imported(arena, with_clock(arena, "Frame,Time (ms),a_ms\n", 1), NULL);
    CHECK(run.frame_count == 19 && run.frame_ns[0] == 10000000 && run.frame_ns[1] == 12000000);
    CHECK_EQUAL(cell_at(arena, &run, "main", "a", 0).total_ns, 10000000);
    CHECK_CONTAINS(run.source.detail, "a running clock");

    const char *sampled = with_clock(arena, "Frame,Time (ms),a_ms\n", 60);
    CHECK_CONTAINS(refusal(arena, sampled, NULL), "Time (ms) keeps rising, like a clock");
    CHECK_EQUAL(imported_column(arena, sampled, "Time (ms)").frame_ns[1], 12000000);
    CHECK_CONTAINS(refusal(arena, "0\n16\n33\n", NULL), "--frame-column ms");
    CHECK_EQUAL(imported(arena, "frame_ms\n0\n16\n33\n", NULL).frame_ns[2], 33000000);
}

TEST(a_clock_beside_the_frame_column_is_no_block)
{
    struct run run = imported(arena, with_clock(arena, "n,timestamp_ms,frame_time_ms\n", 1), NULL);
    CHECK(run.frame_count == 20 && run.block_count == 0);
    run = imported(arena, with_clock(arena, "growing_us,n,frame_ms\n", 1), NULL);
    CHECK_EQUAL(cell_at(arena, &run, "main", "growing", 19).total_ns, 19000);
}

TEST(tables_with_a_damaged_frame_column_are_read_or_refused_cleanly)
{
    CHECK(fuzz(import_and_save, bytes_of("Frame, Time (ms)\n1, 0.0\n2, 16.5\n3, 33\n"), 300) > 0);
    CHECK(fuzz(import_and_save, bytes_of("16.5\n8\n9.25\n"), 200) > 0);
}

/* Forty rows of a frame's number, a clock in hundredths of a second, and 4 ms. */
static const char *coarse_table(struct arena *arena, const char *header)
{
    const char *table = header;
    for (int frame = 0; frame < 40; frame++)
        table = arena_printf(arena, "%s\n%d,%.2f,4", table, frame, frame * 0.004);
    return table;
}

TEST(a_rounded_clock_is_never_taken_for_frame_times)
{
    struct run run = imported(arena, coarse_table(arena, "frame,time_s,dt_ms"), NULL);
    CHECK(run.frame_count == 40 && run.frame_ns[39] == 4000000 && run.block_count == 0);
    CHECK_CONTAINS(refusal(arena, coarse_table(arena, "frame,time_s,fps"), NULL), "too coarse");
}

TEST(a_duration_that_keeps_rising_is_no_clock)
{
    const char *table = "frame,duration_ms";
    for (int frame = 0; frame < 20; frame++)
        table = arena_printf(arena, "%s\n%d,%d", table, frame, 10 + frame);
    CHECK_EQUAL(imported(arena, table, NULL).frame_ns[19], 29000000);
}

TEST(a_row_that_is_no_frame_of_its_own_is_refused)
{
    CHECK_CONTAINS(refusal(arena, "frame,system,time_ms\n1,a,5\n1,b,3\n", NULL), "1 comes twice");
    CHECK_CONTAINS(refusal(arena, "frame_ms\n2\n1\n2\n1\n2\n1\n2\n1\n2\n1\n15\n", NULL),
                   "line 12 is the sum");
}
