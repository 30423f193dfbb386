/* The results of Android's Macrobenchmark: for each benchmark, the frames of several iterations.
 * Google Benchmark's have the same outline and no frames, and are refused here. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "core/run/machine.h"
#include "runner/import/choices.h"
#include "runner/import/documents/times.h"

#include <string.h>

#define MAX_BENCHMARKS 1000
#define FRAME_METRIC "frameDurationCpuMs"

/* After a benchmark's name, this makes each iteration a run. */
#define APART "[*]"

struct samples {
    struct times times;
    size_t *ends; /* of each iteration */
    size_t iterations;
};

struct benchmark {
    const char *name;
    struct samples frames, overruns;
};

struct results {
    struct arena *arena;
    struct arena scratch;
    struct json_stream *json;
    struct machine machine;
    struct benchmark *benchmarks; /* those with frames */
    size_t count, entries;
    const char *other_metric;
    bool from_google_benchmark;
};

/* Goes to the value of the member of that name. The caller then skips the rest with NULL. */
static bool find_member(struct json_stream *json, const char *key, enum token kind)
{
    while (json_stream_member(json)) {
        if (key && json_stream_at(json, key) && json->token == kind)
            return true;
        json_stream_skip(json);
    }
    return false;
}

static void read_context(struct results *results)
{
    struct json_stream *json = results->json;
    if (!find_member(json, "build", TOKEN_OBJECT))
        return;
    while (json_stream_member(json)) {
        if (json_stream_at(json, "model"))
            results->machine.cpu = json_stream_text(results->arena, json);
        else if (json_stream_at(json, "fingerprint"))
            results->machine.driver = json_stream_text(results->arena, json);
        else
            json_stream_skip(json);
    }
    find_member(json, NULL, TOKEN_STOPPED);
    results->machine.os = "Android";
    results->machine.name = machine_class(results->arena, &results->machine);
}

static bool read_samples(struct results *results, struct samples *samples, struct error *err)
{
    struct json_stream *json = results->json;
    if (!json_stream_enter(json, TOKEN_OBJECT) || !find_member(json, "runs", TOKEN_ARRAY))
        return true;
    while (json_stream_item(json)) {
        size_t before = samples->times.count;
        if (!times_read(&results->scratch, json, &samples->times, err))
            return false;
        if (samples->times.count > before)
            *arena_push(&results->scratch, samples->ends, samples->iterations) =
                samples->times.count;
    }
    find_member(json, NULL, TOKEN_STOPPED);
    return true;
}

static bool read_sampled_metrics(struct results *results, struct benchmark *benchmark,
                                 struct error *err)
{
    struct json_stream *json = results->json;
    bool ok = true;
    while (ok && json_stream_member(json)) {
        if (json_stream_at(json, FRAME_METRIC))
            ok = read_samples(results, &benchmark->frames, err);
        else if (json_stream_at(json, "frameOverrunMs"))
            ok = read_samples(results, &benchmark->overruns, err);
        else
            json_stream_skip(json);
    }
    return ok;
}

static void note_other_metric(struct results *results)
{
    struct json_stream *json = results->json;
    while (json_stream_member(json)) {
        if (!results->other_metric)
            results->other_metric =
                text_clean(results->arena, buffer_text(&json->key), json->key.size);
        json_stream_skip(json);
    }
}

static bool read_benchmark(struct results *results, struct error *err)
{
    struct json_stream *json = results->json;
    struct benchmark benchmark = { 0 };
    while (json_stream_member(json)) {
        bool is_object = json->token == TOKEN_OBJECT;
        results->from_google_benchmark |= json_stream_at(json, "real_time");
        if (json_stream_at(json, "name"))
            benchmark.name = json_stream_text(&results->scratch, json);
        else if (json_stream_at(json, "metrics") && is_object)
            note_other_metric(results);
        else if (!json_stream_at(json, "sampledMetrics") || !is_object)
            json_stream_skip(json);
        else if (!read_sampled_metrics(results, &benchmark, err))
            return false;
    }
    results->entries++;
    if (benchmark.frames.iterations == 0)
        return true;
    if (results->count == MAX_BENCHMARKS)
        return fail(err, ERR_LIMIT, "more than the limit of %d benchmarks", MAX_BENCHMARKS);

    /* Classes can each have a test of the same name. */
    bool taken = !benchmark.name;
    for (size_t i = 0; i < results->count; i++)
        taken |= text_equal(results->benchmarks[i].name, benchmark.name);
    if (taken)
        benchmark.name = arena_printf(&results->scratch, "%s#%zu",
                                      benchmark.name ? benchmark.name : "", results->entries);
    *arena_push(&results->scratch, results->benchmarks, results->count) = benchmark;
    return true;
}

static bool read_results(struct results *results, struct error *err)
{
    struct json_stream *json = results->json;
    while (json_stream_member(json)) {
        if (json_stream_at(json, "context") && json->token == TOKEN_OBJECT) {
            read_context(results);
        } else if (json_stream_at(json, "benchmarks") && json->token == TOKEN_ARRAY) {
            while (json_stream_item(json))
                if (json_stream_enter(json, TOKEN_OBJECT) && !read_benchmark(results, err))
                    return false;
        } else {
            json_stream_skip(json);
        }
    }
    return json_stream_finish(json, false, err);
}

static bool refuse_frameless(const struct results *results, struct error *err)
{
    size_t entries = results->entries;
    if (results->from_google_benchmark)
        return fail(err, ERR_INPUT,
                    "this is Google Benchmark's output, with %zu mean%s and no frames; call "
                    "FG_FRAME() in each iteration and measure it with `framegate run`",
                    entries, text_plural(entries));
    if (results->other_metric)
        return fail(err, ERR_INPUT,
                    "these Macrobenchmark results have no frames, only a value an iteration for "
                    "metrics such as %.100s; measure with FrameTimingMetric, from release 1.1 on",
                    results->other_metric);
    return fail(err, ERR_INPUT, "this JSON is like Macrobenchmark's, but has no frames");
}

static struct times slice(struct times times, size_t start, size_t end)
{
    return end <= times.count ? (struct times){ times.ms + start, end - start }
                              : (struct times){ 0 };
}

static bool add_run(const struct results *results, const struct benchmark *benchmark, size_t start,
                    size_t end, struct imported *imported, struct error *err)
{
    struct arena *arena = results->arena;
    struct run *run = arena_push(arena, imported->runs, imported->count);
    run->machine = results->machine;
    run->source = (struct source){
        .format = "macrobenchmark",
        .frame_time = "CPU time to produce a frame",
        .detail = arena_printf(arena, "stream %.200s, " FRAME_METRIC " in ms",
                               text_head(arena, benchmark->name, 50)),
    };
    const struct companion overrun = {
        .name = "frame_overrun_ms",
        .times = slice(benchmark->overruns.times, start, end),
    };
    return times_to_run(arena, slice(benchmark->frames.times, start, end), &overrun, 1, run, err);
}

static bool add_runs(struct results *results, const char *stream, struct imported *imported,
                     struct error *err)
{
    bool apart = stream && text_ends_with(stream, APART);
    if (apart)
        stream = arena_copy(&results->scratch, stream, strlen(stream) - strlen(APART));
    struct choice *choices = arena_array(&results->scratch, struct choice, results->count);
    for (size_t i = 0; i < results->count; i++)
        choices[i] = (struct choice){ results->benchmarks[i].name,
                                      results->benchmarks[i].frames.times.count };
    size_t picked;
    if (!choices_pick(choices, results->count, stream && *stream ? stream : NULL, &picked, err))
        return false;

    const struct benchmark *benchmark = &results->benchmarks[picked];
    const struct samples *frames = &benchmark->frames;
    if (apart && frames->iterations > SUBMISSION_MAX_RUNS)
        return fail(err, ERR_LIMIT, "more than the limit of %d runs", SUBMISSION_MAX_RUNS);
    for (size_t i = 0; apart && i < frames->iterations; i++)
        if (!add_run(results, benchmark, i ? frames->ends[i - 1] : 0, frames->ends[i], imported,
                     err))
            return false;
    if (apart)
        return true;

    if (!add_run(results, benchmark, 0, frames->times.count, imported, err))
        return false;
    if (frames->iterations > 1)
        run_note(results->arena, imported->runs, "iterations_pooled",
                 "%zu iterations were pooled into one run. A comparison needs their spread, so "
                 "end --stream with " APART " to make each a run.",
                 frames->iterations);
    return true;
}

bool macrobenchmark_read(struct arena *arena, struct json_stream *json,
                         const struct import_options *options, struct imported *imported,
                         struct error *err)
{
    struct results results = { .arena = arena, .json = json };
    bool ok = read_results(&results, err) &&
              (results.count ? add_runs(&results, options->stream, imported, err)
                             : refuse_frameless(&results, err));
    arena_free(&results.scratch);
    return ok;
}
