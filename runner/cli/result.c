#include "runner/cli/result.h"

#include "core/report/terminal.h"
#include "core/verdict/verdict.h"

static void warn_undecided(enum verdict verdict)
{
    static const char rule[] =
        "================================================================================";
    bool colour = cli_colour(stderr);
    fprintf(stderr,
            "\n%s%s\n"
            "WARNING: the verdict is %s. This is NOT a pass: a regression has not\n"
            "been ruled out. The exit code is 0; with --strict it would be 3.\n"
            "%s%s\n",
            colour ? "\033[1;33m" : "", rule, verdict_names[verdict], rule,
            colour ? "\033[0m" : "");
}

void cli_print_result(struct cli *cli, json_t *result, const char *reproduce, const char *link)
{
    if (cli->json) {
        cli_print_json(json_incref(result));
    } else {
        struct buffer text = { 0 };
        report_terminal(&text, result,
                        &(struct terminal_options){ cli_colour(stdout), reproduce, link });
        cli_print(&text);
    }

    enum verdict verdict = verdict_enforced(result);
    if (verdict == VERDICT_REGRESSION)
        cli->exit_code = EXIT_REGRESSED;
    else if (verdict_is_undecided(verdict) && !cli->strict)
        warn_undecided(verdict);
    else if (verdict_is_undecided(verdict) && cli->exit_code == EXIT_PASSED)
        cli->exit_code = EXIT_UNDECIDED;
}
