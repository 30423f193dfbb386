#include "tests/unit/import/importing.h"

#include "core/base/buffer.h"
#include "tests/unit/harness/fuzz.h"

#define IDENTITY "Application,ProcessID,SwapChainAddress,"

static const char ocat[] =
    IDENTITY "Dropped,MsBetweenPresents,MsInPresentAPI,Motherboard,OS,Processor,GPU #,GPU\n"
             "game.exe,7,0x01,0,10,0.25,\"A, B\",Windows 10 (Build 1.2),Fast(R) CPU 9,1,Card 80\n"
             "game.exe,7,0x01,1,12,0.5\n";

TEST(each_release_has_its_frame_time_elsewhere)
{
    static const char *const layouts[][2] = {
        { IDENTITY "MsBetweenPresents\ng,1,0x1,12.5\n", "between presents" },
        { IDENTITY "msGPUActive,msBetweenPresents\ng,1,0x1,3,12.5\n", "between presents" },
        { IDENTITY "CPUBusy,CPUWait\ng,1,0x1,12,0.5\n", "between CPU starts" },
        { IDENTITY "FrameTime,CPUBusy,CPUWait\ng,1,0x1,12.5,1,1\n", "between CPU starts" },
        { IDENTITY "MsBetweenAppStart,MsBetweenPresents\ng,1,0x1,9,12.5\n", "between presents" },
    };
    for (size_t i = 0; i < COUNT(layouts); i++) {
        struct run run = imported(arena, layouts[i][0], NULL);
        CHECK_EQUAL(run.frame_ns[0], 12500000);
        CHECK_TEXT(run.source.frame_time, layouts[i][1]);
    }
    CHECK_CONTAINS(refusal(arena, IDENTITY "CPUBusy\ng,1,0x1,3\n", NULL), "has no frame time");
}

TEST(parts_of_a_frame_become_blocks)
{
    static const char capture[] = IDENTITY "FrameType,FrameTime,CPUBusy,CPUWait,GPUBusy\n"
                                           "g,1,0x1,Application,NA,NA,NA,NA\n"
                                           "g,1,0x1,Application,10,9,1,4\n"
                                           "g,1,0x1,Application,10,9,1,NA\n";
    struct run run = imported(arena, capture, NULL);
    CHECK_EQUAL(run.frame_count, 2);
    CHECK_EQUAL(cell_at(arena, &run, "main", "cpu_busy", 0).self_ns, 9000000);
    CHECK_EQUAL(cell_at(arena, &run, "gpu", "gpu_busy", 0).self_ns, 4000000);
    CHECK_EQUAL(cell_at(arena, &run, "gpu", "gpu_busy", 1).calls, 0);
    CHECK(run_find_block(&run, "main", "cpu_wait")->wait);
    CHECK_EQUAL(run.note_count, 1);
    CHECK_TEXT(run.notes[0].code, "rows_skipped");
}

TEST(generated_and_dropped_frames_read_alike_in_every_format)
{
    static const char *const captures[] = {
        IDENTITY "Dropped,FrameType,MsBetweenPresents\n"
                 "g,1,0x1,0,Intel XeSS-FG,17\ng,1,0x1,0,Application,1\n"
                 "g,1,0x1,0,Intel XeSS-FG,17\ng,1,0x1,1,Application,1\n",
        IDENTITY "Dropped,FrameType,MsBetweenPresents,TimeInQPC\n"
                 "g,1,0x1,0,AMD AFMF,18,5\ng,1,0x1,0,Application,18,5\n"
                 "g,1,0x1,0,AMD AFMF,18,9\ng,1,0x1,1,Application,18,9\n",
        IDENTITY "Dropped,Frame Gen Multiplier,MsBetweenPresents\n"
                 "g,1,0x1,Error,2,17\ng,1,0x1,0,2,1\ng,1,0x1,0,2,17\ng,1,0x1,1,2,1\n",
        "{\"Runs\": [{\"CaptureData\": {\"MsBetweenPresents\": [17, 1, 17, 1],"
        "\"Dropped\": [false, false, false, true],"
        "\"FrameType\": [\"AMD AFMF\", \"Application\", \"AMD AFMF\", \"Application\"]}}]}",
    };
    for (size_t i = 0; i < COUNT(captures); i++) {
        struct run run = imported(arena, captures[i], NULL);
        CHECK(run.frame_count == 2 && run.frame_ns[0] == 18000000 && run.frame_ns[1] == 18000000);
        CHECK_CONTAINS(run.notes[0].message, "did not render 2 of the 4 frames");
        size_t count;
        const struct reading *dropped = counter_readings(arena, &run.counters[0], &count);
        CHECK(count == 2 && dropped[0].value == 0 && dropped[1].value == 1);
    }
}

TEST(a_time_that_frameview_lost_leaves_out_only_its_row)
{
    struct run run = imported(
        arena, IDENTITY "MsBetweenPresents,MsUntilDisplayed\ng,1,0x1,Error,3\ng,1,0x1,9,Error\n",
        NULL);
    CHECK(run.frame_count == 1 && run.frame_ns[0] == 9000000);
}

TEST(ocat_describes_the_machine_and_keeps_dropped_frames)
{
    struct run run = imported(arena, ocat, NULL);
    CHECK_EQUAL(run.frame_count, 2);
    CHECK_TEXT(run.machine.gpu, "Card 80");
    CHECK_TEXT(run.machine.name, "fast-9-card-80-windows-10");
    size_t count;
    CHECK_NEAR(counter_readings(arena, &run.counters[0], &count)[1].value, 1, 0);
}

/* The compositor presents most, at 1 ms; the game at 2 ms, and its rival at 3 ms. */
static const char *desktop(struct arena *arena, int rival_frames)
{
    struct buffer text = { 0 };
    buffer_puts(&text, IDENTITY "MsBetweenPresents\n");
    for (int i = 0; i < 20; i++) {
        buffer_puts(&text, "dwm.exe,4,0x00000A,1\n");
        if (i < 10)
            buffer_puts(&text, "Game.exe,70,0x0000B0,2\n");
        if (i < rival_frames)
            buffer_puts(&text, "Game.exe,80,0x0000C0,3\n");
    }
    return buffer_finish(&text, arena);
}

TEST(the_obvious_stream_is_taken)
{
    struct run alone = imported(arena, desktop(arena, 0), NULL);
    CHECK_EQUAL(alone.frame_count, 10);
    CHECK_CONTAINS(alone.source.detail, "Game.exe/70/0x0000B0");
    CHECK_EQUAL(alone.note_count, 0);

    struct run busiest = imported(arena, desktop(arena, 2), NULL);
    CHECK_EQUAL(busiest.frame_count, 10);
    CHECK_TEXT(busiest.notes[0].code, "stream_guessed");
}

TEST(an_unclear_choice_lists_the_streams)
{
    const char *capture = desktop(arena, 8);
    CHECK_CONTAINS(refusal(arena, capture, NULL), "8 frames   --stream Game.exe/80/0x0000C0");
    CHECK_CONTAINS(refusal(arena, capture, "game"), "2 streams could be");
    CHECK_CONTAINS(refusal(arena, capture, "other.exe"), "no stream matches \"other.exe\"");
}

TEST(a_stream_is_selected_by_any_of_its_parts)
{
    static const char *const selectors[] = { "80", "game/80", "0xc0", "Game.exe/80/0x0000C0" };
    for (size_t i = 0; i < COUNT(selectors); i++)
        CHECK_EQUAL(imported(arena, desktop(arena, 8), selectors[i]).frame_ns[0], 3000000);
    CHECK_EQUAL(imported(arena, desktop(arena, 8), "dwm.exe").frame_count, 20);
}

TEST(damaged_presentmon_captures_are_read_or_refused_cleanly)
{
    CHECK(fuzz(import_and_save, bytes_of(ocat), 600) > 0);
    CHECK(fuzz(import_and_save, bytes_of(desktop(arena, 2)), 300) > 0);
}
