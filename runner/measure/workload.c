#include "runner/measure/workload.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "runner/identify/program.h"
#include "runner/os/files.h"

#include <string.h>

const char *const hook_names[HOOK_COUNT] = {
    [HOOK_GL] = "gl", [HOOK_VULKAN] = "vulkan", [HOOK_AUTO] = "auto", [HOOK_NONE] = "none"
};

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
    const char *program = options->binary ? options->binary : workload_program(arena, workload);
    struct error ignored;
    workload->program = program ? file_absolute(arena, program, &ignored) : NULL;
    if (!options->binary)
        identify_beneath(workload->program, &workload->stated, &workload->build);
    workload->program_is_stated = options->binary;
    workload->program_has_probe = program_has_probe(workload->program);
    workload->learnt = arena_new(arena, struct learnt);
    workload->learnt->frames_from =
        workload->program_has_probe ? FRAMES_FROM_PROBE : FRAMES_FROM_EITHER;
    return true;
}

/* A stated binary without the probe may be a script, or another file that no process loads. */
bool workload_only_binary_records(const struct workload *workload)
{
    return workload->program_is_stated &&
           (workload->program_has_probe || workload->learnt->launcher_draws);
}

/* A program that ran in a container reports a path that may mean another file here. */
struct build workload_build_that_ran(struct arena *arena, const struct workload *workload,
                                     struct program_file program)
{
    struct build build = workload->build;
    const char *path = workload->program;
    bool is_here = program.path && file_size(program.path) == program.size;
    if (!workload->stated.sha256 && is_here && !is_launcher(program.path)) {
        path = program.path;
        identify_beneath(path, &workload->stated, &build);
    }
    if (build.sha256 && path)
        build.file_name = text_clean(arena, file_name(path), strlen(file_name(path)));
    if (is_here)
        build.libraries_sha256 = program_libraries_hash(arena, program, path);
    return build;
}

bool workload_accepts(const struct workload *workload, const struct outcome *outcome)
{
    bool accepted = outcome->code == 0;
    for (size_t i = 0; i < workload->accepted_code_count; i++)
        accepted |= outcome->code == workload->accepted_codes[i];
    return outcome->ending == ENDED_BY_EXIT && accepted;
}
