#include "runner/cli/job.h"

#include "core/report/job.h"
#include "core/report/junit.h"
#include "core/report/markdown.h"
#include "core/report/terminal.h"
#include "runner/cli/html.h"
#include "runner/os/files.h"

void cli_report_options(struct cli *cli)
{
    const struct cli_option options[] = {
        { "markdown", "FILE", "Also write the report as Markdown", .text = &cli->markdown_path },
        { "junit", "FILE", "Also write the report as JUnit XML", .text = &cli->junit_path },
    };
    cli_options(cli, options, COUNT(options));
    cli_html_option(cli);
}

static void write_report(struct cli *cli, const char *path, struct buffer *report)
{
    struct error err;
    if (!file_replace(path, buffer_bytes(report), &err)) {
        console_warn("%s", err.message);
        cli->exit_code = EXIT_TROUBLE;
    }
    buffer_free(report);
}

void cli_write_reports(struct cli *cli, const struct job *job)
{
    if (cli->markdown_path) {
        struct buffer report = { 0 };
        report_markdown(&report, job, MARKDOWN_FILE_BYTES);
        write_report(cli, cli->markdown_path, &report);
    }
    if (cli->junit_path) {
        struct buffer report = { 0 };
        report_junit(&report, job);
        write_report(cli, cli->junit_path, &report);
    }
    if (cli->html_path) {
        struct buffer report = { 0 };
        cli_html_render(cli, &report, job);
        write_report(cli, cli->html_path, &report);
    }
}

void cli_show_job(const struct cli *cli, const struct job *job)
{
    if (cli->json) {
        console_print_json(job_to_json(job));
        return;
    }
    struct page page = console_page(cli->arena);
    report_terminal_job(&page, job);
    console_print(page.out);
}

static void warn_undecided(enum verdict verdict)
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

/* The job's own verdict will not do: it may be that of a benchmark that only reports. */
static enum verdict worst_enforced(const struct job *job)
{
    enum verdict worst = VERDICT_INCONCLUSIVE;
    for (size_t i = 0; i < job->entry_count; i++)
        if (job->entries[i].comparison)
            worst = MAX(worst, decision_enforced(&job->entries[i].comparison->decision));
    return worst;
}

void cli_finish_job(struct cli *cli, const struct job *job)
{
    static const enum exit_code codes[] = {
        [JOB_UNDECIDED] = EXIT_UNDECIDED,
        [JOB_WITHHELD] = EXIT_UNDECIDED,
        [JOB_REGRESSED] = EXIT_REGRESSED,
        [JOB_BROKEN] = EXIT_TROUBLE,
    };
    enum job_state state = job_state(job);
    if (job_fails_on(job, state) && cli->exit_code != EXIT_TROUBLE)
        cli->exit_code = codes[state];
    else if (state == JOB_UNDECIDED && cli->exit_code == EXIT_PASSED)
        warn_undecided(worst_enforced(job));
    cli_write_reports(cli, job);
}

void cli_print_result(struct cli *cli, const struct comparison *comparison, json_t *document,
                      const char *reproduce, const char *link)
{
    if (cli->json) {
        console_print_json(json_incref(document));
    } else {
        struct page page = console_page(cli->arena);
        report_terminal(&page, comparison, reproduce, link);
        console_print(page.out);
    }
    json_decref(document);

    struct job_entry entry = {
        .benchmark = comparison->benchmark,
        .variant = comparison->variant,
        .against = comparison->schedule == SCHEDULE_STORED ? AGAINST_STORED : AGAINST_BASE,
        .revision = comparison->base.commit,
        .reproduce = reproduce,
        .link = link,
        .comparison = comparison,
    };
    cli_finish_job(cli, &(struct job){ .commit = comparison->head.commit,
                                       .strict = cli->strict,
                                       .entries = &entry,
                                       .entry_count = 1 });
}
