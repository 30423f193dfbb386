#include "runner/cli/workload.h"

#include "core/base/text.h"
#include "runner/identify/machine.h"

#define MAX_EXIT_CODE 255

void cli_workload_options(struct cli *cli, struct workload_options *options,
                          const char *default_timeout)
{
    const struct cli_option own[] = {
        { "timeout", "SECONDS",
          arena_printf(cli->arena, "End a run that takes longer, and fail (default: %s)",
                       default_timeout),
          .number = &options->timeout_s, .max = MEASURE_MAX_TIMEOUT_S },
        { "accept-exit", "CODE", "Count this exit code as success too; may be repeated",
          .list = &options->exit_codes },
        { "capture", "FILE",
          "For a program without the probe: the capture that each run writes; * in its name stands "
          "for any text",
          .text = &options->capture },
        { "hook", "none|auto|gl|vulkan",
          "Do not observe the GPU; or take the frames from its presents, whatever the program "
          "marks",
          .choice = &options->hook, .choices = hook_names, .max = HOOK_COUNT },
        { "frames", "N", "End the program after this many frames", .count = &options->frames,
          .min = 1, .max = RUN_MAX_FRAMES },
        { "loading-under", "MS",
          "Without frame marks: its loading screen's frames take less, and its own take more",
          .number = &options->loading.under_ms, .max = 1000.0 * MEASURE_MAX_TIMEOUT_S },
        { "loading-time", "SECONDS", "Without frame marks: for how long it shows a loading screen",
          .number = &options->loading.seconds, .max = MEASURE_MAX_TIMEOUT_S },
    };
    cli_options(cli, own, COUNT(own));
    cli_import_options(cli, &options->import);
    cli_build_options(cli, &options->build);
    cli_machine_option(cli, &options->machine);
}

static bool read_exit_codes(struct arena *arena, struct words words, struct workload *workload,
                            struct error *err)
{
    int *codes = arena_array(arena, int, words.count);
    for (size_t i = 0; i < words.count; i++) {
        int64_t code;
        if (!text_to_integer(words.items[i], &code) || code < 0 || code > MAX_EXIT_CODE)
            return fail(err, ERR_USAGE, "--accept-exit takes a code from 0 to %d, not \"%s\"",
                        MAX_EXIT_CODE, words.items[i]);
        codes[i] = (int)code;
    }
    workload->accepted_codes = codes;
    workload->accepted_code_count = words.count;
    return true;
}

bool cli_workload(struct arena *arena, const struct workload_options *options, struct launch launch,
                  struct workload *workload, struct error *err)
{
    *workload = (struct workload){
        .launch = launch,
        .timeout_s = options->timeout_s,
        .capture = options->capture,
        .hook = options->hook,
        .frames = options->frames,
        .loading = options->loading,
        .import = options->import,
        .machine = machine_detect(arena, options->machine),
    };
    return read_exit_codes(arena, options->exit_codes, workload, err) &&
           workload_identify(arena, workload, &options->build, err);
}
