#include "tests/unit/import/importing.h"

#include "tests/unit/harness/fuzz.h"

#define RUN                                                                                        \
    "{'TestSuite':'Playmode','Hardware':{'OperatingSystem':'Windows 11 (10.0.1)',"                 \
    "'ProcessorType':'Fast 9','ProcessorCount':8,'GraphicsDeviceName':'Card 80'},'Results':["
#define WALK(first)                                                                                \
    "{'SampleGroups':[{'Name':'FrameTime','Unit':2,'Samples':[" first ",20,30]},"                  \
    "{'Name':'AI/Plan','Unit':1,'Samples':[1000,2000,3000,4000]},"                                 \
    "{'Name':'GpuTime','Unit':2,'Samples':[5,6]},{'Name':'Heap','Unit':6,'Samples':[7,8,9]},"      \
    "{'Name':'Load','Unit':2,'Samples':[900]}],'Name':'Walk'}"
#define SORT "{'Name':'Sort','SampleGroups':[{'Name':'Quick','Unit':0,'Samples':[70,80]}]}"

static const char results[] = RUN WALK("10") "," SORT "]}";

static const char xml[] = "<?xml version='1.0'?>\n<test-run><test-suite><output><![CDATA[Walk\n"
                          "##performancetestresult2:" WALK(
                              "10") "\n##performancetestruninfo2:" RUN "]}\n]]></output>\n"
                                    "<test-case><output><![CDATA[##performancetestresult2:" WALK(
                                        "10") "]]></output></test-case>\n"
                                              "<test-case><output>##performancetestresult2:" WALK(
                                                  "11") "</output></test-case>\n";

static void check_walk(struct arena *arena, const struct run *run)
{
    CHECK(run->frame_count == 3 && run->frame_ns[0] == 10000000 && run->frame_ns[2] == 30000000);
    CHECK(run->block_count == 2 && run->counter_count == 1 && run->note_count == 0);
    CHECK_EQUAL(cell_at(arena, run, "main", "AI\\/Plan", 2).total_ns, 3000000);
    CHECK_EQUAL(cell_at(arena, run, "gpu", "GpuTime", 1).total_ns, 6000000);
    CHECK_EQUAL(cell_at(arena, run, "gpu", "GpuTime", 2).calls, 0);
    CHECK_TEXT(run->machine.name, "fast-9-8c-card-80-windows-11");
}

TEST(unity_json_gives_frames_markers_and_the_machine)
{
    struct run run = imported(arena, json(arena, results), NULL);
    check_walk(arena, &run);
    CHECK_CONTAINS(refusal(arena, json(arena, results), "Sort"), "2 frames   --frame-column Quick");
    CHECK_CONTAINS(refusal(arena, json(arena, results), "Run"), "3 frames   --stream Walk");
    CHECK_EQUAL(imported_column(arena, json(arena, results), "Quick").frame_ns[1], 80);
    CHECK_CONTAINS(refusal(arena, json(arena, RUN WALK("10")), NULL), "ends in the middle");
}

TEST(unity_xml_repeats_a_result_in_each_suite_and_it_counts_once)
{
    struct imported found;
    CHECK(import_all(arena, bytes_of(json(arena, xml)), (struct import_options){ 0 }, &found, err));
    CHECK_EQUAL(found.count, 2);
    check_walk(arena, &found.runs[0]);
    CHECK_EQUAL(found.runs[1].frame_ns[0], 11000000);
}

#define OLD_TEST(group)                                                                            \
    "{'TestName':'A&lt;B&gt;','SampleGroups':[{'Definition':{'Name':'FPS','SampleUnit':8}," group  \
    "}]}"

TEST(unity_s_first_releases_have_other_names_and_frame_rates)
{
    const char *old =
        "##performancetestruninfo:{'PlayerSystemInfo':{'ProcessorType':'ARM64',"
        "'DeviceModel':'Phone 3'}}text\n##performancetestresult:" OLD_TEST("'Samples':[50,100]");
    struct run run = imported(arena, json(arena, old), "A<B>");
    CHECK(run.frame_ns[0] == 20000000 && run.frame_ns[1] == 10000000);
    CHECK_TEXT(run.machine.name, "phone-3");

    const char *cut =
        "[{'TestSuite':'','Results':[" OLD_TEST("'Samples':[50],'Sum':6000,'Average':60") "]}]";
    CHECK_CONTAINS(refusal(arena, json(arena, cut), NULL), "FPS keeps 1 of its 100 samples");
}

TEST(damaged_unity_results_are_read_or_refused_cleanly)
{
    CHECK(fuzz(import_and_save, bytes_of(json(arena, results)), 200) > 0);
    CHECK(fuzz(import_and_save, bytes_of(json(arena, xml)), 200) > 0);
}
