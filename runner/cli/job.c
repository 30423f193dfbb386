#include "runner/cli/job.h"

#include "core/base/json.h"
#include "core/report/job.h"
#include "core/report/junit.h"
#include "core/report/markdown.h"
#include "core/report/terminal.h"
#include "runner/cli/html.h"
#include "runner/cli/result.h"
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

void cli_write_reports(struct cli *cli, const json_t *job)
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

void cli_show_job(const struct cli *cli, json_t *job)
{
    if (cli->json) {
        console_print_json(json_incref(job));
        return;
    }
    struct buffer text = { 0 };
    report_terminal_job(&text, job, console_colour(stdout));
    console_print(&text);
}

/* The job's own verdict will not do: it may be that of a benchmark that only reports. */
static enum verdict worst_enforced(const json_t *job)
{
    const json_t *entries = json_object_get(job, "benchmarks");
    enum verdict worst = VERDICT_INCONCLUSIVE;
    for (size_t i = 0; i < json_array_size(entries); i++)
        worst = MAX(worst, verdict_enforced(json_object_get(json_array_get(entries, i), "result")));
    return worst;
}

void cli_print_job(struct cli *cli, json_t *job)
{
    static const enum exit_code codes[] = {
        [JOB_UNDECIDED] = EXIT_UNDECIDED,
        [JOB_REGRESSED] = EXIT_REGRESSED,
        [JOB_BROKEN] = EXIT_TROUBLE,
    };
    enum job_state state = job_state(job);
    cli_show_job(cli, job);
    if (job_fails_on(job, state) && cli->exit_code != EXIT_TROUBLE)
        cli->exit_code = codes[state];
    else if (state == JOB_UNDECIDED && cli->exit_code == EXIT_PASSED)
        cli_warn_undecided(worst_enforced(job));
    cli_write_reports(cli, job);
}
