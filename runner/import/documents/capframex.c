/* A CapFrameX session: several runs, each with PresentMon's columns as parallel arrays. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "core/run/machine.h"
#include "runner/import/choices.h"
#include "runner/import/documents/times.h"
#include "runner/import/presents.h"

#include <math.h>

struct capture {
    struct times frames, dropped, origins;
    struct times quantities[PRESENT_QUANTITIES];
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

static double read_flag(struct json_stream *json)
{
    json_stream_skip(json);
    const char *word = buffer_text(&json->text);
    return text_equal(word, "true") ? 1 : text_equal(word, "false") ? 0 : NAN;
}

static double read_origin(struct json_stream *json)
{
    return json_stream_enter(json, TOKEN_TEXT) ? present_origin_of(buffer_text(&json->text))
                                               : PRESENT_RENDERED;
}

static struct times *times_at(const struct json_stream *json, struct capture *capture)
{
    for (size_t i = 0; i < PRESENT_QUANTITIES; i++)
        for (size_t j = 0; j < PRESENT_NAMES && present_quantities[i].columns[j]; j++)
            if (json_stream_at(json, present_quantities[i].columns[j]))
                return &capture->quantities[i];
    return json_stream_at(json, "MsBetweenPresents") ? &capture->frames : NULL;
}

static bool read_arrays(struct arena *scratch, struct json_stream *json, struct capture *capture,
                        struct error *err)
{
    bool ok = true;
    while (ok && json_stream_member(json)) {
        struct times *times = times_at(json, capture);
        if (times)
            ok = times_read(scratch, json, times, err);
        else if (json_stream_at(json, "Dropped"))
            ok = times_read_with(scratch, json, read_flag, &capture->dropped, err);
        else if (json_stream_at(json, "FrameType"))
            ok = times_read_with(scratch, json, read_origin, &capture->origins, err);
        else
            json_stream_skip(json);
    }
    return ok;
}

/* An array that was not measured is absent, empty or all zeros. */
static bool add_presents(const struct capture *capture, struct presents *presents,
                         struct error *err)
{
    size_t count = capture->frames.count;
    bool measured[PRESENT_QUANTITIES];
    for (size_t i = 0; i < PRESENT_QUANTITIES; i++)
        measured[i] =
            capture->quantities[i].count == count && times_were_measured(capture->quantities[i]);

    for (size_t row = 0; row < count; row++) {
        struct present present = {
            .ms = capture->frames.ms[row],
            .not_displayed = capture->dropped.count == count ? capture->dropped.ms[row] : NAN,
            .origin = capture->origins.count == count
                          ? (enum present_origin)capture->origins.ms[row]
                          : PRESENT_RENDERED,
        };
        for (size_t i = 0; i < PRESENT_QUANTITIES; i++)
            present.quantities[i] = measured[i] ? capture->quantities[i].ms[row] : NAN;
        if (!presents_add(presents, present, err))
            return false;
    }
    return true;
}

static bool read_run(struct arena *arena, struct json_stream *json, struct run *run,
                     struct error *err)
{
    struct arena scratch = { 0 };
    struct capture capture = { 0 };
    struct presents presents;
    bool ok = presents_begin(&presents, err);
    while (ok && json_stream_member(json)) {
        if (json_stream_at(json, "CaptureData") && json->token == TOKEN_OBJECT)
            ok = read_arrays(&scratch, json, &capture, err);
        else
            json_stream_skip(json);
    }
    ok = ok && json_stream_finish(json, false, err) && add_presents(&capture, &presents, err) &&
         presents_finish(arena, &presents, "MsBetweenPresents", run, err);
    presents_free(&presents);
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
