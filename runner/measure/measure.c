#include "runner/measure/measure.h"

#include "core/base/text.h"
#include "core/run/machine.h"
#include "runner/console/console.h"
#include "runner/import/formats.h"
#include "runner/measure/events.h"
#include "runner/measure/hook.h"
#include "runner/measure/inject.h"
#include "runner/measure/loading.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

/* A program is stopped when its file passes this size. The probe's is larger than the run that it
 * becomes, since each thread writes its own cells; other tools write text. */
#define MAX_STREAM_BYTES ((uint64_t)768 << 20)
#define MAX_CAPTURE_BYTES ((uint64_t)16 << 30)

bool measure_prepare(const struct workload *workload, struct measurement *measurement,
                     struct error *err)
{
    *measurement = (struct measurement){ .workload = *workload };
    measurement->scratch = folder_make_temporary(&measurement->arena, err);
    if (measurement->scratch &&
        setup_begin(workload, measurement->scratch, &measurement->setup, err))
        return true;
    measure_abandon(measurement);
    return false;
}

static void instruct_probe(struct measurement *measurement, struct launch *launch)
{
    struct arena *arena = &measurement->arena;
    const struct workload *workload = &measurement->workload;
    bool trains = workload->trains || workload->build.instrumented == KNOWN_TRUE;
    inject_variable(arena, launch, "FRAMEGATE_STREAM", measurement->stream_path);
    inject_variable(arena, launch, "FRAMEGATE_FRAMES",
                    workload->frames ? arena_printf(arena, "%zu", workload->frames) : NULL);
    inject_variable(arena, launch, "FRAMEGATE_PROGRAM",
                    workload_only_binary_records(workload) ? file_name(workload->program) : NULL);
    inject_variable(arena, launch, "FRAMEGATE_TRAINING", trains ? "1" : NULL);
    if (workload->machine.cpu_quota > 0) /* which can hold a run back on a quiet machine too */
        inject_variable(arena, launch, "FRAMEGATE_DELAYS", "1");
    inject_variable(arena, launch, "FRAMEGATE_FRAME_MARKER", workload->import.frame_marker);
    inject_variable(arena, launch, "FRAMEGATE_SECTION_MARKER", workload->import.section_marker);
    inject_variable(arena, launch, "FRAMEGATE_LOADING_MARKER", workload->import.loading_marker);
}

bool measure_launch(struct measurement *measurement, const char *variable, struct error *err)
{
    struct arena *arena = &measurement->arena;
    const struct workload *workload = &measurement->workload;
    measurement->stream_path = file_join(arena, measurement->scratch, "run.fgraw");
    struct launch launch = workload->launch;
    launch.scratch = measurement->scratch;
    inject_change(arena, &launch, variable);
    instruct_probe(measurement, &launch);
    if (workload->capture) {
        measurement->capture = capture_expect(arena, launch.folder, workload->capture);
        measurement->stream_path = measurement->capture.path;
    }
    launch.limited_file = measurement->stream_path;
    launch.max_file_bytes = workload->capture ? MAX_CAPTURE_BYTES : MAX_STREAM_BYTES;

    if ((workload->capture || events_prepare(arena, measurement->stream_path, err)) &&
        hook_inject(arena, workload, &launch, err) &&
        (!workload->sampling.period_ns ||
         inject_sampler(arena, &launch, &workload->sampling, err))) {
        measurement->started_at = clock_timestamp(arena);
        measurement->deadline = clock_seconds() + workload->timeout_s;
        measurement->process = process_start(&launch, err);
    }
    if (measurement->process)
        return true;
    measure_abandon(measurement);
    return false;
}

void measure_abandon(struct measurement *measurement)
{
    process_free(measurement->process);
    struct error why;
    if (!setup_end(&measurement->workload, &measurement->setup, &why))
        console_warn("%s", why.message);
    if (measurement->scratch)
        folder_remove(measurement->scratch);
    arena_free(&measurement->arena);
    *measurement = (struct measurement){ 0 };
}

static bool read_stream(struct arena *arena, struct measurement *measurement, struct run *run,
                        struct error *err)
{
    *run = (struct run){ 0 };
    const char *path = measurement->stream_path;
    if (measurement->workload.capture &&
        !(path = capture_written(&measurement->arena, &measurement->capture, err)))
        return false;
    if (file_kind(path) == FILE_MISSING)
        return fail(err, ERR_NOT_FOUND, "nothing was recorded");

    struct imported imported;
    FILE *file = file_open(path, err);
    if (!file)
        return false;
    bool empty = getc(file) == EOF;
    rewind(file);
    bool ok = empty ? fail(err, ERR_NOT_FOUND, "nothing was recorded")
                    : format_read(arena, file, &measurement->workload.import, &imported, err);
    fclose(file);
    if (ok && imported.count > 1)
        return fail(err, ERR_INPUT, "it holds %zu runs; choose one with --stream", imported.count);
    if (ok)
        *run = imported.runs[0];
    return ok;
}

/* How far a program got tells a hang from a time-out that is too short. */
static const char *progress_made(struct measurement *measurement)
{
    struct run partial;
    struct error ignored;
    if (!read_stream(&measurement->arena, measurement, &partial, &ignored))
        return "";
    return arena_printf(&measurement->arena, ", with %zu frame%s recorded", partial.frame_count,
                        text_plural(partial.frame_count));
}

#define KEEP_ENVIRONMENT "A launcher must pass its environment on to the game"

static bool no_frames(struct arena *arena, const struct workload *workload, struct words events,
                      struct error *err)
{
    if (workload->import.frame_marker)
        return fail(
            err, ERR_NO_FRAMES,
            "recorded no frames; no block or frame named \"%s\" ended, as --frame-marker asks",
            text_printable(arena, workload->import.frame_marker));
    if (hook_obstacle(arena, events))
        return fail(err, ERR_NO_FRAMES, "recorded no frames; %s", hook_obstacle(arena, events));
    if (workload->hook != HOOK_DEFAULT && workload->hook != HOOK_NONE)
        return fail(err, ERR_NO_FRAMES, "recorded no frames; --hook %s needs %s. " KEEP_ENVIRONMENT,
                    hook_names[workload->hook], hook_needs(arena, workload));
    return fail(err, ERR_NO_FRAMES,
                "recorded no frames; build it with the probe, without FRAMEGATE_DISABLE, and call "
                "FG_FRAME() once a frame or name a block with --frame-marker; or name the file it "
                "writes with --capture. Unless --hook is \"none\", none of that is needed for "
                "%s. " KEEP_ENVIRONMENT,
                hook_needs(arena, workload));
}

/* A game that the hook could not enter does not end after --frames. */
static bool timed_out(struct measurement *measurement, struct words events, struct error *err)
{
    const char *progress = progress_made(measurement);
    const char *obstacle = *progress ? NULL : hook_obstacle(&measurement->arena, events);
    obstacle = obstacle ? obstacle : loading_obstacle(&measurement->workload, events);
    return fail(err, ERR_MEASUREMENT, "timed out after %g s%s; %s", measurement->workload.timeout_s,
                progress, obstacle ? obstacle : "raise --timeout if it needs longer");
}

/* The message continues a sentence that begins with the command. */
static bool read_result(struct arena *arena, struct measurement *measurement,
                        const struct outcome *outcome, struct run *run, bool *again,
                        struct error *err)
{
    const struct workload *workload = &measurement->workload;
    if (outcome->ending == ENDED_BY_FILE_SIZE)
        return fail(err, ERR_MEASUREMENT,
                    "was stopped when its recording passed the limit of %.0f MiB; if it never ends "
                    "by itself, give --frames",
                    (double)((workload->capture ? MAX_CAPTURE_BYTES : MAX_STREAM_BYTES) >> 20));
    struct words events = { 0 };
    const char *stream = measurement->stream_path;
    if (!workload->capture && !events_read(&measurement->arena, stream, &events, err))
        return false;
    hook_add_events(&measurement->arena, outcome, &events);
    if (!hook_check(events, err) ||
        !events_check_launcher(&measurement->arena, events, workload, again, err))
        return false;
    if (outcome->ending == ENDED_BY_US)
        return timed_out(measurement, events, err);
    if (!workload_accepts(&measurement->workload, outcome))
        return fail(err, ERR_MEASUREMENT, "%s%s", outcome_text(arena, outcome),
                    progress_made(measurement));
    bool read = read_stream(arena, measurement, run, err);
    *again = hook_learn(workload, events, read ? run : NULL);
    if (!workload->capture &&
        !events_check(&measurement->arena, events, stream, workload, read ? run : NULL, err))
        return false;
    if (!*again && !loading_check(workload, events, read, err))
        return false;
    if (read) {
        hook_note_losses(arena, workload, events, measurement->scratch, run);
        loading_note(arena, workload, events, run);
        events_time_run(events, outcome->launched_at, run);
        return true;
    }

    if (outcome->stragglers && err->kind != ERR_LIMIT)
        return fail(err, ERR_MEASUREMENT,
                    "recorded no frames and left %zu process%s running, now ended; a launcher must "
                    "wait for the program it starts",
                    outcome->stragglers, outcome->stragglers == 1 ? "" : "es");
    if (err->kind == ERR_NOT_FOUND && measurement->workload.capture)
        return fail(
            err, ERR_MEASUREMENT, "wrote nothing to the capture %s%s", measurement->stream_path,
            measurement->capture.earlier_stamps.count ? "; what is there is from before this run"
                                                      : "");
    if (err->kind == ERR_NOT_FOUND)
        return no_frames(arena, workload, events, err);
    return fail(err, ERR_MEASUREMENT, "left no usable recording: %s", err->message);
}

static void explain(struct arena *arena, const struct workload *workload,
                    const struct outcome *outcome, struct error *err)
{
    const char *command = workload_command(arena, workload);
    outcome_fail(outcome, err->kind, text_quote_command(arena, command), err->message, err);
}

/* A command may run the benchmark on a device, and bring its recording back. */
static bool is_from_device(const struct machine *here, const struct run *run)
{
    const struct machine *there = &run->machine;
    return text_equal(run->source.format, "macrobenchmark") ||
           (text_equal(run->source.format, "probe") &&
            (there->name || (there->host && !text_equal(there->host, here->host))));
}

/* The class of machine keeps its name, so a new GPU or driver is a break in history and not a new
 * track. */
static struct machine with_observed_gpu(struct arena *arena, struct machine here,
                                        const struct run *run)
{
    if (text_equal(run->source.format, "probe") && run->machine.gpu) {
        here.gpu = run->machine.gpu;
        here.driver = run->machine.driver && here.driver
                          ? arena_printf(arena, "%s, on %s", run->machine.driver, here.driver)
                          : here.driver;
    }
    return here;
}

/* Other tools' captures describe this same machine in their own words, which would split its
 * history. */
static struct machine machine_that_ran(struct arena *arena, const struct machine *here,
                                       const struct run *run)
{
    struct machine there = run->machine;
    if (!is_from_device(here, run))
        return with_observed_gpu(arena, *here, run);
    if (!text_equal(here->name, machine_class(arena, here)))
        there.name = here->name;
    else if (!there.name)
        there.name = machine_class(arena, &there);
    return there;
}

static void label(struct arena *arena, const struct measurement *measurement,
                  const struct outcome *outcome, struct run *run)
{
    run->command = workload_command(arena, &measurement->workload);
    run->started_at = arena_text(arena, measurement->started_at);
    run->build = workload_build_that_ran(arena, &measurement->workload, run->program);
    /* The probe reports the program's own peak. Without that, the command's largest process counts.
     */
    if (!run->peak_memory_bytes && outcome->peak_is_exact &&
        !is_from_device(&measurement->workload.machine, run))
        run->peak_memory_bytes = (int64_t)outcome->peak_memory_bytes;
    const char *folder = measurement->workload.launch.folder;
    for (struct block *block = run->blocks; folder && block < run->blocks + run->block_count;
         block++)
        if (block->source && file_within(block->source, folder))
            block->source += strlen(folder) + (block->source[strlen(folder)] == '/');
    run->machine = machine_that_ran(arena, &measurement->workload.machine, run);
    if (outcome->stragglers)
        run_note(arena, run, "processes_left",
                 "The command left processes running, which were ended. If one of them was the "
                 "benchmark, this run is cut short: a launcher must wait for it.");
}

static bool collect(struct arena *arena, struct measurement *measurement, struct run *run,
                    bool *again, struct error *err)
{
    process_wait(measurement->process, measurement->deadline);
    struct outcome outcome = process_outcome(&measurement->arena, measurement->process);

    bool ok = false;
    if (interrupt_pending()) {
        fail(err, ERR_MEASUREMENT, "interrupted");
    } else if (read_result(arena, measurement, &outcome, run, again, err)) {
        label(arena, measurement, &outcome, run);
        const struct sampling *sampling = &measurement->workload.sampling;
        ok = !sampling->period_ns || samples_read(arena, measurement->scratch,
                                                  measurement->stream_path, sampling, run, err);
    } else {
        explain(arena, &measurement->workload, &outcome, err);
    }
    ok = ok && setup_end(&measurement->workload, &measurement->setup, err);
    measure_abandon(measurement);
    return ok;
}

bool measure_collect(struct arena *arena, struct measurement *measurement, struct run *run,
                     struct error *err)
{
    return collect(arena, measurement, run, &(bool){ false }, err);
}

/* The program goes on past its last frame until `seconds` are up. How it ends does not matter. */
static bool run_longer(const struct workload *workload, double seconds, bool *is_suspect,
                       bool *again, struct error *err)
{
    struct workload longer = *workload;
    longer.frames = RUN_MAX_FRAMES;
    longer.timeout_s = seconds;
    longer.sampling.period_ns = 0;
    struct measurement it;
    if (!measure_prepare(&longer, &it, err) || !measure_launch(&it, "FRAMEGATE_LOCKSTEP", err))
        return false;
    process_wait(it.process, it.deadline);
    process_outcome(&it.arena, it.process);

    struct words events;
    struct run run;
    bool ok = events_read(&it.arena, it.stream_path, &events, err) &&
              events_check_launcher(&it.arena, events, workload, again, err);
    *is_suspect = ok && read_stream(&it.arena, &it, &run, &(struct error){ 0 }) &&
                  !loading_check_longer_run(workload, &run, err);
    if (!ok || *is_suspect)
        fail(err, err->kind, "%s %s",
             text_quote_command(&it.arena, workload_command(&it.arena, workload)), err->message);
    measure_abandon(&it);
    return interrupt_pending() ? fail(err, ERR_MEASUREMENT, "interrupted") : ok;
}

/* A machine that turns busy lengthens frames too, so a loading screen must show twice. */
static bool look_ahead(const struct workload *workload, const struct run *run, double took_s,
                       bool *again, struct error *err)
{
    double more_s = loading_look_ahead_s(workload, run);
    bool is_suspect = more_s > 0;
    for (int i = 0; i < 2 && is_suspect; i++)
        if (!run_longer(workload, took_s + more_s, &is_suspect, again, err))
            return false;
    workload->learnt->has_looked_ahead = true;
    return !is_suspect;
}

bool measure_watched(struct arena *arena, const struct workload *workload, struct watcher watcher,
                     struct run *run, struct error *err)
{
    bool ok, again;
    do {
        struct measurement measurement;
        again = false;
        if (!measure_prepare(workload, &measurement, err) ||
            !measure_launch(&measurement, "FRAMEGATE_LOCKSTEP", err))
            return false;
        double started = clock_seconds();
        if (watcher.watch)
            watcher.watch(&measurement, watcher.context);
        ok = collect(arena, &measurement, run, &again, err);
        double ended = clock_seconds();
        if (ok && !again && workload->learnt && !workload->learnt->has_looked_ahead)
            ok = look_ahead(workload, run, ended - started, &again, err);
        if (watcher.learning_s)
            *watcher.learning_s += clock_seconds() - (again ? started : ended);
    } while (again);
    return ok;
}

bool measure_once(struct arena *arena, const struct workload *workload, struct run *run,
                  struct error *err)
{
    return measure_watched(arena, workload, (struct watcher){ 0 }, run, err);
}
