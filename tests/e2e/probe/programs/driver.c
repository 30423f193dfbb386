/* Prints runs as JSON, with every cell, which `framegate show` sums away.
 *
 *     probe-driver read STREAM
 *     probe-driver pair BASE_COMMAND HEAD_COMMAND OPTIONS_AS_JSON
 */
#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "runner/import/raw_stream.h"
#include "runner/measure/lockstep.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

static json_t *times_to_json(const int64_t *ns, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; ns && i < count; i++)
        json_array_append_new(array, json_integer(ns[i]));
    return array;
}

static json_t *block_to_json(struct arena *arena, const struct block *block)
{
    size_t count;
    json_t *cell_list = json_array(), *span_list = json_array();
    const struct cell *cells = block_cells(arena, block, &count);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            cell_list, json_pack("{sIsIsIsI}", "frame", (json_int_t)cells[i].frame, "calls",
                                 (json_int_t)cells[i].calls, "self", (json_int_t)cells[i].self_ns,
                                 "total", (json_int_t)cells[i].total_ns));
    const struct span *spans = block_spans(arena, block, &count);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(span_list, json_pack("{sIsIsI}", "lane", (json_int_t)spans[i].lane,
                                                   "start", (json_int_t)spans[i].start_ns,
                                                   "duration", (json_int_t)spans[i].duration_ns));
    return json_pack("{sbsoso}", "wait", block->wait, "cells", cell_list, "spans", span_list);
}

static json_t *counter_to_json(struct arena *arena, const struct counter *counter)
{
    size_t count;
    json_t *list = json_array();
    const struct reading *readings = counter_readings(arena, counter, &count);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("[if]", (int)readings[i].frame, readings[i].value));
    return list;
}

static json_t *logs_to_json(const struct run *run)
{
    json_t *list = json_array();
    for (size_t i = 0; i < run->log_count; i++) {
        struct log_message log = run->logs[i];
        json_array_append_new(list, json_pack("{sisIssss}", "frame", (int)log.frame, "time",
                                              (json_int_t)log.time_ns, "thread", log.thread, "text",
                                              log.text));
    }
    return list;
}

static json_t *run_to_json(struct arena *arena, const struct run *run)
{
    json_t *blocks = json_object(), *counters = json_object();
    for (size_t i = 0; i < run->block_count; i++) {
        const struct block *block = &run->blocks[i];
        const char *key = arena_printf(arena, "%s:%s", block->thread, block->path);
        json_object_set_new(blocks, key, block_to_json(arena, block));
    }
    for (size_t i = 0; i < run->counter_count; i++)
        json_object_set_new(counters, run->counters[i].name,
                            counter_to_json(arena, &run->counters[i]));

    json_t *object = json_pack("{soso}", "blocks", blocks, "counters", counters);
    json_object_set_new(object, "frames", times_to_json(run->frame_ns, run->frame_count));
    json_object_set_new(object, "cpu", times_to_json(run->cpu_ns, run->frame_count));
    json_object_set_new(object, "main_cpu", times_to_json(run->main_cpu_ns, run->frame_count));
    json_object_set_new(object, "delays", times_to_json(run->delay_ns, run->frame_count));
    json_object_set_new(object, "startup", json_integer(run->startup_ns));
    json_object_set_new(object, "shutdown", json_integer(run->shutdown_ns));
    json_object_set_new(object, "logs", logs_to_json(run));
    json_object_set_new(object, "notes", notes_to_json(run->notes, run->note_count));
    json_object_set_new(object, "checksum", json_text(run->checksum));
    json_object_set_new(object, "clock", json_text(run->source.detail));
    json_object_set_new(object, "schedule", json_text(schedule_names[run->schedule]));
    json_object_set_new(object, "side", json_text(side_names[run->side]));
    return object;
}

static json_t *read_stream(struct arena *arena, const char *path)
{
    struct error err;
    struct run run;
    FILE *file = file_open(path, &err);
    bool ok = file && raw_stream_read(arena, file, &run, &err);
    if (file)
        fclose(file);
    return ok ? run_to_json(arena, &run) : json_from_error(&err);
}

static bool read_options(struct arena *arena, const char *text, struct lockstep_options *options,
                         double *timeout_s, struct error *err)
{
    bool head_starts = false, head_goes = false;
    const struct field fields[] = {
        { "head_starts_first", .flag = &head_starts },
        { "head_goes_first", .flag = &head_goes },
        { "frames_per_turn", .count = &options->turns.frames },
        { "freeze", .flag = &options->freeze },
        { "longest_turn_s", .number = &options->longest_turn_s },
        { "timeout_s", .number = timeout_s },
    };
    json_t *object = json_parse((struct bytes){ (const uint8_t *)text, strlen(text) }, 100, err);
    bool ok = object && fields_read(arena, object, fields, COUNT(fields), err);
    json_decref(object);
    options->starts_first = head_starts ? SIDE_HEAD : SIDE_BASE;
    options->goes_first = head_goes ? SIDE_HEAD : SIDE_BASE;
    return ok;
}

static json_t *side_to_json(struct arena *arena, const struct lockstep_side *side)
{
    json_t *object = run_to_json(arena, &side->run);
    json_object_set_new(object, "parked_cpu_share", json_figure(side->parked_cpu_share));
    json_object_set_new(object, "peak_memory",
                        json_integer((json_int_t)side->run.peak_memory_bytes));
    return object;
}

static json_t *run_pair(struct arena *arena, char **arguments)
{
    static const char *const obstacles[] = {
        [OBSTACLE_NO_TURNS] = "no_turns",
        [OBSTACLE_SECOND_INSTANCE] = "second_instance",
        [OBSTACLE_STALL] = "stall",
        [OBSTACLE_NO_FREEZE] = "no_freeze",
    };
    struct error err;
    struct lockstep_options options = { 0 };
    struct workload base = { .launch.shell = arguments[0], .timeout_s = 60 };
    if (!read_options(arena, arguments[2], &options, &base.timeout_s, &err))
        return json_from_error(&err);
    struct workload head = base;
    head.launch.shell = arguments[1];

    struct lockstep_pair pair;
    if (lockstep_run(arena, &base, &head, &options, &pair, &err))
        return json_pack("{soso}", "base", side_to_json(arena, &pair.base), "head",
                         side_to_json(arena, &pair.head));
    json_t *failure = json_from_error(&err);
    json_object_set_new(failure, "obstacle", json_text(obstacles[pair.obstacle]));
    json_object_set_new(failure, "failed_side", json_text(side_names[pair.failed_side]));
    return failure;
}

int main(int argc, char **argv)
{
    struct arena arena = { 0 };
    interrupt_catch();
    json_t *result = NULL;
    if (argc == 3 && text_equal(argv[1], "read"))
        result = read_stream(&arena, argv[2]);
    else if (argc == 5 && text_equal(argv[1], "pair"))
        result = run_pair(&arena, argv + 2);

    int failed = !result || json_dumpf(result, stdout, JSON_COMPACT) != 0;
    json_decref(result);
    arena_free(&arena);
    return failed;
}
