#include "runner/commands/commands.h"

#include "runner/bisect/report.h"
#include "runner/cli/groups.h"
#include "runner/os/system.h"

struct choices {
    int explain;
    const char *benchmark, *variant, *block;
    double threshold_pct;
};

static bool read_options(struct bisection *bisection, struct choices *choices, struct error *err)
{
    struct cli *cli = bisection->cli;
    const struct cli_option options[] = {
        { "benchmark", "NAME", "Which to run, if " CONFIG_FILE " has several",
          .text = &choices->benchmark },
        { "variant", "NAME", "Which to build (default: the benchmark's first)",
          .text = &choices->variant },
        { "block", "BLOCK", "Follow this block's time in place of the frame's: PATH or THREAD:PATH",
          .text = &choices->block },
        { "counter", "NAME", "Follow this counter in place of any time, whichever way it moved",
          .text = &bisection->counter },
        { "threshold", "PERCENT", "The smallest slowdown to look for (default: the benchmark's)",
          .number = &choices->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "max-time", "SECONDS", "For each comparison, without its builds (default: as for ab)",
          .number = &bisection->max_time_s, .max = AB_LONGEST_MAX_TIME_S },
        { "strict", NULL, "Exit with 3 unless one revision is found", .flag = &cli->strict },
    };
    cli_options(cli, options, COUNT(options));
    cli_explain_option(cli, &choices->explain, "as the file says");
    cli_lock_option(cli, &bisection->lock);
    return cli_parse(cli, err) && (!choices->block || !bisection->counter ||
                                   fail(err, ERR_USAGE, "give --block or --counter, not both"));
}

static bool choose_benchmark(struct bisection *bisection, const struct choices *choices,
                             struct error *err)
{
    const struct config *config = &bisection->config;
    const struct config_benchmark *benchmark = config->benchmarks;
    if (choices->benchmark)
        benchmark = config_find_benchmark(config, choices->benchmark, err);
    else if (config->benchmark_count > 1)
        return fail(err, ERR_USAGE, "there are %zu benchmarks; name one, as in --benchmark %s",
                    config->benchmark_count, benchmark->name);
    if (!benchmark)
        return false;

    bisection->variant = choices->variant ? choices->variant : benchmark->variants.items[0];
    if (!config_find_variant(config, bisection->variant, err))
        return false;

    /* Only time is followed. A broken rule would end a comparison before time is decided. */
    bisection->benchmark = *benchmark;
    struct policy *policy = &bisection->benchmark.policy;
    policy->rule_count = 0;
    policy->report_only = false;
    if (choices->block)
        policy->gate = choices->block;
    if (choices->threshold_pct > 0)
        policy->threshold_pct = choices->threshold_pct;
    return true;
}

static bool bisect(struct cli *cli, struct error *err)
{
    struct bisection bisection = { .cli = cli };
    struct choices choices = { .explain = EXPLAIN_OF_FILE };
    if (!read_options(&bisection, &choices, err))
        return false;
    const char *folder = config_find(cli->arena, err);
    if (!folder || !config_load(cli->arena, folder, &bisection.config, err) ||
        !choose_benchmark(&bisection, &choices, err))
        return false;

    if (choices.explain != EXPLAIN_OF_FILE)
        bisection.config.explain = choices.explain;
    interrupt_catch();
    bisection.origin = (struct origin){ .folder = folder,
                                        .fetch = bisection.config.fetch,
                                        .progress = console_progress,
                                        .note = console_note };
    bisection.stepped = cli->json ? NULL : bisect_print_step;
    bool ok = overlay_read(cli->arena, folder, &bisection.config, &bisection.origin.overlay, err) &&
              range_open(cli->arena, &bisection.config, &bisection.origin, cli->operands.items[0],
                         cli->operands.items[1], &bisection.range, err) &&
              bisect_run(&bisection, err);
    if (ok)
        bisect_print(&bisection);
    else if (bisection.is_searching)
        console_warn("to go on from here: %s", bisect_resume_command(&bisection));
    return ok;
}

const struct command command_bisect = {
    .name = "bisect",
    .summary = "Find the commit that made a benchmark slower",
    .usage = "GOOD BAD [OPTIONS]",
    .details =
        "Builds revisions apart from your working tree and compares them by A/B runs, stepping\n"
        "over those that do not build. The benchmark is the one in your " CONFIG_FILE ".\n"
        "Without git, GOOD and BAD are revision numbers for that file's `fetch` command.",
    .operand = "revisions, GOOD and BAD",
    .operand_count = 2,
    .run = bisect,
};
