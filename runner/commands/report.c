#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/job.h"
#include "runner/cli/job.h"
#include "runner/client/http.h"
#include "runner/forge/publish.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

#define MAX_JOB_BYTES ((size_t)128 << 20)

static json_t *load_job(struct arena *arena, const char *path, struct error *err)
{
    struct bytes text;
    if (!file_read(arena, path, MAX_JOB_BYTES, &text, err))
        return NULL;
    json_t *job = job_parse(text, err);
    if (!job)
        error_prefix(err, "%s", path);
    return job;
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
static bool distrust(struct arena *arena, const struct forge *forge, json_t *job, struct error *err)
{
    const char *dashboard = environment_get("FRAMEGATE_URL");
    if (dashboard && !http_base_url(arena, "FRAMEGATE_URL", dashboard, &dashboard, err))
        return false;

    json_t *entries = json_object_get(job, "benchmarks");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (!leads_into(arena, json_get_text(entry, "link"), dashboard))
            json_object_del(entry, "link");
        if (forge->relay && !only_runs_ci(json_get_text(entry, "reproduce")))
            json_object_del(entry, "reproduce");
    }
    if (!forge->relay)
        return true;

    json_object_set_new(job, "head_commit", json_text(forge->relay->commit));
    json_object_set_new(job, "branch", json_text(forge->relay->branch));
    json_t *caveats = json_pack("[{s:s, s:s}]", "code", "relayed", "message",
                                "These results were reported by the pull request's own run.");
    json_array_extend(caveats, json_object_get(job, "caveats"));
    json_object_set_new(job, "caveats", caveats);
    return true;
}

static bool prepare_to_publish(struct arena *arena, struct forge *forge, json_t *job,
                               struct error *err)
{
    if (!forge_detect(arena, environment_get, forge, err))
        return false;
    if (forge->system != FORGE_GITHUB && forge->system != FORGE_GITLAB &&
        forge->system != FORGE_TEAMCITY)
        return fail(err, ERR_USAGE,
                    "--publish works under GitHub Actions, GitLab and TeamCity; elsewhere use "
                    "--markdown or --junit");
    if (!forge->relay && !text_equal(json_get_text(job, "commit"), forge->commit))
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
    if (!cli_parse(cli, err))
        return false;
    json_t *job = load_job(cli->arena, cli->operands.items[0], err);
    if (!job)
        return false;

    struct forge forge;
    bool ok = !publish || prepare_to_publish(cli->arena, &forge, job, err);
    if (ok) {
        cli_show_job(cli, job);
        cli_write_reports(cli, job);
        if (publish && !forge_publish(&forge, job, cli->json ? stderr : stdout))
            cli->exit_code = EXIT_TROUBLE;
    }
    json_decref(job);
    return ok;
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
