#include "runner/cli/result.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/job.h"
#include "core/report/terminal.h"
#include "runner/cli/job.h"

void cli_warn_undecided(enum verdict verdict)
{
    static const char rule[] =
        "================================================================================";
    bool colour = console_colour(stderr);
    fprintf(stderr,
            "\n%s%s\n"
            "WARNING: the verdict is %s. This is NOT a pass: a regression has not\n"
            "been ruled out. The exit code is 0; with --strict it would be 3.\n"
            "%s%s\n",
            colour ? "\033[1;33m" : "", rule, verdict_names[verdict], rule,
            colour ? "\033[0m" : "");
}

static void write_reports(struct cli *cli, json_t *result, const char *reproduce, const char *link)
{
    bool stored = text_equal(json_get_text(result, "schedule"), "stored");
    const struct job_entry entry = {
        .benchmark = json_get_text(result, "benchmark"),
        .variant = json_get_text(result, "variant"),
        .against = stored ? AGAINST_STORED : AGAINST_BASE,
        .reference = json_get_text(json_object_get(result, "base"), "commit"),
        .result = result,
        .reproduce = reproduce,
        .link = link,
    };
    json_t *job = job_new(&(struct job_facts){
        .commit = json_get_text(json_object_get(result, "head"), "commit"),
        .strict = cli->strict,
    });
    job_add(job, &entry);
    cli_write_reports(cli, job);
    json_decref(job);
}

void cli_print_result(struct cli *cli, json_t *result, const char *reproduce, const char *link)
{
    if (cli->json) {
        console_print_json(json_incref(result));
    } else {
        struct buffer text = { 0 };
        report_terminal(&text, result,
                        &(struct terminal_options){ console_colour(stdout), reproduce, link });
        console_print(&text);
    }

    enum verdict verdict = verdict_enforced(result);
    if (verdict == VERDICT_REGRESSION)
        cli->exit_code = EXIT_REGRESSED;
    else if (verdict_is_undecided(verdict) && !cli->strict)
        cli_warn_undecided(verdict);
    else if (verdict_is_undecided(verdict) && cli->exit_code == EXIT_PASSED)
        cli->exit_code = EXIT_UNDECIDED;
    write_reports(cli, result, reproduce, link);
}
