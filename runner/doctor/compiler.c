/* The user's compiler builds a small game with the probe, and the sampler finds its busy line. */
#include "runner/doctor/checks.h"

#include "core/base/text.h"
#include "runner/os/code.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/source/compiler.h"

#include <string.h>

#define BUILD_TIMEOUT_S 40
#define GAME_PROGRAM (SYSTEM_IS_WINDOWS ? "game.exe" : "game")

/* As the source below has them. */
#define GAME_FRAMES 50
#define GAME_BUSY_LINE 6

static const char game_source[] =
    "#include \"framegate.h\"\n"
    "#include <stdlib.h>\n"
    "static volatile long sum;\n"
    "static void simulate(long steps)\n"
    "{\n"
    "    for (long i = 0; i < steps; i++) sum = (sum * 3 + i) % 1000003;\n"
    "}\n"
    "int main(int argc, char **argv)\n"
    "{\n"
    "    for (int frame = 0; frame < 50; frame++) {\n"
    "        FG_BEGIN(\"physics\");\n"
    "        simulate(atol(argv[argc - 1]));\n"
    "        FG_END();\n"
    "        FG_FRAME();\n"
    "    }\n"
    "    return 0;\n"
    "}\n";

/* NULL if there is none. */
static const char *find_compiler(struct arena *arena)
{
    const char *const usual[] = { compiler_default(), "clang-cl", "gcc", "clang" };
    const char *named = environment_get("CC");
    if (named && named[strspn(named, " \t")])
        return named;
    for (size_t i = 0; i < COUNT(usual); i++)
        if (file_find_program(arena, usual[i], NULL))
            return usual[i];
    return NULL;
}

/* The word of a shell command that is a compiler's name, or else all of it. It only chooses the
 * options and gives the version, so quotes are all that is understood of the shell. */
static const char *compiler_among(struct arena *arena, const char *command)
{
    for (const char *rest = command; *rest;) {
        const char *ends = *rest == '"' ? "\"" : *rest == '\'' ? "'" : NULL;
        rest += ends != NULL;
        const char *word = arena_copy(arena, rest, strcspn(rest, ends ? ends : " \t"));
        if (compiler_is_named(arena, word))
            return word;
        rest += strlen(word);
        rest += *rest != '\0';
    }
    return command;
}

static struct words build_arguments(struct doctor *doctor, enum compiler_family family,
                                    const char *probe)
{
    struct arena *arena = doctor->arena;
    bool is_cl = family == FAMILY_MSVC || family == FAMILY_CLANG_CL;
    const char *flags = is_cl               ? "/nologo /O2 /Zi"
                        : SYSTEM_IS_WINDOWS ? "-O2 -g -o"
                                            : "-O2 -g -pthread -o";
    struct words arguments = text_split(arena, flags, " ");
    words_add(arena, &arguments,
              arena_printf(arena, "%s%s", is_cl ? "/Fe" : "", doctor->game.program));
    if (is_cl) {
        words_add(arena, &arguments, arena_printf(arena, "/Fo%s/", doctor->folder));
        words_add(arena, &arguments, arena_printf(arena, "/Fd%s/objects.pdb", doctor->folder));
    }
    words_add(arena, &arguments, arena_printf(arena, "-I%s", probe));
    words_add(arena, &arguments, file_join(arena, doctor->folder, "game.c"));
    words_add(arena, &arguments, file_join(arena, probe, "framegate.c"));
    return arguments;
}

/* CC is a program, whose path may have spaces, or else the start of a shell command, as for make.
 * It runs in our own folder, where the relative paths in CC and PATH have their meaning. */
static bool compile(struct arena *arena, const struct compiled_game *game, const char *command,
                    struct words arguments, struct error *err)
{
    const char **argv = arena_array(arena, const char *, arguments.count + 2);
    const char *line = argv[0] = command;
    for (size_t i = 0; i < arguments.count; i++) {
        argv[i + 1] = arguments.items[i];
        line = arena_printf(arena, "%s %s", line, text_shell_word(arena, arguments.items[i]));
    }
    const struct launch launch = file_find_program(arena, command, NULL)
                                     ? (struct launch){ .argv = argv }
                                     : (struct launch){ .shell = line };
    struct outcome outcome;
    if (!process_run(arena, &launch, BUILD_TIMEOUT_S, &outcome, err))
        return false;

    bool succeeded = outcome.ending == ENDED_BY_EXIT && outcome.code == 0;
    if (succeeded && file_kind(game->program) == FILE_REGULAR)
        return true;
    return fail(err, ERR_SYSTEM, "it %s%s%s",
                succeeded                       ? "wrote no program"
                : outcome.ending == ENDED_BY_US ? "took too long"
                                                : outcome_text(arena, &outcome),
                *outcome.tail ? "\n  Its output ended with:\n" : "", outcome.tail);
}

static struct diagnosis build(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    struct compiled_game *game = &doctor->game;
    const char *how_to_choose =
        SYSTEM_IS_WINDOWS
            ? "Start from a Developer Command Prompt, or name a working C compiler in CC."
            : "Install gcc or clang with the C library's headers, or name a working one in CC.";
    const char *command = find_compiler(arena);
    if (!command)
        return diagnose(arena, CHECK_NOT_TRIED, how_to_choose,
                        "No C compiler is on the PATH. Only building with the probe needs one.");
    const char *probe = system_probe_folder(arena);
    if (!probe)
        return diagnose(arena, CHECK_FAILS,
                        "Install framegate again, with all of the files that it comes with.",
                        "The probe's sources are missing from this installation.");

    struct error err;
    if (!file_write_new(file_join(arena, doctor->folder, "game.c"), text_bytes(game_source), false,
                        &err))
        return diagnose_error(arena, ADVICE_CANNOT_RUN, "There is nowhere to build", &err);

    const char *compiler =
        file_find_program(arena, command, NULL) ? command : compiler_among(arena, command);
    const char *version = compiler_version(arena, compiler);
    game->compiler = text_quote_command(arena, command);
    if (version)
        game->compiler = arena_printf(arena, "%s (%s)", game->compiler, version);
    game->program = file_join(arena, doctor->folder, GAME_PROGRAM);
    struct words arguments = build_arguments(doctor, compiler_family(arena, compiler), probe);
    if (!compile(arena, game, command, arguments, &err))
        return diagnose_error(arena, how_to_choose,
                              arena_printf(arena, "%s could not build the probe", game->compiler),
                              &err);
    return diagnose(arena, CHECK_WORKS, NULL, "It was built.");
}

static bool is_built(struct doctor *doctor)
{
    if (!doctor->game.diagnosis.message)
        doctor->game.diagnosis = build(doctor);
    return doctor->game.diagnosis.result == CHECK_WORKS;
}

static bool play(struct doctor *doctor, const char *steps, struct sampling sampling,
                 struct run *run, struct error *err)
{
    const char *command[] = { doctor->game.program, steps };
    struct workload workload;
    if (!check_workload(doctor->arena, (struct words){ command, COUNT(command) }, &workload, err))
        return false;
    workload.sampling = sampling;
    bool ok = measure_once(doctor->arena, &workload, run, err);
    code_release(); /* or Windows would not let the folder be removed */
    return ok;
}

struct diagnosis check_compiler(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    if (!is_built(doctor))
        return doctor->game.diagnosis;

    const char *advice = "Name a compiler for this machine in CC, without FRAMEGATE_DISABLE, and "
                         "check that programs may run from the temporary folder.";
    const char *what =
        arena_printf(arena, "What %s built could not be measured", doctor->game.compiler);
    struct run run;
    struct error err;
    if (!play(doctor, "1000", (struct sampling){ 0 }, &run, &err))
        return diagnose_error(arena, advice, what, &err);
    if (run.frame_count != GAME_FRAMES || !run_find_block(&run, MAIN_THREAD, "physics"))
        return diagnose(arena, CHECK_FAILS, advice,
                        "%s: it recorded %zu frames and %zu blocks, in place of %d and 1.", what,
                        run.frame_count, run.block_count, GAME_FRAMES);
    return diagnose(arena, CHECK_WORKS, NULL,
                    "%s built a program with the probe, and its frames and blocks were recorded.",
                    doctor->game.compiler);
}

static double busy_line_share(const struct profile *profile)
{
    double all_ms = 0, line_ms = 0;
    for (size_t i = 0; i < profile->stack_count; i++) {
        const struct profile_stack *stack = &profile->stacks[i];
        const struct code_place *place = &profile->places[stack->places[stack->depth - 1]];
        all_ms += stack->ms;
        if (place->file && text_ends_with(place->file, "game.c") && place->line == GAME_BUSY_LINE)
            line_ms += stack->ms;
    }
    return all_ms > 0 ? line_ms / all_ms : 0;
}

/* If the sampler works on the built-in game, the fault lies in what the compiler made. */
static const char *advice_if_not_sampled(struct doctor *doctor)
{
    struct diagnosis sampler = check_sampler(doctor);
    if (sampler.result != CHECK_WORKS)
        return sampler.advice;
    return SYSTEM_IS_WINDOWS
               ? "Name a compiler for x64 in CC."
               : "Link a 64-bit program dynamically: take -static, -m32 and the like out of CC "
                 "and its wrappers. Until then a regression has a block, and no function.";
}

struct diagnosis check_lines(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    if (check_compiler(doctor).result != CHECK_WORKS)
        return diagnose(arena, CHECK_NOT_TRIED, NULL, "It needs a compiler that works.");
    if (SYSTEM_IS_WINDOWS &&
        file_kind(file_join(arena, doctor->folder, "game.pdb")) == FILE_MISSING)
        return diagnose(arena, CHECK_NOT_TRIED,
                        "For functions and lines, build with MSVC or clang-cl, and /Zi.",
                        "%s wrote no PDB.", doctor->game.compiler);

    struct run run;
    struct error err;
    if (!play(doctor, "1000000", (struct sampling){ .period_ns = samples_period_ns(1) }, &run,
              &err))
        return diagnose_error(arena, advice_if_not_sampled(doctor), "The program was not sampled",
                              &err);
    if (busy_line_share(run.profile) < 0.5)
        return diagnose(arena, CHECK_FAILS,
                        "Keep the debug information: take -s and the like out of CC and its "
                        "wrappers. Until then a regression has a block, and no line.",
                        "Samples of what %s built did not lead to its busy line.",
                        doctor->game.compiler);
    return diagnose(arena, CHECK_WORKS, NULL, "Samples of what %s built led to its busy line.",
                    doctor->game.compiler);
}
