/* A CapFrameX session: several runs, each with PresentMon's columns as parallel arrays. */
#include "runner/import/readers.h"

#include "core/run/machine.h"
#include "runner/import/choices.h"
#include "runner/import/documents/times.h"

static const struct {
    const char *member;
    struct companion companion;
} arrays[] = {
    { "CpuActive", { .thread = MAIN_THREAD, .name = "cpu_busy" } },
    { "MsInPresentAPI", { .thread = MAIN_THREAD, .name = "cpu_wait", .wait = true } },
    { "GpuActive", { .thread = "gpu", .name = "gpu_busy" } },
    { "MsUntilDisplayed", { .name = "until_displayed_ms" } },
};

struct capture {
    struct times frames;
    struct companion companions[COUNT(arrays)];
};

static struct machine read_info(struct arena *arena, struct json_stream *json)
{
    struct machine machine = { 0 };
    while (json_stream_member(json)) {
        const char **fact = json_stream_at(json, "Processor")           ? &machine.cpu
                            : json_stream_at(json, "GPU")               ? &machine.gpu
                            : json_stream_at(json, "OS")                ? &machine.os
                            : json_stream_at(json, "BaseDriverVersion") ? &machine.driver
                                                                        : NULL;
        if (fact)
            *fact = json_stream_text(arena, json);
        else
            json_stream_skip(json);
    }
    machine.name = machine_class(arena, &machine);
    return machine;
}

static bool read_arrays(struct arena *scratch, struct json_stream *json, struct capture *capture,
                        struct error *err)
{
    while (json_stream_member(json)) {
        struct times *times = json_stream_at(json, "MsBetweenPresents") ? &capture->frames : NULL;
        for (size_t i = 0; i < COUNT(arrays); i++)
            if (json_stream_at(json, arrays[i].member))
                times = &capture->companions[i].times;
        if (!times)
            json_stream_skip(json);
        else if (!times_read(scratch, json, times, err))
            return false;
    }
    return true;
}

static bool read_run(struct arena *arena, struct json_stream *json, struct run *run,
                     struct error *err)
{
    struct arena scratch = { 0 };
    struct capture capture = { 0 };
    for (size_t i = 0; i < COUNT(arrays); i++)
        capture.companions[i] = arrays[i].companion;

    bool ok = true;
    while (ok && json_stream_member(json)) {
        if (json_stream_at(json, "CaptureData") && json->token == TOKEN_OBJECT)
            ok = read_arrays(&scratch, json, &capture, err);
        else
            json_stream_skip(json);
    }
    ok = ok && json_stream_finish(json, false, err) &&
         times_to_run(arena, capture.frames, capture.companions, COUNT(arrays), run, err);
    arena_free(&scratch);
    return ok;
}

static bool read_runs(struct arena *arena, struct json_stream *json, struct imported *imported,
                      struct error *err)
{
    while (json_stream_item(json)) {
        size_t index = imported->count;
        if (index == SUBMISSION_MAX_RUNS)
            return fail(err, ERR_LIMIT, "more than the limit of %d runs", SUBMISSION_MAX_RUNS);
        if (json_stream_enter(json, TOKEN_OBJECT) &&
            !read_run(arena, json, arena_push(arena, imported->runs, imported->count), err))
            return fail_within(err, "Runs[%zu]", index);
    }
    return true;
}

bool capframex_read(struct arena *arena, struct json_stream *json,
                    const struct import_options *options, struct imported *imported,
                    struct error *err)
{
    struct machine machine = { 0 };
    while (json_stream_member(json)) {
        if (json_stream_at(json, "Info") && json->token == TOKEN_OBJECT)
            machine = read_info(arena, json);
        else if (!json_stream_at(json, "Runs") || json->token != TOKEN_ARRAY)
            json_stream_skip(json);
        else if (!read_runs(arena, json, imported, err))
            return false;
    }
    if (!json_stream_finish(json, false, err))
        return false;
    if (imported->count == 0)
        return fail(err, ERR_INPUT, "this CapFrameX session holds no runs");

    struct choice *choices = arena_array(arena, struct choice, imported->count);
    for (size_t i = 0; i < imported->count; i++) {
        struct run *run = &imported->runs[i];
        choices[i] = (struct choice){ arena_printf(arena, "Runs[%zu]", i), run->frame_count };
        run->machine = machine;
        run->source = (struct source){
            .format = "capframex",
            .frame_time = "between presents",
            .detail = arena_printf(arena, "stream %s, MsBetweenPresents in ms", choices[i].name),
        };
    }
    if (!options->stream)
        return true;
    size_t picked;
    if (!choices_pick(choices, imported->count, options->stream, &picked, err))
        return false;
    imported->runs += picked;
    imported->count = 1;
    return true;
}
