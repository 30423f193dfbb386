#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/shards.h"
#include "core/report/words.h"
#include "runner/ci/ci.h"
#include "runner/cli/groups.h"
#include "runner/cli/html.h"
#include "runner/cli/job.h"
#include "runner/forge/publish.h"
#include "runner/os/system.h"

#include <string.h>

static void revisions_options(struct cli *cli, struct revisions_options *given)
{
    const struct cli_option options[] = {
        { "base", "REVISION", "Compare with this revision", .text = &given->base },
        { "base-branch", "NAME", "Compare with the merge base of this branch",
          .text = &given->base_branch },
        { "base-dir", "DIR", "The base, already built", .text = &given->base_folder },
        { "commit", "REVISION", "What is checked out here", .text = &given->commit },
        { "parent", "REVISION", "A parent of it, for history without git",
          .list = &given->parents },
        { "branch", "NAME", "Its branch", .text = &given->branch },
        { "pull-request", "NUMBER", "Its pull request", .text = &given->pull_request },
        { "main-branch", "NAME", "The branch whose commits are history",
          .text = &given->main_branch },
        { "history", NULL, "Measure and upload history, on any branch or machine",
          .flag = &given->history },
        { "allow-dirty", NULL, "Store the runs even if tracked files were changed",
          .flag = &given->allow_dirty },
    };
    cli_options(cli, options, COUNT(options));
}

static bool read_shard(struct arena *arena, const char *text, struct ci_options *given,
                       struct error *err)
{
    size_t size = strcspn(text, "/");
    int64_t number = 0, count = 0;
    if (!text[size] || !text_to_integer(arena_copy(arena, text, size), &number) ||
        !text_to_integer(text + size + 1, &count) || number < 1 || number > count ||
        count > MAX_SHARDS)
        return fail(
            err, ERR_USAGE,
            "--shard takes a number from 1 and a count of up to %d, as in 2/6; found \"%s\"",
            MAX_SHARDS, text);
    given->shard = (size_t)number;
    given->shard_count = (size_t)count;
    return true;
}

static bool read_options(struct ci *ci, bool *dry_run, struct error *err)
{
    struct ci_options *given = &ci->options;
    const char *shard = NULL;
    const struct cli_option options[] = {
        { "benchmark", "NAME", "Only this benchmark; may be repeated", .list = &given->benchmarks },
        { "variant", "NAME", "Only this variant; may be repeated", .list = &given->variants },
        { "shard", "I/N", "Only the I-th of N shares, which `framegate report` merges",
          .text = &shard },
        { "out", "DIR", "The folder for reports and runs (default: " CI_DEFAULT_OUT ")",
          .text = &given->out },
        { "max-time", "SECONDS", "For all the comparisons together", .number = &given->max_time_s,
          .max = MEASURE_MAX_TIMEOUT_S },
        { "strict", NULL, "Exit with 3 also when noise leaves a verdict undecided",
          .flag = &ci->cli->strict },
        { "no-build", NULL, "The working tree is built already", .flag = &given->no_build },
        { "dry-run", NULL, "Say what would be compared, and stop", .flag = dry_run },
    };
    cli_options(ci->cli, options, COUNT(options));
    cli_allow_option(ci->cli, &given->allowed);
    revisions_options(ci->cli, &given->revisions);
    cli_machine_option(ci->cli, &given->machine);
    cli_explain_option(ci->cli, &given->explain, "as the file says");
    cli_lock_option(ci->cli, &ci->lock);
    cli_html_option(ci->cli);
    return cli_parse(ci->cli, err) && (!shard || read_shard(ci->cli->arena, shard, given, err));
}

static const char *describe(const struct ci *ci)
{
    static const char *const reasons[BASE_REASON_COUNT] = {
        [BASE_NONE] = "prebuilt",
        [BASE_GIVEN] = "as given",
        [BASE_FIRST_PARENT] = "the merge's first parent",
        [BASE_MERGE_BASE] = "the merge base",
        [BASE_STATED] = "as the CI system says",
    };
    struct arena *arena = ci->cli->arena;
    const struct revisions *revisions = &ci->revisions;
    const char *head = revisions->commit ? words_revision(arena, revisions->commit) : "this folder";
    const char *base = revisions->base ? revisions->base : ci->options.revisions.base_folder;
    if (revisions->history)
        return arena_printf(arena, "Measuring %s for the history.", head);
    return arena_printf(arena, "Comparing %s%s with %s (%s).", head,
                        revisions->dirty ? " and uncommitted changes" : "",
                        words_revision(arena, base), reasons[revisions->base_reason]);
}

/* Each "city · o2" that this job is to measure. */
static struct words own_share(const struct ci *ci)
{
    struct arena *arena = ci->cli->arena;
    struct words names = { 0 };
    for (size_t i = 0; i < ci->gate.benchmark_count; i++) {
        const struct config_benchmark *benchmark = &ci->gate.benchmarks[i];
        for (size_t j = 0; j < benchmark->variants.count; j++)
            if (ci_measures(ci, benchmark, benchmark->variants.items[j]))
                words_add(arena, &names,
                          words_subject(arena, benchmark->name, benchmark->variants.items[j]));
    }
    return names;
}

static void print_plan(const struct ci *ci)
{
    struct words share = own_share(ci);
    if (!ci->cli->json) {
        struct buffer line = { 0 };
        buffer_printf(&line, "%s\n", describe(ci));
        if (ci->options.shard || ci->untouched.count)
            buffer_printf(&line, "This job measures %s.\n",
                          share.count ? text_list(ci->cli->arena, share) : "nothing");
        console_print(&line);
        return;
    }
    json_t *plan = revisions_to_json(&ci->revisions);
    codec_words((struct codec){ .json = plan }, "measures", &share);
    caveats_field((struct codec){ .json = plan }, (struct caveats *)&ci->job.caveats);
    console_print_json(plan);
}

static bool run_job(struct ci *ci, struct error *err)
{
    console_note(describe(ci));
    if (!ci_make_out(ci, err) || !ci_connect(ci, err) || !ci_measure(ci, err))
        return false;
    cli_show_job(ci->cli, &ci->job);
    cli_finish_job(ci->cli, &ci->job);
    ci_write_reports(ci);
    if (!ci->options.shard)
        forge_publish(&ci->forge, &ci->job, ci->cli->json ? stderr : stdout);
    return true;
}

static bool gate(struct cli *cli, struct error *err)
{
    struct ci ci = { .cli = cli, .options = { .out = CI_DEFAULT_OUT, .explain = EXPLAIN_OF_FILE } };
    bool dry_run = false;
    if (!read_options(&ci, &dry_run, err))
        return false;
    if (!dry_run && !ci_clear_results(&ci, err))
        return false;

    interrupt_catch();
    bool ok = ci_prepare(&ci, err) && ci_plan(&ci, err);
    if (ok && dry_run)
        print_plan(&ci);
    else if (ok)
        ok = run_job(&ci, err);
    return ok;
}

const struct command command_ci = {
    .name = "ci",
    .summary = "Gate a pull request, or record the main branch, as framegate.yml says",
    .usage = "[OPTIONS]",
    .details =
        "On the main branch it builds, measures and uploads history. Anywhere else it builds the\n"
        "base apart and compares the working tree with it, by the base's framegate.yml. What the\n"
        "options do not say comes from the CI system and from git.\n"
        "\n"
        "FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT name a collector. Without one the\n"
        "verdict stands, and `framegate upload --saved DIR` sends the runs later.\n",
    .run = gate,
};
