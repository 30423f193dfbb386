#include "tests/unit/import/importing.h"

#include "core/base/json.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "runner/export/export.h"
#include "runner/import/traces/events.h"
#include "tests/unit/harness/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* Frames of 10 and 20 us. A job crosses from the first into the second, on a pool of two. */
static const char game[] =
    "{'otherData': {'a': [1, {'b': NaN}]}, 'traceEvents': [\n"
    "{'ph':'M','pid':1,'tid':2,'name':'thread_name','args':{'name':'Worker 1'}},\n"
    "{'ph':'M','pid':1,'tid':3,'name':'thread_name','args':{'name':'Worker 2'}},\n"
    "{'ph':'X','pid':1,'tid':1,'ts':100,'dur':2.5,'name':'a/b \\u00e9\\ud83d\\ude00'},\n"
    "{'ph':'X','pid':1,'tid':1,'ts':100,'dur':8,'name':'Frame'},\n"
    "{'ph':'X','pid':1,'tid':1,'ts':130,'dur':8,'name':'Frame'},\n"
    "{'ph':'X','pid':1,'tid':1,'ts':110,'dur':9,'name':'Frame'},\n"
    "{'ph':'E','pid':1,'tid':2,'ts':114},\n"
    "{'ph':'B','pid':1,'tid':2,'ts':107,'name':'job'},\n"
    "{'ph':'X','pid':1,'tid':3,'ts':101,'dur':1,'name':'job'},\n"
    "{'ph':'X','pid':9,'tid':1,'ts':101,'dur':1,'name':'elsewhere'},\n"
    "{'ph':'C','pid':1,'tid':1,'ts':101,'name':'heap','args':{'kb':5}},\n"
    "{'ph':'C','pid':1,'tid':1,'ts':102,'name':'heap','args':{'kb':7}}]}";

static void check_game(struct arena *arena, const struct run *run)
{
    CHECK_EQUAL(run->frame_count, 2);
    CHECK_EQUAL(run->frame_ns[1], 20000);
    CHECK_EQUAL(cell_at(arena, run, "main", "Frame", 0).self_ns, 5500);
    CHECK_EQUAL(cell_at(arena, run, "main", "Frame/a\\/b é😀", 0).total_ns, 2500);
    struct cell first = cell_at(arena, run, "Worker", "job", 0);
    struct cell second = cell_at(arena, run, "Worker", "job", 1);
    CHECK(first.calls == 2 && first.total_ns == 4000 && second.calls == 0 &&
          second.self_ns == 4000);
    size_t count;
    CHECK_TEXT(run->counters[0].name, "heap");
    CHECK_NEAR(counter_readings(arena, run->counters, &count)->value, 7, 0);
}

/* Two loads overlap and end out of order, one on another thread. Their ids recur in another
 * category, one end has no begin, and one begin has no end. */
static const char async[] =
    "[{'ph':'b','pid':1,'tid':1,'ts':0,'name':'Frame','cat':'Dart','id':'1'},\n"
    "{'ph':'b','pid':1,'tid':1,'ts':1,'name':'load','cat':'io','id':'1'},\n"
    "{'ph':'X','pid':1,'tid':1,'ts':1,'dur':3,'name':'BUILD'},\n"
    "{'ph':'e','pid':1,'tid':1,'ts':2,'name':'load','cat':'io','id':'0'},\n"
    "{'ph':'e','pid':1,'tid':1,'ts':5,'cat':'Dart','id':'1'},\n"
    "{'ph':'b','pid':1,'tid':1,'ts':10,'name':'Frame','cat':'Dart','id':'2'},\n"
    "{'ph':'S','pid':1,'tid':1,'ts':11,'name':'load','cat':'io','id2':{'local':'2'}},\n"
    "{'ph':'e','pid':1,'tid':2,'ts':13,'name':'load','cat':'io','id':'1'},\n"
    "{'ph':'F','pid':1,'tid':1,'ts':18,'name':'load','cat':'io','id2':{'local':'2'}},\n"
    "{'ph':'b','pid':1,'tid':1,'ts':30,'name':'Frame','cat':'Dart','id':'3'}]";

TEST(async_events_mark_frames_and_are_waits_of_their_own_role)
{
    struct run run = imported(arena, json(arena, async), NULL);
    CHECK(run.frame_count == 2 && run.frame_ns[0] == 10000 && run.frame_ns[1] == 20000);
    CHECK_EQUAL(cell_at(arena, &run, "main", "BUILD", 0).self_ns, 3000);
    CHECK_EQUAL(cell_at(arena, &run, "async", "Frame", 0).total_ns, 5000);
    CHECK_EQUAL(cell_at(arena, &run, "async", "Frame", 1).calls, 0);
    CHECK_EQUAL(cell_at(arena, &run, "async", "load", 0).total_ns, 12000);
    CHECK_EQUAL(cell_at(arena, &run, "async", "load", 1).total_ns, 7000);
    CHECK(run_find_block(&run, "async", "load")->wait && run.note_count == 0);
    CHECK(fuzz(import_and_save, bytes_of(json(arena, async)), 200) > 0);
}

TEST(a_frame_that_is_both_async_and_a_span_is_marked_once)
{
    const char *both = "[{'ph':'b','ts':0,'name':'Frame'},{'ph':'X','ts':1,'dur':1,'name':'Frame'},"
                       "{'ph':'b','ts':7,'name':'Frame'},{'ph':'X','ts':9,'dur':1,'name':'Frame'}]";
    struct run run = imported(arena, json(arena, both), NULL);
    CHECK(run.frame_count == 1 && run.frame_ns[0] == 8000);
}

TEST(a_trace_is_cut_into_frames_whatever_the_order_of_its_events)
{
    struct run run = imported(arena, json(arena, game), NULL);
    check_game(arena, &run);
    CHECK_TEXT(run.source.detail, "marker Frame in process 1, times in us");
    CHECK_TEXT(run.notes[0].message, "Left out 1 event of other processes.");
}

static const char *exported(struct arena *arena, void (*write)(FILE *, const struct run *),
                            const struct run *run)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    write(file, run);
    fclose(file);
    const char *copy = arena_text(arena, text);
    free(text);
    return copy;
}

TEST(an_exported_run_reads_back)
{
    struct run run = imported(arena, json(arena, game), NULL);
    struct run again = imported(arena, exported(arena, export_trace, &run), NULL);
    check_game(arena, &again);

    CHECK_TEXT(exported(arena, export_csv, &run),
               "frame_ms,\"main:Frame_ms\",\"main:Frame/a\\/b é😀_ms\",\"Worker:job_ms\",\"heap\"\n"
               "0.010000,0.008000,0.002500,0.004000,7\n0.020000,0.009000,,0.004000,\n");
    run = imported(arena, "frame_ms,\"=1+\"\"x\"\"_ms\"\n2,1\n", NULL);
    CHECK_CONTAINS(exported(arena, export_csv, &run), ",\"'=1+\"\"x\"\"_ms\"\n");
}

TEST(exported_frames_meet_exactly_when_a_viewer_adds_doubles)
{
    struct run run = imported(arena, "frame_ns\n100\n200\n400\n700\n1100\n", NULL);
    json_t *trace = json_loads(exported(arena, export_trace, &run), 0, NULL);
    json_t *events = json_object_get(trace, "traceEvents");
    size_t frames = 0, meeting = 0;
    double end_us = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        if (!json_object_get(event, "dur"))
            continue;
        double start_us = json_number_value(json_object_get(event, "ts"));
        frames++;
        meeting += start_us == end_us;
        end_us = start_us + json_number_value(json_object_get(event, "dur"));
    }
    json_decref(trace);
    CHECK(frames == 5 && meeting == 5);
}

static const char script[] =
    "[{'args':{'name':'0x55 cat:(0)'},'name':'thread_name','ph':'M','tid':85},\n"
    "{'ph':'B','tid':85,'ts':0,'name':'frame Ci'},{'ph':'B','tid':85,'ts':1,'name':'@m::f Cu'},\n"
    "{'ph':'B','tid':85,'ts':2,'name':'@m::f Cu'},{'ph':'E','tid':85,'ts':3,'name':'@m::f Cu'},\n"
    "{'ph':'E','tid':85,'ts':6,'name':'frame Ci'},{'ph':'B','tid':85,'ts':7,'name':'frame Ci'},\n"
    "{'ph':'B','tid':85,'ts':9,'na";

TEST(a_script_that_recurses_panics_and_is_cut_short_is_read)
{
    struct run run = imported(arena, json(arena, script), NULL);
    struct cell cell = cell_at(arena, &run, "main", "frame/m::f", 0);
    CHECK(run.frame_count == 1 && cell.calls == 2 && cell.total_ns == 5000 && cell.self_ns == 5000);
    CHECK_TEXT(run.notes[0].code, "unbalanced");
    CHECK_TEXT(run.notes[1].code, "cut_line");
}

TEST(a_trace_without_a_clear_marker_lists_the_options)
{
    struct buffer text = { 0 };
    for (int i = 0; i < 10; i++)
        buffer_printf(&text, "%c{'ph':'i','pid':%d,'ts':%d,'name':'draw it'}", i ? ',' : '[', i % 2,
                      i);
    struct bytes trace = bytes_of(json(arena, buffer_finish(&text, arena)));
    struct imported found;
    struct import_options options = { 0 };
    CHECK(!import_all(arena, trace, options, &found, err));
    CHECK_CONTAINS(err->message, "--frame-marker 'draw it'");
    options.frame_marker = "draw it";
    CHECK(!import_all(arena, trace, options, &found, err));
    CHECK_CONTAINS(err->message, "4 frames   --stream 1");
    options.stream = "1";
    CHECK(import_all(arena, trace, options, &found, err));
    CHECK_EQUAL(found.runs->frame_ns[3], 2000);

    CHECK_CONTAINS(refusal(arena, json(arena, "[{'ph':'i','ts':1}]"), NULL), "has no frames");
    CHECK_CONTAINS(refusal(arena, json(arena, "[{'ph':'i',\n'ts':1,5,'name':'frame'}]"), NULL),
                   "line 2: the JSON is damaged");
}

static const char tracy[] = "name,src_file,src_line,ns_since_start,exec_time_ns,thread,value\n"
                            "Pool<1,2,3,4>,a.cpp,9,1200,300,1,tile 0, lod 0\n"
                            "Total,a.cpp,9,1100,50,2,\n"
                            "Frame,a.cpp,3,1000,900,1,\nFrame,a.cpp,3,3000,900,1,\n"
                            "Frame,,,2000,,,100.0\n";

TEST(tracy_names_may_hold_commas_and_its_plots_mark_no_frame)
{
    struct run run = imported(arena, tracy, NULL);
    CHECK(run.frame_count == 1 && run.frame_ns[0] == 2000 && run.counter_count == 1);
    CHECK_EQUAL(cell_at(arena, &run, "main", "Frame/Pool<1,2,3,4>", 0).total_ns, 300);
    CHECK_EQUAL(cell_at(arena, &run, "other", "Total", 0).total_ns, 50);
    CHECK_CONTAINS(refusal(arena, "name,src_file,src_line,total_ns,total_perc\na,b,1,2,3\n", NULL),
                   "tracy-csvexport -u");
}

TEST(tracy_names_arrive_as_written_and_text_may_have_several_lines)
{
    struct run run = imported(arena,
                              "name,src_file,src_line,ns_since_start,exec_time_ns,thread,value\n"
                              "map<a, b> ,a.cpp,9,1100,100,1,\"rock.png\n512 [0x200], and\n\nmore\n"
                              "# \"x\" y,a.cpp,9,1300,100,1,\n\"x\" y,a.cpp,9,1500,100,1,\n"
                              "Frame,a.cpp,3,1000,900,1,\nFrame,a.cpp,3,3000,900,1,\n",
                              NULL);
    CHECK_EQUAL(cell_at(arena, &run, "main", "Frame/map<a, b> ", 0).total_ns, 100);
    CHECK_EQUAL(cell_at(arena, &run, "main", "Frame/# \"x\" y", 0).total_ns, 100);
    CHECK_EQUAL(cell_at(arena, &run, "main", "Frame/\"x\" y", 0).total_ns, 100);
    CHECK_CONTAINS(
        refusal(arena, arena_printf(arena, "%sFrame,a.cpp,3,9,9,1,\nx,y\n", tracy), NULL),
        "line 8: expected a zone's");
}

/* Each event is "PHASE NAME THREAD TIME [DURATION]". */
static struct run trace_of(struct arena *arena, const char *events)
{
    struct buffer text = { 0 };
    struct words list = text_split(arena, events, ",");
    for (size_t i = 0; i < list.count; i++) {
        struct words parts = text_split(arena, list.items[i], " ");
        buffer_printf(&text, "%c{'ph':'%s','name':'%s','tid':%s,'ts':%s,'dur':%s}", i ? ',' : '[',
                      parts.items[0], parts.items[1], parts.items[2], parts.items[3],
                      parts.count > 4 ? parts.items[4] : "0");
    }
    return imported(arena, json(arena, buffer_finish(&text, arena)), NULL);
}

TEST(spans_nest_rightly_when_they_touch_overlap_or_share_a_time)
{
    static const char *const cases[][3] = {
        { "X a 1 10 21, X b 1 30 50", "frame/a", "frame/b" },
        { "X a 1 10 20, X b 1 30 50", "frame/a", "frame/b" },
        { "X a 1 10 69, X b 1 30 50", "frame/a", "frame/a/b" },
        { "X a 1 10 21, B b 1 30, E b 1 80", "frame/a", "frame/b" },
        { "B a 1 10, X b 1 30 50, E a 1 31", "frame/a", "frame/b" },
        { "B a 1 10, E a 1 30, X b 1 30 50", "frame/a", "frame/b" },
        { "B b 1 30, E b 1 80, X a 1 30 60", "frame/a", "frame/a/b" },
        { "B a 1 30, X b 1 30 50, E a 1 90", "frame/a", "frame/a/b" },
        { "B a 1 30, E a 1 30, B b 1 30, E b 1 80", "frame/a", "frame/b" },
        { "X c 1 2 1, X d 1 1 3, X b 1 30 50, X a 1 30 50", "frame/a", "frame/a/b" },
        { "X d 1 1 3, X c 1 2 1, X a 1 30 50, X b 1 30 50", "frame/a", "frame/a/b" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run run = trace_of(
            arena, arena_printf(arena, "%s, X frame 1 0 95, X frame 1 100 95", cases[i][0]));
        CHECK_EQUAL(cell_at(arena, &run, "main", cases[i][1], 0).calls, 1);
        CHECK_NEAR((double)cell_at(arena, &run, "main", cases[i][2], 0).total_ns, 50000, 1000);
        CHECK_EQUAL(run.note_count, 0);
    }
    struct run run = trace_of(arena, "X frame 1 0 95, X a 1 10 40, X b 1 30 50, X frame 1 100 95");
    CHECK_TEXT(run.notes[0].code, "overlapping");
}

TEST(a_marker_ends_frames_on_one_thread_and_not_inside_itself)
{
    struct run run =
        trace_of(arena, "X frame 2 4 5, X frame 2 14 5, X frame 2 24 5, X frame 2 34 5,"
                        "X frame 1 0 9, X frame 1 2 1, X frame 1 10 9, X frame 1 20 9");
    CHECK(run.frame_count == 2 && run.frame_ns[0] == 10000 && run.frame_ns[1] == 10000);
    CHECK_EQUAL(cell_at(arena, &run, "main", "frame", 1).total_ns, 9000);
    CHECK_TEXT(run.notes[0].code, "marker_on_threads");
}

TEST(bevys_frames_are_found_and_a_name_with_stray_backslashes_is_kept)
{
    struct run run = imported(arena,
                              json(arena, "[{'ph':'X','ts':0,'dur':5,'name':'update: "
                                          "'},{'ph':'X','ts':1,'dur':2,'name':'C:\\new\\quux'},{'"
                                          "ph':'X','ts':9,'dur':5,'name':'update: '}]"),
                              NULL);
    CHECK_EQUAL(cell_at(arena, &run, "main", "update: /C:\\\\new\\\\quux", 0).total_ns, 2000);
}

TEST(events_come_back_in_order_from_any_number_of_batches)
{
    for (size_t in_memory = 1; in_memory < 10000; in_memory *= 5) {
        struct random random = { in_memory };
        struct events *events = events_new(in_memory);
        size_t count = MIN(in_memory * 7 + 3, 8000), seen = 0;
        for (size_t i = 0; i < count; i++)
            CHECK(events_add(events,
                             (struct event){ .time_ns = (int64_t)random_below(&random, 50),
                                             .sequence = (uint32_t)i },
                             err));
        CHECK(events_sort(events, err));
        struct event last = { .time_ns = -1 }, event;
        for (bool more; events_next(events, &event, &more, err) && more; last = event, seen++)
            CHECK(event.time_ns > last.time_ns ||
                  (event.time_ns == last.time_ns && event.sequence > last.sequence));
        events_free(events);
        CHECK_EQUAL(seen, count);
    }
}

TEST(damaged_traces_are_read_or_refused_cleanly)
{
    CHECK(fuzz(import_and_save, bytes_of(json(arena, game)), 400) > 0);
    CHECK(fuzz(import_and_save, bytes_of(json(arena, script)), 200) > 0);
    CHECK(fuzz(import_and_save, bytes_of(tracy), 200) > 0);
}
