/* Other tools' tables and documents. PresentMon and traces have files of their own. */
#include "tests/unit/import/importing.h"

#include "tests/unit/harness/fuzz.h"

#define MANGOHUD                                                                                   \
    "os,cpu,gpu,ram,kernel,driver\nArch,Fast 9,Card "                                              \
    "80,1,6.1,Mesa\nfps,frametime,cpu_load,elapsed\n"

static const char mangohud[] = MANGOHUD "100,10,5,10000000\n50,20,6,30000000\n100,10,7,40000000\n";

TEST(mangohud_gives_away_its_unit_and_its_sampling)
{
    struct run run = imported(arena, mangohud, NULL);
    CHECK(run.frame_ns[1] == 20000000 && run.note_count == 0 && run.counter_count == 1);
    CHECK_TEXT(run.machine.gpu, "Card 80");

    run = imported(arena,
                   MANGOHUD "0.001,776800323,5,100000000\n50,20000,6,200000000\n"
                            "100,10000,7,300000000\n",
                   NULL);
    CHECK_EQUAL(run.frame_ns[1], 20000000);
    CHECK_TEXT(run.notes[0].code, "sampled");
    CHECK_TEXT(run.notes[1].code, "bogus_value");
    run = imported(arena, "fps,frametime,cpu_load,Remarks\n50,20,5,checked\n50,20,6,\n", NULL);
    CHECK(run.frame_count == 2 && run.counter_count == 1);
    CHECK_CONTAINS(refusal(arena, "fps,frametime,cpu_load\n50,20,5\n50,20,high\n", NULL),
                   "line 3: cpu_load is \"high\"");
    CHECK_CONTAINS(refusal(arena, "fps,cpu_load\n60,5\n", NULL), "0.6 or later");
    CHECK_CONTAINS(refusal(arena, "1% Min FPS,Average FPS\n5,60\n", NULL), "summary has no frames");
}

#define UNREAL_HEADER "EVENTS,Exclusive/GameThread/Tick,FrameTime,RHI/DrawCalls"
#define UNREAL_ROWS UNREAL_HEADER "\n,4,16,900\nLoad;Spawn,5,17,901,2.5,0.5\n"

static const char unreal[] =
    UNREAL_ROWS UNREAL_HEADER ",GPU/Shadows,Exclusive/RenderThread/EventWait/A\n"
                              "[HasHeaderRowAtEnd],1,[commandline],\" -map=\"a\" \"b\n";

TEST(unreal_names_late_statistics_in_its_last_header)
{
    struct run run = imported(arena, unreal, NULL);
    CHECK(run.frame_count == 2 && run.frame_ns[1] == 17000000 && run.note_count == 0);
    CHECK_EQUAL(cell_at(arena, &run, "main", "Tick", 0).self_ns, 4000000);
    CHECK_EQUAL(cell_at(arena, &run, "gpu", "Shadows", 0).calls, 0);
    CHECK_EQUAL(cell_at(arena, &run, "gpu", "Shadows", 1).total_ns, 2500000);
    CHECK(run_find_block(&run, "RenderThread", "EventWait\\/A")->wait);
    CHECK_TEXT(run.logs[0].text, "Load");
    CHECK_TEXT(run.logs[1].text, "Spawn");
    CHECK_EQUAL(run.logs[1].time_ns, 16000000);

    run = imported(arena, UNREAL_ROWS, NULL);
    CHECK(run.frame_count == 2 && run.block_count == 1);
    CHECK_TEXT(run.notes[0].code, "cut_short");
}

TEST(frameview_and_capframex_tables_name_their_machine)
{
    struct run run = imported(arena,
                              "Application,GPU,CPU,Resolution,Runtime,ProcessID,SwapChainAddress,"
                              "Dropped,MsBetweenPresents,GPU0Util(%)\n"
                              "g.exe,Card 80,Fast 9,1x1,D3D12,7,0x1,0, 6.5,NA\n",
                              NULL);
    CHECK_EQUAL(run.frame_ns[0], 6500000);
    CHECK_TEXT(run.machine.cpu, "Fast 9");
    run = imported(arena, "//GPU=Card 80,,\n//GPU #=1\nApplication,MsBetweenPresents\ng,3\n", NULL);
    CHECK_TEXT(run.machine.gpu, "Card 80");
}

static const char calls[] = "# call no gpu_start gpu_dura cpu_start cpu_dura pixels program name\n"
                            "call 1 0 40 1000 500 -1 0 glClear\nframe_end\n"
                            "call 2 0 90000000000 4000 100 -1 0 glClear\n"
                            "call 3 0 7 5000 1000 9 0 glDrawArrays\nframe_end\nRendered 2 frames\n";
static const char frames[] = "#\tGPU Duration\tCPU Duration\nframe\t#ERR1\t700\nframe\t5\t800\n"
                             "Rendered 1 frames in 0.1 secs, average of 10 fps\n";

TEST(an_apitrace_frame_ends_with_its_latest_call)
{
    struct run run = imported(arena, calls, NULL);
    CHECK(run.frame_ns[0] == 1500 && run.frame_ns[1] == 4500);
    CHECK_EQUAL(cell_at(arena, &run, "gpu", "glDrawArrays", 1).total_ns, 7);
    CHECK_CONTAINS(run.notes[1].message, "over a minute for glClear");
    CHECK_EQUAL(imported(arena, calls, "gpu").frame_ns[0], 40);
    CHECK_CONTAINS(refusal(arena, calls, "tpu"), "2 frames   --stream gpu");

    CHECK_EQUAL(imported(arena, frames, NULL).frame_ns[1], 800);
    run = imported(arena, frames, "GPU Duration");
    CHECK(run.frame_count == 1 && run.frame_ns[0] == 5);
}

static const char session[] =
    "{\"Runs\":[{\"CaptureData\":{\"MsBetweenPresents\":[10,\"NaN\",30],\"GpuActive\":[1,2,3],"
    "\"CpuActive\":[0,0,0],\"MsInPresentAPI\":null}},{\"CaptureData\":{\"MsBetweenPresents\":[5]}}]"
    ","
    "\"Info\":{\"GPU\":\"Card 80\",\"OS\":null}}";

TEST(a_capframex_session_holds_several_runs)
{
    struct imported found;
    CHECK(import_all(arena, bytes_of(session), (struct import_options){ 0 }, &found, err));
    CHECK(found.count == 2 && found.runs->frame_count == 2 && found.runs->block_count == 1);
    CHECK_EQUAL(cell_at(arena, found.runs, "gpu", "gpu_busy", 1).total_ns, 3000000);
    CHECK_TEXT(found.runs[1].machine.gpu, "Card 80");
    CHECK_EQUAL(imported(arena, session, "Runs[1]").frame_ns[0], 5000000);
    CHECK_CONTAINS(refusal(arena, arena_copy(arena, session, 50), NULL), "ends in the middle");
}

#define RESULTS(benchmarks)                                                                        \
    "{\"context\":{\"build\":{\"model\":\"Phone\"}},\"benchmarks\":[" benchmarks "]}"
#define SCROLL                                                                                     \
    "{\"name\":\"scroll\",\"sampledMetrics\":{\"frameDurationCpuMs\":{\"P50\":2,\"runs\":[[1,2],[" \
    "3]]}}}"

TEST(macrobenchmark_iterations_are_pooled_or_kept_apart)
{
    struct run run = imported(arena, RESULTS(SCROLL), NULL);
    CHECK(run.frame_count == 3 && run.frame_ns[2] == 3000000);
    CHECK_TEXT(run.notes[0].code, "iterations_pooled");

    struct imported found;
    struct import_options apart = { .stream = "scroll#2[*]" };
    CHECK(import_all(arena, bytes_of(RESULTS(SCROLL "," SCROLL)), apart, &found, err));
    CHECK(found.count == 2 && found.runs[1].frame_ns[0] == 3000000);
    CHECK_CONTAINS(refusal(arena, RESULTS(SCROLL "," SCROLL), NULL), "--stream scroll\n");
    CHECK_CONTAINS(refusal(arena, RESULTS("{\"metrics\":{\"startMs\":{}}}"), NULL), "startMs");
    CHECK_CONTAINS(refusal(arena, RESULTS("{\"real_time\":NaN}"), NULL), "Google Benchmark");
}

TEST(damaged_captures_are_read_or_refused_cleanly)
{
    const char *results = RESULTS(SCROLL);
    const char *const samples[] = { mangohud, unreal, calls, frames, session, results };
    for (size_t i = 0; i < COUNT(samples); i++)
        CHECK(fuzz(import_and_save, bytes_of(samples[i]), 150) > 0);
}

TEST(unreal_describes_its_machine_in_the_last_row)
{
    struct run run = imported(
        arena,
        "EVENTS,FrameTime,a\n,10,1\nEVENTS,FrameTime,a\n"
        "[HasHeaderRowAtEnd],1,[commandline],\" -x=\"y,[os],Windows 11,[cpu],Vendor|Fast 9\n",
        NULL);
    CHECK_TEXT(run.machine.name, "fast-9-windows-11");
}
