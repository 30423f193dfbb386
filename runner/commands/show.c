#include "runner/commands/commands.h"

#include "runner/cli/groups.h"
#include "runner/view/overview.h"

static bool show(struct cli *cli, struct error *err)
{
    size_t warmup;
    struct import_options import = { 0 };
    cli_warmup_option(cli, &warmup);
    cli_import_options(cli, &import);
    if (!cli_parse(cli, err))
        return false;

    const char *path = cli->operands.items[0];
    struct run_set set;
    struct overview overview;
    if (!load_runs(cli->arena, path, &import, &set, err))
        return false;
    if (!overview_make(cli->arena, &set, warmup, &overview, err))
        return fail_within(err, "%s", path);

    if (cli->json) {
        console_print_json(overview_to_json(&overview));
    } else {
        struct page page = console_page(cli->arena);
        overview_write(&page, path, &overview, false);
        console_print(page.out);
    }
    return true;
}

const struct command command_show = {
    .name = "show",
    .summary = "Print the frame times, blocks and counters of runs",
    .usage = "PATH [OPTIONS]",
    .details =
        "PATH is a .fgrun file, a probe's raw stream, plain CSV, another tool's capture or trace,\n"
        "or a folder of them. For several runs, figures are medians over them.",
    .operand = "a PATH: a run, or a folder of runs",
    .operand_count = 1,
    .run = show,
};
