#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/cli/groups.h"
#include "runner/export/export.h"
#include "runner/os/files.h"

#include <errno.h>
#include <string.h>

enum export_format {
    EXPORT_BY_NAME = -1,
    EXPORT_CSV,
    EXPORT_TRACE,
    EXPORT_SPEEDSCOPE,
    EXPORT_FOLDED,
    EXPORT_COUNT,
};

static const char *const format_names[EXPORT_COUNT] = { "csv", "trace", "speedscope", "folded" };
static void (*const writers[EXPORT_COUNT])(FILE *out, const struct run *run) = {
    export_csv,
    export_trace,
    export_speedscope,
    export_folded,
};

static bool write_file(const char *path, int format, const struct run *run, struct error *err)
{
    FILE *file = path ? file_open_new(path, false, err) : stdout;
    if (!file)
        return false;
    writers[format](file, run);
    bool failed = ferror(file);
    if ((path ? fclose(file) : fflush(file)) == 0 && !failed)
        return true;
    fail(err, ERR_SYSTEM, "cannot write %s: %s", path ? path : "the output", strerror(errno));
    if (path)
        file_remove(path);
    return false;
}

static bool export_run(struct cli *cli, struct error *err)
{
    const char *out = NULL;
    int format = EXPORT_BY_NAME;
    size_t number = 1;
    struct import_options import = { 0 };
    const struct cli_option options[] = {
        { "out", "FILE", "A new file to write (default: standard output)", .text = &out },
        { "format", "csv|trace|speedscope|folded",
          "The format (default: trace for a .json file, else csv)", .choice = &format,
          .choices = format_names, .max = EXPORT_COUNT },
        { "run", "N", "Which of several runs (default: 1)", .count = &number, .min = 1,
          .max = SUBMISSION_MAX_RUNS },
    };
    cli_options(cli, options, COUNT(options));
    cli_import_options(cli, &import);
    if (!cli_parse(cli, err))
        return false;
    if (cli->json && !out)
        return fail(err, ERR_USAGE, "--json needs --out; for a JSON trace, give --format trace");
    if (format == EXPORT_BY_NAME)
        format = out && text_ends_with(text_lowercase(cli->arena, out), ".json") ? EXPORT_TRACE
                                                                                 : EXPORT_CSV;

    const char *path = cli->operands.items[0];
    struct run_set set;
    if (!load_runs(cli->arena, path, &import, &set, err))
        return false;
    if (number > set.count)
        return fail(err, ERR_INPUT, "%s holds only %zu run%s", path, set.count,
                    text_plural(set.count));
    const struct run *run = &set.runs[number - 1];
    if (format >= EXPORT_SPEEDSCOPE && !run->profile)
        return fail(err, ERR_INPUT, "%s has no samples; record it with `framegate run --sample`",
                    path);
    for (size_t i = 0; i < run->note_count; i++)
        console_note(run->notes[i].message);
    if (set.count > 1)
        console_note(arena_printf(cli->arena, "This is run %zu of %zu; --run chooses another.",
                                  number, set.count));
    if (!write_file(out, format, run, err))
        return false;
    if (cli->json)
        console_print_json(json_pack("{s:o, s:s, s:o}", "path", json_text(out), "format",
                                     format_names[format], "frames", json_count(run->frame_count)));
    return true;
}

const struct command command_export = {
    .name = "export",
    .summary = "Write a run as plain CSV or a trace, or its samples as stacks",
    .usage = "PATH [OPTIONS]",
    .operand = "a PATH: a run, or a folder of runs",
    .operand_count = 1,
    .run = export_run,
};
