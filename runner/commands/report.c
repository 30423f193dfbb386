#include "runner/commands/commands.h"

#include "core/base/text.h"
#include "core/report/job.h"
#include "runner/cli/job.h"
#include "runner/client/http.h"
#include "runner/forge/publish.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

#define MAX_JOB_BYTES ((size_t)128 << 20)

static bool load_job(struct arena *arena, const char *path, struct job *job, struct error *err)
{
    struct bytes text;
    return file_read(arena, path, MAX_JOB_BYTES, &text, err) &&
           (job_parse(arena, text, job, err) || fail_within(err, "%s", path));
}

static bool leads_into(struct arena *arena, const char *link, const char *dashboard)
{
    return link && dashboard && text_starts_with(link, arena_printf(arena, "%s/", dashboard)) &&
           !strstr(link, "..") && !strstr(text_lowercase(arena, link), "%2e");
}

/* Reviewers will paste it into a shell, so it may not do more than run the project's own job. */
static bool only_runs_ci(const char *command)
{
    return command && text_starts_with(command, "framegate ci ") &&
           !strpbrk(command, ";&|<>$`\\(){}!\n\r");
}

/* What is published speaks with the project's voice, and the file may be a stranger's. */
static bool distrust(struct arena *arena, const struct forge *forge, struct job *job,
                     struct error *err)
{
    const char *dashboard = environment_get("FRAMEGATE_URL");
    if (dashboard && !http_base_url(arena, "FRAMEGATE_URL", dashboard, &dashboard, err))
        return false;

    for (size_t i = 0; i < job->entry_count; i++) {
        struct job_entry *entry = &job->entries[i];
        if (!leads_into(arena, entry->link, dashboard))
            entry->link = NULL;
        if (forge->relay && !only_runs_ci(entry->reproduce))
            entry->reproduce = NULL;
    }
    if (!forge->relay)
        return true;

    struct caveats own = job->caveats;
    job->head_commit = forge->relay->commit;
    job->branch = forge->relay->branch;
    job->caveats = (struct caveats){ 0 };
    caveats_add(arena, &job->caveats, CAVEAT_RELAYED,
                "These results were reported by the pull request's own run.");
    caveats_append(arena, &job->caveats, own.items, own.count);
    return true;
}

static bool prepare_to_publish(struct arena *arena, struct forge *forge, struct job *job,
                               struct error *err)
{
    if (!forge_detect(arena, environment_get, forge, err))
        return false;
    if (forge->system != FORGE_GITHUB && forge->system != FORGE_GITLAB &&
        forge->system != FORGE_TEAMCITY)
        return fail(err, ERR_USAGE,
                    "--publish works under GitHub Actions, GitLab and TeamCity; elsewhere use "
                    "--markdown or --junit");
    if (!forge->relay && !text_equal(job->commit, forge->commit))
        return fail(err, ERR_INPUT, "the job is not of the commit that this pipeline builds");
    return distrust(arena, forge, job, err);
}

static bool report(struct cli *cli, struct error *err)
{
    bool publish = false;
    const struct cli_option options[] = {
        { "publish", NULL, "Publish it on this CI system, as `framegate ci` does",
          .flag = &publish },
    };
    cli_report_options(cli);
    cli_options(cli, options, COUNT(options));
    struct job job;
    struct forge forge;
    if (!cli_parse(cli, err) || !load_job(cli->arena, cli->operands.items[0], &job, err) ||
        (publish && !prepare_to_publish(cli->arena, &forge, &job, err)))
        return false;

    cli_show_job(cli, &job);
    cli_write_reports(cli, &job);
    if (publish && !forge_publish(&forge, &job, cli->json ? stderr : stdout))
        cli->exit_code = EXIT_TROUBLE;
    return true;
}

const struct command command_report = {
    .name = "report",
    .summary = "Print, convert or publish a job that `framegate ci` saved",
    .usage = "FILE [--markdown FILE] [--junit FILE] [--html FILE] [--publish]",
    .details =
        "The exit code says whether that worked, not what the verdict was.\n"
        "\n"
        "In a GitHub workflow_run job, --publish comments on the pull request whose run made the\n"
        "file. Links are published only if they lead to the dashboard at FRAMEGATE_URL.\n",
    .operand = "FILE",
    .operand_count = 1,
    .run = report,
};
