#include "runner/commands/commands.h"

#include "core/base/text.h"
#include "core/report/words.h"
#include "runner/ci/ci.h"
#include "runner/cli/job.h"
#include "runner/cli/saved_jobs.h"
#include "runner/client/http.h"
#include "runner/forge/publish.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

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
        for (size_t j = 0; forge->relay && j < entry->owners.count; j++) /* mention nobody */
            entry->owners.items[j] += strspn(entry->owners.items[j], "@");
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
    if (job->plan.shard)
        return fail(
            err, ERR_USAGE,
            "this is one shard of a job; give the folders of all to merge and publish them");
    if (!forge->relay && !text_equal(job->commit, forge->commit))
        return fail(err, ERR_INPUT, "the job is not of the commit that this pipeline builds");
    return distrust(arena, forge, job, err);
}

static bool show_file(struct cli *cli, bool publish, struct error *err)
{
    struct job job;
    struct forge forge;
    if (!saved_job_load(cli->arena, cli->operands.items[0], &job, err) ||
        (publish && !prepare_to_publish(cli->arena, &forge, &job, err)))
        return false;

    cli_show_job(cli, &job);
    cli_write_reports(cli, &job);
    if (publish && !forge_publish(&forge, &job, cli->json ? stderr : stdout))
        cli->exit_code = EXIT_TROUBLE;
    return true;
}

/* Shards that agree with each other may still be an earlier pipeline's. A job may have checked out
 * the head of a pull request in place of its merge. */
static void refuse_other_commits(struct arena *arena, const struct forge *forge,
                                 struct shard_report *reports, size_t count)
{
    const char *built = forge->relay ? NULL : forge->commit;
    for (struct shard_report *report = reports; built && report < reports + count; report++) {
        const char *commit = report->job.commit;
        if (!report->unreadable && !text_equal(commit, built) &&
            !(commit && text_equal(commit, forge->head_commit)))
            report->unreadable = arena_printf(
                arena,
                "%s is not of the commit that this pipeline builds, %s; --commit names another",
                report->place, words_revision(arena, built));
    }
}

/* git's HEAD, if this is a checkout of the repository that has the commit; otherwise NULL. */
static const char *checked_out_beside(struct arena *arena, const char *commit)
{
    struct git git;
    struct error ignored;
    return commit && git_open(arena, ".", &git, &ignored) && git_resolve(&git, commit, &ignored)
               ? git_resolve(&git, "HEAD", &ignored)
               : NULL;
}

/* The merged reports may neither replace a shard's, nor hide the shards from the next merge. */
static bool check_out(struct arena *arena, const char *out, struct words folders,
                      const struct shard_report *reports, size_t count, struct error *err)
{
    struct error ignored;
    const char *real = file_absolute(arena, out, &ignored);
    for (size_t i = 0; real && i < folders.count + count; i++) {
        const char *place = i < count ? reports[i].place : NULL;
        const char *folder = i >= count ? folders.items[i - count]
                             : place    ? file_folder(arena, place)
                                        : NULL;
        if (folder && text_equal(real, file_absolute(arena, folder, &ignored)))
            return fail(err, ERR_USAGE, "--out %s holds shards; give another folder", out);
    }
    return true;
}

/* The end of `framegate ci`, for a job whose shards have done the rest. */
static bool merge(struct cli *cli, const char *out, const char *commit, struct error *err)
{
    struct arena *arena = cli->arena;
    struct ci ci = { .cli = cli, .options.out = out };
    size_t count = 0;
    for (size_t i = 0; i < cli->operands.count; i++)
        if (file_kind(cli->operands.items[i]) == FILE_REGULAR)
            return fail(err, ERR_USAGE, "%s is a file; to merge shards, give their folders",
                        cli->operands.items[i]);
    struct shard_report *reports = saved_shards_load(arena, cli->operands, out, &count);
    if (!forge_detect(arena, environment_get, &ci.forge, err) ||
        (out && !(check_out(arena, out, cli->operands, reports, count, err) &&
                  ci_clear_results(&ci, err) && ci_make_out(&ci, err))))
        return false;

    ci.forge.commit = commit ? commit : ci.forge.commit;
    if (!ci.forge.commit && count > 0)
        ci.forge.commit = checked_out_beside(arena, reports->job.commit);
    refuse_other_commits(arena, &ci.forge, reports, count);
    ci.job = shards_merge(arena, reports, count);
    ci.job.name = ci.forge.job;
    if (!ci.forge.pull_request)
        ci.forge.pull_request = ci.job.pull_request;
    if (ci.forge.relay && !distrust(arena, &ci.forge, &ci.job, err))
        return false;

    cli_show_job(cli, &ci.job);
    cli_finish_job(cli, &ci.job);
    if (out)
        ci_write_reports(&ci);
    forge_publish(&ci.forge, &ci.job, cli->json ? stderr : stdout);
    return true;
}

static bool report(struct cli *cli, struct error *err)
{
    bool publish = false;
    const char *out = NULL, *commit = NULL;
    const struct cli_option options[] = {
        { "publish", NULL, "Publish FILE on this CI system, as `framegate ci` does",
          .flag = &publish },
        { "out", "DIR", "The folder for the reports of the merged shards", .text = &out },
        { "commit", "REVISION",
          "What the shards must have measured (default: what the pipeline builds)",
          .text = &commit },
    };
    cli_report_options(cli);
    cli_options(cli, options, COUNT(options));
    if (!cli_parse(cli, err))
        return false;

    /* If every shard has failed, their folder may be missing, and that has to be published too. */
    enum file_kind kind = file_kind(cli->operands.items[0]);
    if (kind == FILE_FOLDER || cli->operands.count > 1 || out || commit)
        return merge(cli, out, commit, err);
    return show_file(cli, publish, err);
}

const struct command command_report = {
    .name = "report",
    .summary = "Print, convert or publish a saved job, or merge the shards of one",
    .usage = "FILE|DIR... [OPTIONS]",
    .details =
        "With a FILE that `framegate ci` saved, the exit code says whether that worked, not what "
        "the\n"
        "verdict was. In a GitHub workflow_run job, --publish comments on the pull request whose "
        "run\n"
        "made the file. Links are published only if they lead to the dashboard at FRAMEGATE_URL.\n"
        "\n"
        "Each DIR is the --out of a `framegate ci --shard`, or holds such folders. They are "
        "merged\n"
        "into one job, which is published and gives the exit code as `framegate ci` would.\n",
    .operand = "FILE or DIR",
    .operand_count = 1,
    .takes_more = true,
    .run = report,
};
