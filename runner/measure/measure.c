#include "runner/measure/measure.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/run/machine.h"
#include "runner/identify/program.h"
#include "runner/import/formats.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

/* File times advance in steps of up to 10 ms. */
#define FILE_TIME_STEP_S 0.02

#define HOOK_LIBRARY "libframegate-gl.so"

const char *const hook_names[HOOK_COUNT] = { [HOOK_GL] = "gl" };

const char *workload_command(struct arena *arena, const struct workload *workload)
{
    const struct launch *launch = &workload->launch;
    struct buffer line = { 0 };
    if (launch->shell)
        buffer_puts(&line, launch->shell);
    for (const char *const *word = launch->argv; !launch->shell && *word; word++)
        buffer_printf(&line, "%s%s", line.size ? " " : "", text_shell_word(arena, *word));

    const char *command = text_clean(arena, buffer_text(&line), line.size);
    buffer_free(&line);
    return command;
}

/* Its hash would make two different games look identical. */
static bool is_launcher(const char *program)
{
    static const char *const launchers[] = {
        "bash", "chrt",    "dash",    "env",  "nice",    "numactl",    "python", "python3",
        "sh",   "setarch", "taskset", "time", "timeout", "xvfb-run",   "wine",   "wine64",
        "zsh",  "adb",     "ssh",     "cmd",  "cmd.exe", "powershell", "pwsh",
    };
    for (size_t i = 0; i < COUNT(launchers); i++)
        if (text_equal(file_name(program), launchers[i]))
            return true;
    return text_starts_with(file_name(program), "python3.") ||
           text_starts_with(file_name(program), "ld-linux");
}

/* The file that the command starts, if that can be told without running a shell; else NULL. */
static const char *workload_program(struct arena *arena, const struct workload *workload)
{
    const struct launch *launch = &workload->launch;
    const char *name;
    if (launch->shell) {
        if (strpbrk(launch->shell, ";&|\n`("))
            return NULL;
        const char *start = launch->shell + strspn(launch->shell, " \t");
        name = arena_copy(arena, start, strcspn(start, " \t"));
    } else {
        name = launch->argv[0];
    }
    return is_launcher(name) ? NULL : file_find_program(arena, name, launch->folder);
}

/* A script is not the program: its hash stays the same when the game is rebuilt. */
static void identify_beneath(const char *path, const struct build *stated, struct build *build)
{
    struct error ignored;
    const struct binary *binary = path ? program_identify(path, &ignored) : NULL;
    if (binary && binary->format != BINARY_OTHER) {
        *build = binary->build;
        build_overlay(build, stated);
    }
}

bool workload_identify(struct arena *arena, struct workload *workload,
                       const struct build_options *options, struct error *err)
{
    workload->stated = (struct build){ 0 };
    if (!build_identify(arena, options, &workload->stated, err))
        return false;
    workload->build = workload->stated;
    if (!options->binary)
        identify_beneath(workload_program(arena, workload), &workload->stated, &workload->build);
    return true;
}

/* A program that ran in a container reports a path that may mean another file here. */
static struct build build_that_ran(const struct workload *workload, struct program_file program)
{
    struct build build = workload->build;
    if (!workload->stated.sha256 && program.path && !is_launcher(program.path) &&
        file_size(program.path) == program.size)
        identify_beneath(program.path, &workload->stated, &build);
    return build;
}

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

/* The loader splits its list at spaces and colons, so such a folder goes on the search path. */
static bool hook_preload(struct arena *arena, struct launch *launch, struct error *err)
{
    const char *library = system_find_library(arena, HOOK_LIBRARY, err);
    if (!library)
        return false;
    const char *variables[] = { "LD_PRELOAD", "LD_LIBRARY_PATH" };
    const char *values[] = { library, NULL };
    if (strpbrk(library, " :")) {
        values[0] = HOOK_LIBRARY;
        values[1] = arena_copy(arena, library, (size_t)(file_name(library) - library));
    }
    for (size_t i = 0; i < COUNT(variables) && values[i]; i++) {
        const char *before = environment_get(variables[i]);
        const char *setting = arena_printf(arena, "%s=%s%s%s", variables[i], before ? before : "",
                                           before ? ":" : "", values[i]);
        launch->environment = with_variable(arena, launch->environment, setting);
    }
    return true;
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

bool measure_launch(struct measurement *measurement, const char *variable, struct error *err)
{
    struct arena *arena = &measurement->arena;
    measurement->stream_path = file_join(arena, measurement->scratch, "run.fgraw");
    struct launch launch = measurement->workload.launch;
    launch.scratch = measurement->scratch;
    launch.environment = with_variable(arena, launch.environment, variable);
    launch.environment =
        with_variable(arena, launch.environment,
                      arena_printf(arena, "FRAMEGATE_STREAM=%s", measurement->stream_path));
    size_t frames = measurement->workload.frames;
    launch.environment = with_variable(arena, launch.environment,
                                       frames ? arena_printf(arena, "FRAMEGATE_FRAMES=%zu", frames)
                                              : "FRAMEGATE_FRAMES");
    if (measurement->workload.hook && !hook_preload(arena, &launch, err)) {
        measure_abandon(measurement);
        return false;
    }
    if (measurement->workload.capture)
        expect_capture(measurement);

    measurement->started_at = clock_timestamp(arena);
    measurement->deadline = clock_seconds() + measurement->workload.timeout_s;
    measurement->process = process_start(&launch, err);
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

bool workload_accepts(const struct workload *workload, const struct outcome *outcome)
{
    bool accepted = outcome->code == 0;
    for (size_t i = 0; i < workload->accepted_code_count; i++)
        accepted |= outcome->code == workload->accepted_codes[i];
    return outcome->ending == ENDED_BY_EXIT && accepted;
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
    if (outcome->ending == ENDED_BY_US)
        return fail(err, ERR_MEASUREMENT,
                    "timed out after %g s%s; raise --timeout if it needs longer",
                    measurement->workload.timeout_s, progress_made(measurement));
    if (!workload_accepts(&measurement->workload, outcome))
        return fail(err, ERR_MEASUREMENT, "%s%s", outcome_text(arena, outcome),
                    progress_made(measurement));
    if (read_stream(arena, measurement, run, err))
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
    error_set(err, err->kind, "`%.300s` %s%s%s", command, err->message,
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
    run->build = build_that_ran(&measurement->workload, run->program);
    /* The probe reports the program's own peak. Without that, the command's largest process counts.
     */
    if (!run->peak_memory_bytes && outcome->peak_is_exact &&
        !is_from_device(&measurement->workload.machine, run))
        run->peak_memory_bytes = outcome->peak_memory_bytes;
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
        ok = true;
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
