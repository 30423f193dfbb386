#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/config/config.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/source/programs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A setting that is commented out has no space after its #, and is valid once that is removed. */
static const char template[] =
    "# How framegate builds, measures and judges this project. Paths are relative to this file.\n"
    "# To use a setting that is commented out, remove its #.\n"
    "\n"
    "# A shell command that builds a fresh checkout with optimisation, and the program it makes.\n"
    "%s"
    "\n"
    "benchmarks:\n"
    "  main:\n"
    "    # Plays the same frames every time, without vsync, and exits. A few seconds are enough.\n"
    "    %s\n"
    "%s"
    "    # Reports say when this content differs between the two sides.\n"
    "    #inputs: [assets/levels]\n"
    "    # For a program without the probe: the capture that each run writes.\n"
    "    #capture: frames.csv\n"
    "\n"
    "# The settings from here to \"ignore\" may also stand in a single benchmark.\n"
    "\n"
    "# The smallest slowdown that fails a pull request.\n"
    "threshold: 2%%\n"
    "# Give the verdict without failing the job, while you learn to trust it.\n"
    "#report_only: true\n"
    "#warmup: auto\n"
    "#timeout: 10m\n"
    "\n"
    "# Blocks, counters and budgets fail a job only when a rule names them.\n"
    "#rules:\n"
    "  #- { frame: p99_ms, max: 16.6 }\n"
    "  #- { block: 'update/physics', threshold: 10%% }\n"
    "  #- { counter: 'draw_*', threshold: 5%% }\n"
    "#ignore: ['debug/*']\n"
    "\n"
    "# The time for all of a job's comparisons, and whether an undecided verdict fails it.\n"
    "#max_time: 10m\n"
    "#strict: true\n"
    "\n"
    "# Several ways of building, each measured on its own.\n"
    "#variants:\n"
    "  #o2: { build: make -B CFLAGS=-O2 }\n"
    "  #lto: { build: make -B CFLAGS='-O2 -flto' }\n";

#define MAX_LISTED 30

static const char *const system_names[] = { "CMake", "Meson", "Cargo", "Make" };

struct plan {
    struct arena *arena;
    const char *project;
    struct survey survey;
    struct programs programs;
    const struct program *chosen;
    bool uses_cmake;

    const char *build, *command, *settings; /* lines of the file */
    struct words found, left;               /* for the user to do */
};

PRINTF_LIKE(2, 3) static void leave(struct plan *plan, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    words_add(plan->arena, &plan->left, arena_vprintf(plan->arena, format, args));
    va_end(args);
}

/* JSON's quotes are YAML's too. */
static void write_setting(struct arena *arena, struct buffer *out, const char *key,
                          const char *value)
{
    buffer_printf(out, "%s: ", key);
    if (isalpha((unsigned char)*value) && !strpbrk(value, ":#") && !text_ends_with(value, " ") &&
        text_equal(value, text_printable(arena, value))) {
        buffer_printf(out, "%s\n", value);
        return;
    }
    json_t *text = json_text(value);
    char *quoted = json_dumps(text, JSON_ENCODE_ANY);
    buffer_printf(out, "%s\n", quoted);
    free(quoted);
    json_decref(text);
}

/* One to a line, to end a message with. */
static const char *listed(struct arena *arena, struct words names)
{
    struct buffer list = { 0 };
    for (size_t i = 0; i < MIN(names.count, MAX_LISTED); i++)
        buffer_printf(&list, "\n    %s", text_printable(arena, names.items[i]));
    if (names.count > MAX_LISTED)
        buffer_printf(&list, "\n    and %zu more", names.count - MAX_LISTED);
    return buffer_finish(&list, arena);
}

static bool has_build(const char *folder)
{
    for (enum build_system system = 0; system < BUILD_SYSTEM_COUNT; system++)
        if (folder_has_build(folder, system))
            return true;
    return false;
}

/* The first build system that makes any program is taken. Gives why there is none, if so. */
static bool find_programs(struct plan *plan, const char **why, struct error *err)
{
    *why = NULL;
    for (enum build_system system = 0; system < BUILD_SYSTEM_COUNT; system++) {
        if (!folder_has_build(plan->project, system))
            continue;
        const char *name = system_names[system];
        console_progress("Asking %s for its programs", name);
        bool answered =
            programs_ask(plan->arena, &plan->survey, system, plan->project, &plan->programs, err);
        console_progress_clear();
        if (!answered && interrupt_pending())
            return false;
        if (!answered)
            plan->programs.count = 0;
        if (*why && plan->programs.count == 0)
            continue;
        plan->found = (struct words){ 0 };
        words_add(plan->arena, &plan->found, name);
        plan->uses_cmake = system == BUILD_SYSTEM_CMAKE;
        if (plan->programs.count > 0)
            break;
        *why = answered ? arena_printf(plan->arena, "%s lists no program here.", name)
                        : arena_printf(plan->arena, "%s cannot build it as it is: %s", name,
                                       err->message);
    }
    return true;
}

static void plan_no_program(struct plan *plan, const char *why)
{
    plan->build = "#build: cc -O2 -g benchmark.c -o benchmark\n#binary: benchmark\n";
    leave(plan,
          "Set \"build\" to a command that makes your benchmark, and \"binary\" to that program.\n "
          "   %s",
          why ? why : "No CMake, Meson, Cargo or Make project is in this folder.");
    if (plan->survey.projects.count > 0 && text_equal(plan->project, "."))
        leave(plan,
              "Or remove " CONFIG_FILE ", and give one of these to `framegate init --folder`:%s",
              listed(plan->arena, plan->survey.projects));
}

static void plan_programs(struct plan *plan)
{
    struct arena *arena = plan->arena;
    const struct programs *programs = &plan->programs;
    plan->chosen = programs_choose(&plan->programs);

    struct buffer lines = { 0 };
    struct words binaries = { 0 };
    for (size_t i = 0; i < programs->count; i++) {
        const struct program *program = &programs->items[i];
        words_add(arena, &binaries, program->binary);
        if (i >= MAX_LISTED)
            continue;
        buffer_puts(&lines, i ? "\n" : "");
        write_setting(arena, &lines, program == plan->chosen ? "build" : "#build", program->build);
        write_setting(arena, &lines, program == plan->chosen ? "binary" : "#binary",
                      program->binary);
    }
    plan->build = buffer_finish(&lines, arena);
    if (!plan->chosen)
        leave(
            plan,
            "Choose the program to measure, by removing the # from its \"build\" and \"binary\":%s",
            listed(arena, binaries));
    if (programs->left_out)
        leave(plan, "Its own benchmarks are left out, because %s", programs->left_out);
    if (programs->lacks_optimisation)
        leave(plan, "Give \"build\" your release flags; as it is, it does not optimise.");
}

/* npm runs scripts and names no programs, and none of its scripts marks frames. */
static void plan_node(struct plan *plan)
{
    words_add(plan->arena, &plan->found, "Node");
    plan->build =
        "#build: cc -shared -fPIC -O2 -I/usr/include/node -I\"$" CONFIG_PROBE_VARIABLE
        "\" node.c \"$" CONFIG_PROBE_VARIABLE "/framegate.c\" -pthread -o framegate.node\n";
    plan->command = "#command: node game.mjs";
    plan->settings = "";
    leave(plan, "Copy game.mjs and node.c from framegate's docs/examples, and make the loop in "
                "game.mjs play your frames.");
    leave(plan, "Remove the # from \"build\" and \"command\". Begin \"build\" with `npm ci &&` if "
                "the script needs packages.");
}

static void plan_frames(struct plan *plan)
{
    static const char *const signs[] = { NULL, "OpenGL or Vulkan", "Remotery", "Tracy",
                                         "the probe" };
    const struct survey *survey = &plan->survey;
    enum instrumentation kind = survey->instrumentation;
    if (kind != INSTRUMENTATION_NONE)
        words_add(plan->arena, &plan->found, signs[kind]);

    plan->command = "command: '\"$" CONFIG_BINARY_VARIABLE "\"'";
    leave(plan,
          "Give \"command\" the arguments, if any, that make it play the same frames and exit.");
    plan->settings = "    # Ends a program that does not exit by itself.\n    #frames: 600\n";
    if (kind == INSTRUMENTATION_GRAPHICS) {
        plan->settings = "    # Finds frames in its OpenGL or Vulkan calls, and ends it after so "
                         "many.\n    frames: 600\n";
    } else if (kind == INSTRUMENTATION_NONE) {
        leave(plan, "Mark frames with the probe, or set \"capture\"; see docs/probe.md.");
    } else if (!survey->marks_frames) {
        plan->settings = arena_printf(
            plan->arena, "    # The block that runs once a frame.\n    #frame_marker: update\n%s",
            plan->settings);
        leave(plan, "Set \"frame_marker\", since the sources mark no frames.");
    }
    bool is_replaced = plan->uses_cmake && plan->programs.count > 0 &&
                       (kind == INSTRUMENTATION_TRACY || survey->has_copy);
    if (survey_has_profiler(survey) && !is_replaced)
        leave(plan, "Make \"build\" use the stand-ins in $" CONFIG_PROBE_VARIABLE
                    "/compat; see docs/other-profilers.md.");
}

/* As a plain path from the current folder, so that it means the same in every checkout. */
static bool settle_project(struct plan *plan, struct error *err)
{
    const char *given = plan->project;
    const char *root = file_absolute(plan->arena, ".", err);
    const char *folder = root ? file_absolute(plan->arena, given, err) : NULL;
    if (!folder)
        return false;
    const char *within = file_within(folder, root);
    plan->project = text_equal(folder, root) ? "."
                    : within                 ? config_plain_path(plan->arena, within)
                                             : NULL;
    if (!plan->project)
        return fail(err, ERR_USAGE, "%s is outside this folder; run init in one that holds it",
                    given);
    return has_build(folder) ||
           fail(err, ERR_USAGE, "%s has no CMakeLists.txt, meson.build, Cargo.toml or Makefile",
                given);
}

static bool make_plan(struct plan *plan, struct error *err)
{
    bool is_given = plan->project != NULL;
    if (is_given && !settle_project(plan, err))
        return false;
    if (!is_given)
        plan->project = ".";
    if (!has_build(plan->project) && file_kind("package.json") == FILE_REGULAR) {
        plan_node(plan);
        return true;
    }
    plan->survey = survey_project(plan->arena, plan->project);
    if (!has_build(plan->project) && plan->survey.projects.count == 1)
        plan->project = plan->survey.projects.items[0];

    const char *why;
    if (!find_programs(plan, &why, err))
        return false;
    if (plan->programs.count > 0)
        plan_programs(plan);
    else
        plan_no_program(plan, why);
    plan_frames(plan);
    return true;
}

static void print_plan(const struct cli *cli, const struct plan *plan)
{
    struct arena *arena = cli->arena;
    if (cli->json) {
        console_print_json(json_pack("{s:s, s:o, s:o}", "file", CONFIG_FILE, "found",
                                     words_to_json(plan->found), "left",
                                     words_to_json(plan->left)));
        return;
    }
    struct buffer out = { 0 };
    buffer_printf(&out, "Wrote " CONFIG_FILE "%s%s.\n",
                  plan->found.count ? ", for a project that uses " : "",
                  text_list(arena, plan->found));
    if (plan->chosen)
        buffer_printf(&out, "It measures %s.\n", text_printable(arena, plan->chosen->binary));
    buffer_printf(&out, "Left to do:\n  %s\nThen try `framegate ci`.\n",
                  text_join(arena, plan->left, "\n  "));
    console_print(&out);
}

static bool refuse_existing(struct error *err)
{
    return fail(err, ERR_CONFLICT, CONFIG_FILE " already exists, and was left as it is");
}

static bool init(struct cli *cli, struct error *err)
{
    struct plan plan = { .arena = cli->arena };
    const struct cli_option option = {
        "folder",
        "DIR",
        "The folder below this one that has the build file",
        .text = &plan.project,
    };
    cli_options(cli, &option, 1);
    if (!cli_parse(cli, err))
        return false;
    if (file_kind(CONFIG_FILE) != FILE_MISSING)
        return refuse_existing(err);
    if (!make_plan(&plan, err))
        return false;

    const char *text = arena_printf(cli->arena, template, plan.build, plan.command, plan.settings);
    if (!file_create(CONFIG_FILE, text_bytes(text), err))
        return err->kind == ERR_CONFLICT && refuse_existing(err);
    print_plan(cli, &plan);
    return true;
}

const struct command command_init = {
    .name = "init",
    .summary = "Write a " CONFIG_FILE " for the project in this folder",
    .usage = "[OPTIONS]",
    .details =
        "The file goes in the current folder. One that is already there is never replaced.\n\n"
        "CMake, Meson, Cargo or make is asked which programs the project makes. That runs the\n"
        "project's own configuration, and compiles nothing of it.",
    .run = init,
};
