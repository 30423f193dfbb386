#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/config/config.h"
#include "runner/os/files.h"
#include "runner/source/survey.h"

#include <string.h>

/* A setting that is commented out has no space after its #, and is valid once that is removed. */
static const char template[] =
    "# How framegate builds, measures and judges this project. Paths are relative to this file.\n"
    "# To use a setting that is commented out, remove its #.\n"
    "\n"
    "# A shell command that builds a fresh checkout with optimisation, and the program it makes.\n"
    "build: %s\n"
    "binary: %s\n"
    "\n"
    "benchmarks:\n"
    "  main:\n"
    "    # Plays the same frames every time, without vsync, and exits. A few seconds are enough.\n"
    "    command: '\"$" CONFIG_BINARY_VARIABLE "\"'\n"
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

#define COMPAT "$" CONFIG_PROBE_VARIABLE "/compat"

/* It has a folder of its own, so that the stand-ins never reach the developer's usual build. */
static const char *cmake_command(struct arena *arena, const struct survey *survey)
{
    bool is_tracy = survey->instrumentation == INSTRUMENTATION_TRACY;
    struct buffer line = { 0 };
    buffer_puts(&line, "cmake -B build/measured -DCMAKE_BUILD_TYPE=RelWithDebInfo");
    for (size_t i = 0; i < survey->options.count; i++)
        if (is_tracy || survey->instrumentation == INSTRUMENTATION_REMOTERY ||
            strstr(survey->options.items[i], "BENCHMARK"))
            buffer_printf(&line, " -D%s=ON", survey->options.items[i]);
    if (survey->has_copy && (is_tracy || survey->instrumentation == INSTRUMENTATION_REMOTERY))
        buffer_printf(&line, "%s -DCMAKE_PROJECT_INCLUDE=\"" COMPAT "/replace.cmake\"",
                      is_tracy ? " -DTRACY_ENABLE=ON" : "");
    else if (is_tracy)
        buffer_printf(&line, " -D%s=\"" COMPAT "\"",
                      survey->finds_tracy ? "Tracy_DIR" : "FETCHCONTENT_SOURCE_DIR_TRACY");
    buffer_puts(&line, " && cmake --build build/measured --parallel");
    if (survey->program)
        buffer_printf(&line, " --target %s", survey->program);
    return buffer_finish(&line, arena);
}

struct plan {
    const char *build, *binary, *settings;
    struct words left; /* for the user to do */
};

static void plan_build(struct arena *arena, const struct survey *survey, struct plan *plan)
{
    const char *program = survey->program ? survey->program : "game";
    const char *folder = survey->uses_bin ? "bin/" : survey->program ? survey->program_folder : "";
    plan->build = "make";
    plan->binary = program;
    if (survey->system == BUILD_SYSTEM_CMAKE)
        plan->build = cmake_command(arena, survey);
    if (survey->system == BUILD_SYSTEM_MESON)
        plan->build = "meson setup build/measured --buildtype=debugoptimized && meson compile -C "
                      "build/measured";
    if (survey->system == BUILD_SYSTEM_CMAKE || survey->system == BUILD_SYSTEM_MESON)
        plan->binary = arena_printf(arena, "build/measured/%s%s", folder, program);
    if (survey->system == BUILD_SYSTEM_CARGO) {
        plan->build = "cargo build --release";
        plan->binary = arena_printf(arena, "target/release/%s", program);
    }

    if (!survey->system)
        words_add(arena, &plan->left,
                  "Set \"build\": no CMake, Meson, Cargo or Make project is here.");
    if (!survey->program)
        words_add(arena, &plan->left, "Set \"binary\" to the program that the build makes.");
    words_add(
        arena, &plan->left,
        "Give \"command\" the arguments, if any, that make it play the same frames and exit.");
}

static void plan_frames(struct arena *arena, const struct survey *survey, struct plan *plan)
{
    enum instrumentation kind = survey->instrumentation;
    bool is_foreign = kind == INSTRUMENTATION_TRACY || kind == INSTRUMENTATION_REMOTERY;
    bool is_replaced =
        survey->system == BUILD_SYSTEM_CMAKE && (kind == INSTRUMENTATION_TRACY || survey->has_copy);
    plan->settings = "    # Ends a program that does not exit by itself.\n    #frames: 600\n";
    if (kind == INSTRUMENTATION_GRAPHICS) {
        plan->settings = "    # Finds frames in its OpenGL or Vulkan calls, and ends it after so "
                         "many.\n    frames: 600\n";
    } else if (kind == INSTRUMENTATION_NONE) {
        words_add(arena, &plan->left,
                  "Mark frames with the probe, or set \"capture\"; see docs/probe.md.");
    } else if (!survey->marks_frames) {
        plan->settings = arena_printf(
            arena, "    # The block that runs once a frame.\n    #frame_marker: update\n%s",
            plan->settings);
        words_add(arena, &plan->left, "Set \"frame_marker\", since the sources mark no frames.");
    }
    if (is_foreign && !is_replaced)
        words_add(arena, &plan->left,
                  "Make \"build\" use the stand-ins in " COMPAT "; see docs/other-profilers.md.");
}

static bool init(struct cli *cli, struct error *err)
{
    static const char *const systems[] = { NULL, "CMake", "Meson", "Cargo", "Make" };
    static const char *const signs[] = { NULL, "OpenGL or Vulkan", "Remotery", "Tracy",
                                         "the probe" };
    if (!cli_parse(cli, err))
        return false;
    struct arena *arena = cli->arena;
    struct survey survey = survey_project(arena);
    struct plan plan = { 0 };
    plan_build(arena, &survey, &plan);
    plan_frames(arena, &survey, &plan);
    const char *text = arena_printf(arena, template, plan.build, plan.binary, plan.settings);
    if (!file_create(CONFIG_FILE, text_bytes(text), err))
        return err->kind == ERR_CONFLICT &&
               fail(err, ERR_CONFLICT, CONFIG_FILE " already exists, and was left as it is");

    struct words found = { 0 };
    if (survey.system)
        words_add(arena, &found, systems[survey.system]);
    if (survey.instrumentation)
        words_add(arena, &found, signs[survey.instrumentation]);
    if (cli->json) {
        console_print_json(json_pack("{s:s, s:o, s:o}", "file", CONFIG_FILE, "found",
                                     words_to_json(found), "left", words_to_json(plan.left)));
        return true;
    }
    struct buffer out = { 0 };
    buffer_printf(&out, "Wrote " CONFIG_FILE "%s%s.\n",
                  found.count ? ", for a project that uses " : "", text_list(arena, found));
    if (survey.program)
        buffer_printf(&out, "It measures %s.\n", text_printable(arena, plan.binary));
    buffer_printf(&out, "Left to do:\n  %s\nThen try `framegate ci`.\n",
                  text_join(arena, plan.left, "\n  "));
    console_print(&out);
    return true;
}

const struct command command_init = {
    .name = "init",
    .summary = "Write a " CONFIG_FILE " for the project in this folder",
    .usage = "[OPTIONS]",
    .details = "The file goes in the current folder. One that is already there is never replaced.",
    .run = init,
};
