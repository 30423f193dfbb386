#include "runner/doctor/checks.h"

#include "core/base/text.h"
#include "runner/doctor/built_in.h"
#include "runner/identify/machine.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <stdarg.h>
#include <string.h>

const struct doctor_check doctor_checks[DOCTOR_CHECK_COUNT] = {
    { "compiler", check_compiler, .measures = true },
    { "clock", check_clock, .measures = true },
    { "quota", check_quota, .measures = true },
    { "lockstep", check_lockstep, .measures = true },
    { "hook", check_hook, .measures = true },
    { "sampler", check_sampler, .measures = true },
    { "lines", check_lines, .measures = true },
    { "collector", check_collector, .measures = false },
    { "token", check_token, .measures = false },
};

/* Every measurement needs a temporary folder. Without one, each check would blame its own subject.
 */
struct diagnosis doctor_try(struct doctor *doctor, const struct doctor_check *check)
{
    struct error err;
    if (check->measures && !doctor->folder &&
        !(doctor->folder = folder_make_temporary(doctor->arena, &err)))
        return diagnose_error(doctor->arena,
                              SYSTEM_IS_WINDOWS ? "Set TMP to a folder that you can write."
                                                : "Set TMPDIR to a folder that you can write.",
                              "Nothing can be measured", &err);
    return check->run(doctor);
}

void doctor_close(struct doctor *doctor)
{
    if (doctor->folder)
        folder_remove(doctor->folder);
}

struct diagnosis diagnose(struct arena *arena, enum check_result result, const char *advice,
                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return (struct diagnosis){ result, message, advice };
}

/* An error may end with advice about another command's option, such as "; raise --timeout". */
static const char *without_options(char *line)
{
    for (char *end = strstr(line, " --"); end && end > line; end--)
        if (end[0] == ' ' && strchr(";.", end[-1])) {
            end[-1] = '\0';
            break;
        }
    return line;
}

struct diagnosis diagnose_error(struct arena *arena, const char *advice, const char *what,
                                const struct error *cause)
{
    size_t size = strcspn(cause->message, "\n");
    return diagnose(arena, CHECK_FAILS, advice, "%s: %s.%s", what,
                    without_options(arena_copy(arena, cause->message, size)),
                    cause->message + size);
}

bool check_workload(struct arena *arena, struct words command, struct workload *workload,
                    struct error *err)
{
    const char **argv = arena_array(arena, const char *, command.count + 1);
    memcpy(argv, command.items, command.count * sizeof *argv);
    *workload = (struct workload){
        .launch = { .argv = argv },
        .timeout_s = CHECK_TIMEOUT_S,
        .machine = machine_detect(arena, NULL),
    };
    return workload_identify(arena, workload, &(struct build_options){ 0 }, err);
}

bool check_built_in(struct arena *arena, const char *name, const char *argument,
                    struct workload *workload, struct error *err)
{
    const char *command[] = { system_own_program(arena, err), BUILT_IN_WORD, name, argument };
    return command[0] &&
           check_workload(arena, (struct words){ command, COUNT(command) }, workload, err);
}

/* LD_PRELOAD ends a path at a colon or a space, and LD_LIBRARY_PATH at a colon or a semicolon. */
const char *check_preload_advice(struct arena *arena, const char *library, const char *otherwise)
{
    const char *path =
        SYSTEM_IS_WINDOWS ? NULL : system_find_library(arena, library, &(struct error){ 0 });
    if (!path || !strpbrk(path, ": ") || !strpbrk(path, ":;"))
        return otherwise;
    return arena_printf(
        arena, "Move framegate to a path without '%c', since the system cannot preload %s.",
        *strpbrk(path, ":;"), path);
}

double check_ran_pct(const struct run *runs, size_t count)
{
    double cpu_ns = 0, frames_ns = 0;
    for (const struct run *run = runs; run < runs + count; run++)
        for (size_t frame = 0; run->cpu_ns && frame < run->frame_count; frame++) {
            cpu_ns += (double)run->cpu_ns[frame];
            frames_ns += (double)run->frame_ns[frame];
        }
    return cpu_ns < frames_ns ? 100 * cpu_ns / frames_ns : 100;
}
