#include "runner/cli/groups.h"

#include "core/run/summary.h"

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

void cli_policy_options(struct cli *cli, struct policy *policy)
{
    const struct cli_option options[] = {
        { "threshold", "PERCENT",
          arena_printf(cli->arena, "The smallest slowdown that fails (default: %g)",
                       policy->threshold_pct),
          .number = &policy->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "budget", "MS", "Report the share of frames slower than this",
          .number = &policy->budget_ms, .max = MAX_BUDGET_MS },
        { "gate", "BLOCK", "Judge this block's time in place of the frame's: PATH or THREAD:PATH",
          .text = &policy->gate },
        { "strict", NULL, "Exit with 3 when the verdict is undecided", .flag = &cli->strict },
    };
    cli_options(cli, options, COUNT(options));
    cli_warmup_option(cli, &policy->warmup);
}

void cli_build_options(struct cli *cli, struct build_options *build)
{
    static const char *const answers[] = { [KNOWN_FALSE] = "no", [KNOWN_TRUE] = "yes" };
    const struct cli_option options[] = {
        { "compiler", "TEXT", "The compiler and its version", .text = &build->compiler },
        { "flags", "TEXT", "The compiler's flags", .text = &build->flags },
        { "lto", "yes|no", "Whether link-time optimisation was used", .choice = &build->lto,
          .choices = answers, .max = KNOWN_TRUE + 1 },
        { "pgo", "yes|no", "Whether profile-guided optimisation was used", .choice = &build->pgo,
          .choices = answers, .max = KNOWN_TRUE + 1 },
        { "binary", "FILE", "The measured program, whose SHA-256 is recorded",
          .text = &build->binary },
        { "profile", "PATH", "The PGO profile, a file or a folder, whose SHA-256 is recorded",
          .text = &build->profile },
    };
    cli_options(cli, options, COUNT(options));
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
        { "frame-marker", "NAME", "In a trace without frames, the event that starts one",
          .text = &import->frame_marker },
    };
    cli_options(cli, options, COUNT(options));
}
