/* From Unity's performance tests to runs. A test is a stream. One of its groups holds the frames,
 * and the others that were sampled in every frame are its blocks and counters. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "core/run/machine.h"
#include "core/run/path.h"
#include "runner/import/choices.h"
#include "runner/import/documents/unity_results.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define MAX_LISTED 20
#define RATE_GROUP "FPS"

static bool was_cut(const struct unity_group *group)
{
    return group->samples.count == 1 && group->measured > 1;
}

/* A group of one sample is a figure for the whole test. */
static bool may_hold_frames(const struct unity_group *group)
{
    return group->samples.count > 1 && (group->is_time || csv_same_name(group->name, RATE_GROUP));
}

/* Measure.Frames() names its group FrameTime, and its Scope() Time. NULL if the test has none. */
static const struct unity_group *find_frames(const struct unity_test *test, const char *wanted)
{
    const char *const names[] = { wanted ? wanted : "FrameTime", "Time", RATE_GROUP };
    for (size_t name = 0; name < (wanted ? 1 : COUNT(names)); name++)
        for (size_t i = 0; i < test->group_count; i++)
            if (csv_same_name(test->groups[i].name, names[name]) &&
                may_hold_frames(&test->groups[i]))
                return &test->groups[i];
    return NULL;
}

static bool is_chosen(const struct unity_test *test, const char *stream)
{
    return !stream || strcasecmp(test->name, stream) == 0;
}

static bool refuse_frameless(struct unity_results *results, const struct import_options *options,
                             struct error *err)
{
    struct arena *arena = &results->arena;
    struct choice others[MAX_LISTED];
    struct words names = { 0 };
    const struct unity_group *cut = NULL;
    for (size_t test = 0; test < results->count; test++) {
        for (size_t i = 0; i < results->tests[test].group_count; i++) {
            const struct unity_group *group = &results->tests[test].groups[i];
            if (!cut && was_cut(group))
                cut = group;
            if (is_chosen(&results->tests[test], options->stream) && may_hold_frames(group) &&
                names.count < MAX_LISTED && !words_have(names, group->name)) {
                others[names.count] = (struct choice){ group->name, group->samples.count };
                words_add(arena, &names, group->name);
            }
        }
    }
    if (names.count > 0)
        return fail(err, ERR_INPUT,
                    "there are no frames in a sample group named %.200s; choose one of these:%s",
                    options->frame_column ? options->frame_column
                                          : "FrameTime, Time or " RATE_GROUP,
                    choices_list(arena, "frame-column", others, names.count));
    if (cut)
        return fail(err, ERR_INPUT,
                    "these Unity results have no frames: %.200s keeps 1 of its %.0f samples. Give "
                    "the test runner's XML, or its PerformanceTestResults.json",
                    cut->name, cut->measured);
    return fail(err, ERR_INPUT,
                "these Unity results have no frames; record some with Measure.Frames()");
}

/* Markers are sampled by an object of their own, which can see a frame more or fewer. */
static struct companion companion_of(struct arena *arena, const struct unity_group *group,
                                     size_t frames)
{
    struct companion companion = { .name = group->name,
                                   .times = { arena_array(arena, double, frames), frames } };
    for (size_t i = 0; i < frames; i++)
        companion.times.ms[i] = i < group->samples.count ? group->samples.ms[i] : NAN;
    if (group->is_time) {
        const char *lowercase = text_lowercase(arena, group->name);
        companion.name = path_join(arena, NULL, group->name);
        companion.wait = strstr(lowercase, "wait") != NULL;
        bool is_gpu = !companion.wait && strstr(lowercase, "gpu") && strstr(lowercase, "time");
        companion.thread = is_gpu ? "gpu" : MAIN_THREAD;
    }
    return companion;
}

static struct machine copy_machine(struct arena *arena, struct machine machine)
{
    machine.cpu = arena_text(arena, machine.cpu);
    machine.gpu = arena_text(arena, machine.gpu);
    machine.os = arena_text(arena, machine.os);
    machine.name = machine_class(arena, &machine);
    return machine;
}

static bool add_run(struct arena *arena, struct unity_results *results,
                    const struct unity_test *test, const struct unity_group *frames,
                    struct run *run, struct error *err)
{
    struct arena *scratch = &results->arena;
    size_t frame_count = frames->samples.count, count = 0;
    struct companion *companions = arena_array(scratch, struct companion, test->group_count);
    struct words unmatched = { 0 };
    for (const struct unity_group *group = test->groups; group < test->groups + test->group_count;
         group++) {
        size_t samples = group->samples.count;
        if (group == frames || samples == 1)
            continue;
        if (samples + 1 >= frame_count && samples <= frame_count + 1)
            companions[count++] = companion_of(scratch, group, frame_count);
        else if (unmatched.count < MAX_LISTED)
            words_add(scratch, &unmatched, text_head(scratch, group->name, 40));
    }
    struct times times = companion_of(scratch, frames, frame_count).times;
    for (size_t i = 0; !frames->is_time && i < frame_count; i++)
        times.ms[i] = times.ms[i] > 0 ? 1000 / times.ms[i] : NAN;

    run->machine = copy_machine(arena, results->machine);
    run->source = (struct source){
        .format = "unity",
        .frame_time =
            arena_printf(arena, "Unity's sample group %s", text_head(arena, frames->name, 50)),
        .detail = arena_printf(arena, "stream %s%s", text_tail(arena, test->name, 100),
                               frames->is_time ? "" : ", as the inverse of each rate"),
    };
    if (unmatched.count)
        run_note(arena, run, "cells_skipped",
                 "Left out sample groups that do not have one sample a frame: %s.",
                 text_list(scratch, unmatched));
    return times_to_run(arena, times, companions, count, run, err);
}

static bool add_runs(struct arena *arena, struct unity_results *results,
                     const struct import_options *options, struct imported *imported,
                     struct error *err)
{
    struct table numbers = { 0 };
    struct choice *choices = arena_array(&results->arena, struct choice, results->count);
    bool names_frameless = false;
    for (size_t i = 0; i < results->count; i++) {
        const struct unity_test *test = &results->tests[i];
        const struct unity_group *frames = find_frames(test, options->frame_column);
        names_frameless |= !frames && options->stream && is_chosen(test, options->stream);
        if (frames)
            choices[table_intern(&results->arena, &numbers, test->name, strlen(test->name))] =
                (struct choice){ test->name, frames->samples.count };
    }
    size_t picked;
    if (numbers.count == 0 || !choices_pick(choices, numbers.count, options->stream, &picked, err))
        return (numbers.count == 0 || names_frameless) && refuse_frameless(results, options, err);

    for (size_t i = 0; i < results->count; i++) {
        const struct unity_test *test = &results->tests[i];
        const struct unity_group *frames = find_frames(test, options->frame_column);
        if (!frames || !text_equal(test->name, choices[picked].name))
            continue;
        if (imported->count == SUBMISSION_MAX_RUNS)
            return fail(err, ERR_LIMIT, "more than the limit of %d runs", SUBMISSION_MAX_RUNS);
        if (!add_run(arena, results, test, frames,
                     arena_push(arena, imported->runs, imported->count), err))
            return false;
    }
    return true;
}

bool unity_json_read(struct arena *arena, struct json_stream *json,
                     const struct import_options *options, struct imported *imported,
                     struct error *err)
{
    struct unity_results results = { 0 };
    bool ok = unity_results_read(&results, json, err) &&
              add_runs(arena, &results, options, imported, err);
    arena_free(&results.arena);
    return ok;
}

bool unity_log_read(struct arena *arena, struct json_stream *json,
                    const struct import_options *options, struct imported *imported,
                    struct error *err)
{
    struct unity_results results = { 0 };
    bool ok = unity_results_find(&results, json, err) &&
              add_runs(arena, &results, options, imported, err);
    arena_free(&results.arena);
    return ok;
}
