#include "runner/measure/measure.h"

#include "core/base/text.h"
#include "core/run/machine.h"
#include "probe/sampler/format.h"
#include "runner/import/formats.h"
#include "runner/measure/events.h"
#include "runner/os/code.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

/* A program is stopped when its file passes this size. The probe's is larger than the run that it
 * becomes, since each thread writes its own cells; other tools write text. */
#define MAX_STREAM_BYTES ((uint64_t)768 << 20)
#define MAX_CAPTURE_BYTES ((uint64_t)16 << 30)

#define HOOK_LIBRARY "libframegate-gl.so"

static const char *const *with_variable(struct arena *arena, const char *const *variables,
                                        const char *added)
{
    const char **all = NULL;
    size_t count = 0;
    for (; variables && *variables; variables++)
        *arena_push(arena, all, count) = *variables;
    *arena_push(arena, all, count) = added;
    *arena_push(arena, all, count) = NULL;
    return all;
}

/* NULL removes the variable. */
static void set_variable(struct arena *arena, struct launch *launch, const char *name,
                         const char *value)
{
    const char *change = value ? arena_printf(arena, "%s=%s", name, value) : name;
    launch->environment = with_variable(arena, launch->environment, change);
}

/* As the program would get it. */
static const char *variable_of(const struct launch *launch, const char *name)
{
    const char *value = environment_get(name);
    size_t size = strlen(name);
    for (const char *const *change = launch->environment; change && *change; change++)
        if (strcspn(*change, "=") == size && text_starts_with(*change, name))
            value = (*change)[size] ? *change + size + 1 : NULL;
    return value;
}

/* The loader splits its list at spaces and colons, so such a folder goes on the search path. */
static bool preload(struct arena *arena, struct launch *launch, const char *name, struct error *err)
{
    const char *library = system_find_library(arena, name, err);
    if (!library)
        return false;
    const char *variables[] = { "LD_PRELOAD", "LD_LIBRARY_PATH" };
    const char *values[] = { library, NULL };
    if (strpbrk(library, " :")) {
        values[0] = name;
        values[1] = arena_copy(arena, library, (size_t)(file_name(library) - library));
    }
    for (size_t i = 0; i < COUNT(variables) && values[i]; i++) {
        const char *before = variable_of(launch, variables[i]);
        set_variable(arena, launch, variables[i],
                     before ? arena_printf(arena, "%s:%s", before, values[i]) : values[i]);
    }
    return true;
}

static bool preload_sampler(struct measurement *measurement, struct launch *launch,
                            struct error *err)
{
    struct arena *arena = &measurement->arena;
    set_variable(arena, launch, SAMPLES_FOLDER_VARIABLE, measurement->scratch);
    set_variable(arena, launch, SAMPLES_PERIOD_VARIABLE,
                 arena_printf(arena, "%.0f", (double)measurement->workload.sampling.period_ns));
    return code_check_system(err) && preload(arena, launch, SAMPLER_LIBRARY, err);
}

bool measure_prepare(const struct workload *workload, struct measurement *measurement,
                     struct error *err)
{
    *measurement = (struct measurement){ .workload = *workload };
    measurement->scratch = folder_make_temporary(&measurement->arena, err);
    if (measurement->scratch)
        return true;
    measure_abandon(measurement);
    return false;
}

/* The file is the user's, so it is not removed; a run that leaves it as it was has failed. */
static void expect_capture(struct measurement *measurement)
{
    const char *folder = measurement->workload.launch.folder;
    const char *path = measurement->workload.capture;
    if (folder && !file_is_absolute(path))
        path = file_join(&measurement->arena, folder, path);
    measurement->stream_path = path;
    measurement->stale_stamp = file_stamp(&measurement->arena, path);
    if (measurement->stale_stamp)
        clock_sleep(FILE_TIME_STEP_S);
}

static void instruct_probe(struct measurement *measurement, struct launch *launch)
{
    struct arena *arena = &measurement->arena;
    const struct workload *workload = &measurement->workload;
    bool trains = workload->trains || workload->build.instrumented == KNOWN_TRUE;
    set_variable(arena, launch, "FRAMEGATE_STREAM", measurement->stream_path);
    set_variable(arena, launch, "FRAMEGATE_FRAMES",
                 workload->frames ? arena_printf(arena, "%zu", workload->frames) : NULL);
    set_variable(arena, launch, "FRAMEGATE_PROGRAM",
                 workload->binary_records ? file_name(workload->program) : NULL);
    set_variable(arena, launch, "FRAMEGATE_TRAINING", trains ? "1" : NULL);
}

bool measure_launch(struct measurement *measurement, const char *variable, struct error *err)
{
    struct arena *arena = &measurement->arena;
    const struct workload *workload = &measurement->workload;
    measurement->stream_path = file_join(arena, measurement->scratch, "run.fgraw");
    struct launch launch = workload->launch;
    launch.scratch = measurement->scratch;
    launch.environment = with_variable(arena, launch.environment, variable);
    instruct_probe(measurement, &launch);
    if (workload->capture)
        expect_capture(measurement);
    launch.limited_file = measurement->stream_path;
    launch.max_file_bytes = workload->capture ? MAX_CAPTURE_BYTES : MAX_STREAM_BYTES;

    if ((workload->capture || events_prepare(arena, measurement->stream_path, err)) &&
        (!workload->hook || preload(arena, &launch, HOOK_LIBRARY, err)) &&
        (!workload->sampling.period_ns || preload_sampler(measurement, &launch, err))) {
        measurement->started_at = clock_timestamp(arena);
        measurement->deadline = clock_seconds() + workload->timeout_s;
        measurement->process = process_start(&launch, err);
    }
    if (measurement->process)
        return true;
    measure_abandon(measurement);
    return false;
}

bool measure_start(const struct workload *workload, struct measurement *measurement,
                   struct error *err)
{
    return measure_prepare(workload, measurement, err) &&
           measure_launch(measurement, "FRAMEGATE_LOCKSTEP", err);
}

void measure_abandon(struct measurement *measurement)
{
    process_free(measurement->process);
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
    if (text_equal(file_stamp(&measurement->arena, path), measurement->stale_stamp))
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

/* The message continues a sentence that begins with the command. */
static bool read_result(struct arena *arena, struct measurement *measurement,
                        const struct outcome *outcome, struct run *run, struct error *err)
{
    const struct workload *workload = &measurement->workload;
    if (outcome->ending == ENDED_BY_FILE_SIZE)
        return fail(err, ERR_MEASUREMENT,
                    "was stopped when its recording passed the limit of %.0f MiB; if it never ends "
                    "by itself, give --frames",
                    (double)((workload->capture ? MAX_CAPTURE_BYTES : MAX_STREAM_BYTES) >> 20));
    if (outcome->ending == ENDED_BY_US)
        return fail(err, ERR_MEASUREMENT,
                    "timed out after %g s%s; raise --timeout if it needs longer",
                    measurement->workload.timeout_s, progress_made(measurement));
    if (!workload_accepts(&measurement->workload, outcome))
        return fail(err, ERR_MEASUREMENT, "%s%s", outcome_text(arena, outcome),
                    progress_made(measurement));
    bool read = read_stream(arena, measurement, run, err);
    if (!workload->capture && !events_check(&measurement->arena, measurement->stream_path, workload,
                                            read ? run : NULL, err))
        return false;
    if (read)
        return true;

    if (outcome->stragglers && err->kind != ERR_LIMIT)
        return fail(err, ERR_MEASUREMENT,
                    "recorded no frames and left %zu process%s running, now ended; a launcher must "
                    "wait for the program it starts",
                    outcome->stragglers, outcome->stragglers == 1 ? "" : "es");
    if (err->kind == ERR_NOT_FOUND && measurement->workload.capture)
        return fail(err, ERR_MEASUREMENT, "wrote nothing to the capture %s%s",
                    measurement->stream_path,
                    measurement->stale_stamp ? "; what is there is from before this run" : "");
    if (err->kind == ERR_NOT_FOUND && measurement->workload.hook)
        return fail(err, ERR_NO_FRAMES,
                    "recorded no frames; --hook gl needs a dynamically linked 64-bit program that "
                    "draws with OpenGL, through GLX or EGL");
    if (err->kind == ERR_NOT_FOUND)
        return fail(err, ERR_NO_FRAMES,
                    "recorded no frames; build it with the probe, without FRAMEGATE_DISABLE, and "
                    "call FG_FRAME() once a frame; or name the file it writes "
                    "with --capture, or try --hook gl");
    return fail(err, ERR_MEASUREMENT, "left no usable recording: %s", err->message);
}

static void explain(struct arena *arena, const struct workload *workload,
                    const struct outcome *outcome, struct error *err)
{
    const char *command = workload_command(arena, workload);
    error_set(err, err->kind, "%s %s%s%s", text_quote_command(arena, command), err->message,
              *outcome->tail ? "\n  Its output ended with:\n" : "", outcome->tail);
}

/* A command may run the benchmark on a device, and bring its recording back. */
static bool is_from_device(const struct machine *here, const struct run *run)
{
    const struct machine *there = &run->machine;
    return text_equal(run->source.format, "macrobenchmark") ||
           (text_equal(run->source.format, "probe") &&
            (there->name || (there->host && !text_equal(there->host, here->host))));
}

/* Other tools' captures describe this same machine in their own words, which would split its
 * history. */
static struct machine machine_that_ran(struct arena *arena, const struct machine *here,
                                       const struct run *run)
{
    struct machine there = run->machine;
    if (!is_from_device(here, run))
        return *here;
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
        run->peak_memory_bytes = outcome->peak_memory_bytes;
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

bool measure_collect(struct arena *arena, struct measurement *measurement, struct run *run,
                     struct error *err)
{
    process_wait(measurement->process, measurement->deadline);
    struct outcome outcome = process_outcome(&measurement->arena, measurement->process);

    bool ok = false;
    if (interrupt_pending()) {
        fail(err, ERR_MEASUREMENT, "interrupted");
    } else if (read_result(arena, measurement, &outcome, run, err)) {
        label(arena, measurement, &outcome, run);
        const struct sampling *sampling = &measurement->workload.sampling;
        ok = !sampling->period_ns || samples_read(arena, measurement->scratch,
                                                  measurement->stream_path, sampling, run, err);
    } else {
        explain(arena, &measurement->workload, &outcome, err);
    }
    measure_abandon(measurement);
    return ok;
}

bool measure_once(struct arena *arena, const struct workload *workload, struct run *run,
                  struct error *err)
{
    struct measurement measurement;
    return measure_start(workload, &measurement, err) &&
           measure_collect(arena, &measurement, run, err);
}
