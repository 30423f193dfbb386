#include "runner/cli/groups.h"

#include "core/base/text.h"
#include "core/run/summary.h"
#include "runner/ab/ab.h"
#include "runner/cli/job.h"
#include "runner/git/git.h"

#define MAX_BUDGET_MS 1e6

void cli_warmup_option(struct cli *cli, size_t *warmup)
{
    *warmup = WARMUP_AUTO;
    const struct cli_option options[] = {
        { "warmup", "auto|N", "Frames to set apart at the start of each run (default: auto)",
          .count = warmup, .max = RUN_MAX_FRAMES, .automatic = true },
    };
    cli_options(cli, options, COUNT(options));
}

void cli_gate_option(struct cli *cli, const char **gate)
{
    const struct cli_option options[] = {
        { "gate", "BLOCK", "Judge this block's time in place of the frame's: PATH or THREAD:PATH",
          .text = gate },
    };
    cli_options(cli, options, COUNT(options));
}

void cli_allow_option(struct cli *cli, struct acceptance *accepted)
{
    struct words names = { (const char **)allowance_names, ALLOWANCE_COUNT };
    const struct cli_option option = {
        "allow",
        "WHAT",
        arena_printf(cli->arena, "Let a change through, and may be repeated: %s",
                     text_join(cli->arena, names, ", ")),
        .chosen = accepted->allows,
        .choices = allowance_names,
        .max = ALLOWANCE_COUNT,
    };
    cli_options(cli, &option, 1);
}

void cli_add_allowances(struct acceptance *accepted, const struct acceptance *given)
{
    for (enum allowance allowance = 0; allowance < ALLOWANCE_COUNT; allowance++) {
        accepted->allows[allowance] |= given->allows[allowance];
        if (given->allows[allowance] && !accepted->reason)
            accepted->reason = "given on the command line";
    }
}

void cli_policy_options(struct cli *cli, struct policy *policy)
{
    const struct cli_option options[] = {
        { "threshold", "PERCENT",
          arena_printf(cli->arena, "The smallest slowdown that fails (default: %g)",
                       policy->threshold_pct),
          .number = &policy->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "budget", "MS", "Report the share of frames slower than this",
          .number = &policy->budget_ms, .max = MAX_BUDGET_MS },
        { "stall-floor", "MS",
          arena_printf(cli->arena, "The least that a frame must lose to be a stall (default: %g)",
                       policy->stall_floor_ms),
          .number = &policy->stall_floor_ms, .max = MAX_BUDGET_MS },
    };
    const struct cli_option cooldown = { "cooldown", "N",
                                         "Frames to set apart at the end of each run (default: 0)",
                                         .count = &policy->cooldown, .max = RUN_MAX_FRAMES };
    const struct cli_option strict = { "strict", NULL,
                                       "Exit with 3 also when noise leaves the verdict undecided",
                                       .flag = &cli->strict };
    cli_options(cli, options, COUNT(options));
    cli_gate_option(cli, &policy->gate);
    cli_allow_option(cli, &policy->accepted);
    cli_options(cli, &strict, 1);
    cli_warmup_option(cli, &policy->warmup);
    cli_options(cli, &cooldown, 1);
    cli_report_options(cli);
}

void cli_stated_build_options(struct cli *cli, struct build_options *build)
{
    static const char *const answers[] = { [KNOWN_FALSE] = "no", [KNOWN_TRUE] = "yes" };
    const struct cli_option options[] = {
        { "compiler", "TEXT", "The compiler and its version", .text = &build->compiler },
        { "flags", "TEXT", "The compiler's flags", .text = &build->flags },
        { "lto", "yes|no", "Whether link-time optimisation was used", .choice = &build->lto,
          .choices = answers, .max = KNOWN_TRUE + 1 },
        { "pgo", "yes|no", "Whether profile-guided optimisation was used", .choice = &build->pgo,
          .choices = answers, .max = KNOWN_TRUE + 1 },
        { "compile-commands", "FILE", "A compile_commands.json to take the flags from",
          .text = &build->compile_commands },
        { "profile", "PATH", "The PGO profile: a .profdata, a .pgd, or a folder of .gcda files",
          .text = &build->profile },
        { "profile-commit", "COMMIT", "The commit that the profile was trained at",
          .text = &build->profile_commit },
        { "profile-benchmark", "NAME", "A benchmark that it was trained on; may be repeated",
          .list = &build->profile_benchmarks },
        { "profile-age", "N", "How many commits old it is (default: git is asked)",
          .text = &build->profile_age },
    };
    cli_options(cli, options, COUNT(options));
}

void cli_build_options(struct cli *cli, struct build_options *build)
{
    const struct cli_option options[] = {
        { "binary", "FILE", "The measured program (default: the one that ran)",
          .text = &build->binary },
    };
    cli_options(cli, options, COUNT(options));
    cli_stated_build_options(cli, build);
}

void cli_machine_option(struct cli *cli, const char **name)
{
    const struct cli_option options[] = {
        { "machine", "NAME", "Your name for this class of machine (default: its CPU, cores and OS)",
          .text = name },
    };
    cli_options(cli, options, COUNT(options));
}

void cli_import_options(struct cli *cli, struct import_options *import)
{
    const struct cli_option options[] = {
        { "stream", "SELECTOR",
          "In a capture of several programs, the one to read: a name, a process id, or "
          "APPLICATION/PID/SWAPCHAIN",
          .text = &import->stream },
        { "frame-marker", "NAME",
          "Without frame marks: the block, or the event of a trace, that is a frame",
          .text = &import->frame_marker },
        { "frame-column", "NAME[:UNIT]",
          "The column of a table, or Unity's sample group, that holds frame times; in s, ms, us or "
          "ns",
          .text = &import->frame_column },
        { "section-marker", "PATTERN",
          "Messages or Unreal's events that begin a section; * stands for any text",
          .text = &import->section_marker },
        { "loading-marker", "PATTERN", "Likewise, those that begin a loading",
          .text = &import->loading_marker },
    };
    cli_options(cli, options, COUNT(options));
}

bool cli_settle_revision(struct cli *cli, const char **revision, struct error *err)
{
    const char *given = *revision;
    *revision = given ? git_settle(cli->arena, given, err) : NULL;
    return *revision || !given ||
           fail(err, ERR_USAGE, "\"%.200s\" names no commit: %s", given, err->message);
}

void cli_explain_option(struct cli *cli, int *explain, const char *by_default)
{
    const struct cli_option option = {
        "explain",
        "auto|always|never",
        arena_printf(cli->arena, "Sample more pairs, to name functions and lines (default: %s)",
                     by_default),
        .choice = explain,
        .choices = ab_explain_names,
        .max = AB_EXPLAIN_COUNT,
    };
    cli_options(cli, &option, 1);
}
