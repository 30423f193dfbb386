#include "tests/unit/import/importing.h"

#include "tests/unit/harness/fuzz.h"

static const char nested[] = "frame_ms,update_ms,update/physics_us,update/physics/solve_ns,"
                             "update/ai/path_ms,draws,scene\n"
                             "16,10,4000,1000000,2,300,city\n"
                             "17,10,,1000000,,,city\n";

TEST(self_time_is_what_the_listed_children_leave)
{
    struct run run = imported(arena, nested, NULL);
    CHECK_EQUAL(run.block_count, 4);
    CHECK_EQUAL(cell_at(arena, &run, "main", "update", 0).total_ns, 10000000);
    CHECK_EQUAL(cell_at(arena, &run, "main", "update", 0).self_ns, 4000000);
    CHECK_EQUAL(cell_at(arena, &run, "main", "update/physics", 0).self_ns, 3000000);
    CHECK_EQUAL(run.note_count, 0);
}

TEST(an_empty_cell_is_absent_and_its_children_count_against_the_block_above)
{
    struct run run = imported(arena, nested, NULL);
    CHECK_EQUAL(cell_at(arena, &run, "main", "update/physics", 1).calls, 0);
    CHECK_EQUAL(cell_at(arena, &run, "main", "update", 1).self_ns, 9000000);
}

TEST(numeric_columns_are_counters_and_labels_are_not)
{
    struct run run = imported(arena, nested, NULL);
    CHECK_EQUAL(run.counter_count, 1);
    CHECK_TEXT(run.counters[0].name, "draws");
    size_t count;
    CHECK_NEAR(counter_readings(arena, &run.counters[0], &count)->value, 300, 0);
    CHECK_EQUAL(count, 1);
    CHECK(!run.machine.name && !run.started_at);
}

TEST(a_stray_word_among_counts_is_noted)
{
    struct run run = imported(arena, "frame_ms,draws\n1,many\n1,5\n", NULL);
    CHECK_EQUAL(run.note_count, 1);
    CHECK_CONTAINS(run.notes[0].message, "line 2: draws is \"many\"");
}

TEST(children_that_outlast_their_parent_are_noted)
{
    struct run run = imported(arena, "frame_ms,a_ms,a/b_ms\n9,1,3\n", NULL);
    CHECK_EQUAL(cell_at(arena, &run, "main", "a", 0).self_ns, 0);
    CHECK_TEXT(run.notes[0].code, "children_exceed_parent");
}

TEST(an_escaped_slash_does_not_nest)
{
    struct run run = imported(arena, "frame_ms,in_ms,in\\/out_ms\n9,4,3\n", NULL);
    CHECK_EQUAL(cell_at(arena, &run, "main", "in", 0).self_ns, 4000000);
}

TEST(a_wrong_header_is_refused)
{
    CHECK_CONTAINS(refusal(arena, "frame_ms,Frame_us\n1,1\n", NULL), "could each hold the frame");
    CHECK_CONTAINS(refusal(arena, "frame_ms,a_ms,a_us\n1,1,1\n", NULL), "2 (a_ms) and 3 (a_us)");
    CHECK_CONTAINS(refusal(arena, "frame_ms,a//b_ms\n1,1\n", NULL), "line 1: block \"a//b\"");
}

TEST(damaged_plain_csv_is_read_or_refused_cleanly)
{
    static const char quoted[] = "title\r\n\"frame_ms\";n\r\n1.016,5;\"a\"\"\"\r\n2,5;7";
    CHECK(fuzz(import_and_save, bytes_of(nested), 600) > 0);
    CHECK(fuzz(import_and_save, bytes_of(quoted), 600) > 0);
}
