#include "runner/commands/commands.h"

#include "runner/config/config.h"
#include "runner/os/files.h"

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
    "    command: '\"$" CONFIG_BINARY_VARIABLE "\" --benchmark'\n"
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

struct build_system {
    const char *sign; /* a file that gives it away */
    const char *build, *binary;
};

static const struct build_system *guess_build_system(void)
{
    static const struct build_system systems[] = {
        { "CMakeLists.txt",
          "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel",
          "build/game" },
        { "meson.build", "meson setup build --buildtype=release && meson compile -C build",
          "build/game" },
        { NULL, "make", "game" },
    };
    const struct build_system *system = systems;
    while (system->sign && file_kind(system->sign) != FILE_REGULAR)
        system++;
    return system;
}

static bool init(struct cli *cli, struct error *err)
{
    if (!cli_parse(cli, err))
        return false;
    const struct build_system *system = guess_build_system();
    const char *text = arena_printf(cli->arena, template, system->build, system->binary);
    if (!file_create(CONFIG_FILE, (struct bytes){ (const uint8_t *)text, strlen(text) }, err))
        return err->kind == ERR_CONFLICT &&
               fail(err, ERR_CONFLICT, CONFIG_FILE " already exists, and was left as it is");

    if (cli->json) {
        console_print_json(json_pack("{s:s}", "file", CONFIG_FILE));
        return true;
    }
    struct buffer out = { 0 };
    buffer_puts(&out, "Wrote " CONFIG_FILE ". Set its \"build\", \"binary\" and \"command\", then "
                      "try `framegate ci`.\n");
    console_print(&out);
    return true;
}

const struct command command_init = {
    .name = "init",
    .summary = "Write a commented " CONFIG_FILE " to start from",
    .usage = "[OPTIONS]",
    .details = "The file goes in the current folder. One that is already there is never replaced.",
    .run = init,
};
