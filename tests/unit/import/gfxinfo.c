#include "tests/unit/import/importing.h"

#include "tests/unit/harness/fuzz.h"

#define WINDOW(hash, rows)                                                                         \
    "\tgame/Main/android.view.ViewRootImpl@" hash " (visibility=0)\nTotal: 3\n"                    \
    "---PROFILEDATA---\nFlags,IntendedVsync,DrawStart,SyncQueued,FrameCompleted,\n" rows           \
    "---PROFILEDATA---\n\nView hierarchy:\n  6 views, 10 kB\n"

/* The first frame is flagged. The third is not complete until the second dump. */
#define FIRST WINDOW("a1", "1,1000,1100,1200,9000,\n0,10000,10100,10400,12000,\n0,20000,0,0,0,\n")
#define SECOND WINDOW("a1", "0,10000,10100,10400,12000,\n0,20000,20100,20600,25000,\n")

TEST(gfxinfo_dumps_that_overlap_give_each_frame_once)
{
    struct run run = imported(arena, FIRST SECOND, NULL);
    CHECK(run.frame_count == 2 && run.frame_ns[0] == 2000 && run.frame_ns[1] == 5000);
    CHECK_EQUAL(cell_at(arena, &run, "main", "draw", 1).total_ns, 500);
    CHECK_CONTAINS(run.notes[0].message, "1 frame that Flags marks");
    CHECK(fuzz(import_and_save, bytes_of(FIRST SECOND), 300) > 0);
}

TEST(gfxinfo_rows_out_of_order_take_their_places)
{
    struct run run =
        imported(arena, WINDOW("a1", "0,30000,30100,30400,37000,\n") SECOND FIRST, NULL);
    CHECK_EQUAL(run.frame_count, 3);
    CHECK(run.frame_ns[0] == 2000 && run.frame_ns[1] == 5000 && run.frame_ns[2] == 7000);
    CHECK_EQUAL(cell_at(arena, &run, "main", "draw", 1).total_ns, 500);
    CHECK_CONTAINS(run.notes[0].message, "1 frame that Flags marks");
}

TEST(gfxinfo_has_a_stream_for_each_window_with_frames)
{
    CHECK_EQUAL(imported(arena, WINDOW("b2", "") SECOND, NULL).frame_count, 2);
    const char *two = SECOND WINDOW("b2", "0,500,600,700,800,\n");
    CHECK_CONTAINS(refusal(arena, two, NULL), "2 frames   --stream game/Main\n");
    CHECK_EQUAL(imported(arena, two, "game/Main#2").frame_ns[0], 300);
}

TEST(gfxinfo_without_usable_rows_says_why)
{
    CHECK_CONTAINS(refusal(arena, WINDOW("a1", ""), NULL), "only what Android's views draw");
    CHECK_CONTAINS(refusal(arena, WINDOW("a1", "0,1,2\n"), NULL), "line 5: expected 5 columns");
    CHECK_CONTAINS(refusal(arena, "IntendedVsync;FrameCompleted\n3,1E+14;3,1E+14\n", NULL),
                   "a spreadsheet has rounded");
}
