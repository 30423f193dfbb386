#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/report/builds.h"
#include "runner/builds/remote.h"
#include "runner/cli/groups.h"
#include "runner/cli/lock.h"
#include "runner/git/git.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/source/checkout.h"

struct settings {
    struct builds_choice choice;
    const char *commit, *markdown;
    bool no_build, no_upload, uploaded;
    struct cli_lock lock;
};

static bool read_options(struct cli *cli, struct settings *settings, struct error *err)
{
    struct builds_choice *choice = &settings->choice;
    const struct cli_option options[] = {
        { "reference", "VARIANT", "What the others are held against (default: the first)",
          .text = &choice->reference },
        { "variant", "PATTERN", "Only these variants; * stands for any text; may be repeated",
          .list = &choice->variants },
        { "benchmark", "PATTERN", "Only these benchmarks", .list = &choice->benchmarks },
        { "no-build", NULL, "Measure the binaries that are there", .flag = &settings->no_build },
        { "max-time", "SECONDS", "How long to measure, in all (default: the file's max_time)",
          .number = &choice->max_time_s, .max = AB_LONGEST_MAX_TIME_S },
        { "pairs", "N", "Make this many pairs of each comparison, however long they take",
          .count = &choice->pairs, .min = 1, .max = SUBMISSION_MAX_RUNS },
        { "schedule", "auto|lockstep|interleaved", "As in ab (default: the file's schedule)",
          .choice = &choice->schedule, .choices = ab_schedule_names, .max = AB_SCHEDULE_COUNT },
        { "threshold", "PERCENT", "A smaller change is slight (default: the benchmark's threshold)",
          .number = &choice->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "markdown", "FILE", "Also write the table as Markdown", .text = &settings->markdown },
        { "commit", "REVISION", "What is built, or was uploaded (default: git's HEAD)",
          .text = &settings->commit },
        { "no-upload", NULL, "Send nothing, even if FRAMEGATE_URL is set",
          .flag = &settings->no_upload },
        { "uploaded", NULL, "Measure nothing, and compare what the collector has of the commit",
          .flag = &settings->uploaded },
    };
    cli_options(cli, options, COUNT(options));
    cli_machine_option(cli, &choice->machine);
    cli_explain_option(cli, &choice->explain, "never");
    cli_lock_option(cli, &settings->lock);
    if (!cli_parse(cli, err) || !label_check("--commit", settings->commit, err) ||
        !label_check("--machine", choice->machine, err))
        return false;

    bool measures = settings->no_build || settings->no_upload || choice->max_time_s > 0 ||
                    choice->pairs || choice->schedule != SCHEDULE_OF_FILE;
    if (settings->uploaded && measures)
        return fail(err, ERR_USAGE,
                    "--uploaded measures nothing, so it cannot go with --no-build, --no-upload, "
                    "--max-time, --pairs or --schedule");
    return true;
}

static const char *find_commit(struct arena *arena, const struct settings *settings,
                               struct error *err)
{
    const char *commit = git_settle(arena, settings->commit ? settings->commit : "HEAD", err);
    if (!commit)
        fail(err, ERR_USAGE,
             "the collector needs a commit, and git knows none here; give --commit");
    return commit;
}

/* Gives the stored table if it can be uploaded, and otherwise the one that was made here. */
static json_t *try_upload(struct cli *cli, const struct collector *collector,
                          const struct builds_plan *plan, json_t *table)
{
    struct error err;
    json_t *stored = remote_store(collector, plan, &err);
    if (!stored) {
        console_warn("the table was not uploaded: %s", err.message);
        cli->exit_code = EXIT_TROUBLE;
        return table;
    }
    json_decref(table);
    return stored;
}

/* A revision that git does not know belongs to another system. */
static bool check_tree(const struct builds_plan *plan, struct error *err)
{
    const struct git *git = plan->origin.git;
    const char *commit = git ? git_resolve(git, plan->commit, err) : NULL;
    bool dirty = false;
    if (commit && !git_differs_from(git, commit, &dirty, err))
        return false;
    return !dirty || fail(err, ERR_INPUT,
                          "tracked files differ from commit %.12s, so their times cannot be stored "
                          "as its own; restore them, or give --no-upload",
                          commit);
}

static json_t *measure(struct cli *cli, struct settings *settings, struct error *err)
{
    struct builds_plan plan;
    struct collector collector;
    bool uploads = !settings->no_upload && environment_get("FRAMEGATE_URL");
    if (!plan_make(cli->arena, &settings->choice, &plan, err))
        return NULL;
    plan.commit = find_commit(cli->arena, settings, err);
    struct git git;
    struct error no_git;
    plan.origin.git = git_open(cli->arena, plan.origin.folder, &git, &no_git) ? &git : NULL;
    plan.origin.progress = console_progress;
    if (uploads && (!plan.commit || !check_tree(&plan, err) ||
                    !collector_from_environment(cli->arena, &collector, err)))
        return NULL;

    /* Builds hold the lock too: they are timed, and would disturb whoever else measures. */
    interrupt_catch();
    struct claim *checkout;
    bool ok = checkout_claim(cli->arena, &plan.origin, &checkout, err) &&
              cli_lock_take(cli, &settings->lock, err) &&
              ((settings->no_build && !plan_builds_apart(&plan)) || plan_build(&plan, err)) &&
              plan_measure(&plan, err);
    cli_lock_release(&settings->lock);
    plan_release(&plan);
    claim_release(checkout);

    json_t *table = ok ? plan_judge(&plan, err) : NULL;
    return table && uploads ? try_upload(cli, &collector, &plan, table) : table;
}

static json_t *compare_uploaded(struct cli *cli, const struct settings *settings, struct error *err)
{
    struct collector collector;
    if (!collector_from_environment(cli->arena, &collector, err))
        return NULL;
    const char *commit = find_commit(cli->arena, settings, err);
    return commit ? remote_compare(&collector, &settings->choice, commit, err) : NULL;
}

static void save_markdown(struct cli *cli, const char *path, const struct builds_table *table,
                          const char *link)
{
    struct error err;
    struct buffer text = { 0 };
    report_builds(&(struct page){ cli->arena, &text, PAGE_MARKDOWN }, table, link);
    if (!file_replace(path, buffer_bytes(&text), &err)) {
        console_warn("the Markdown was not saved: %s", err.message);
        cli->exit_code = EXIT_TROUBLE;
    }
    buffer_free(&text);
}

static bool builds(struct cli *cli, struct error *err)
{
    struct settings settings = { .choice.schedule = SCHEDULE_OF_FILE };
    if (!read_options(cli, &settings, err))
        return false;
    json_t *document =
        settings.uploaded ? compare_uploaded(cli, &settings, err) : measure(cli, &settings, err);
    if (!document)
        return false;

    struct builds_table table = builds_table_from_json(cli->arena, document);
    const char *link = json_get_text(document, "link");
    if (settings.markdown)
        save_markdown(cli, settings.markdown, &table, link);
    if (table.incorrect.count && cli->exit_code == EXIT_PASSED)
        cli->exit_code = EXIT_REGRESSED;
    if (cli->json) {
        console_print_json(json_incref(document));
    } else {
        struct page page = console_page(cli->arena);
        report_builds(&page, &table, link);
        console_print(page.out);
    }
    json_decref(document);
    return true;
}

const struct command command_builds = {
    .name = "builds",
    .summary = "Build the variants in framegate.yml, such as O2, LTO and PGO, and compare them",
    .usage = "[OPTIONS]",
    .details =
        "Every variant is measured against the reference on every benchmark, in one balanced\n"
        "schedule. The exit code is 1 if a variant's output checksum differs from the "
        "reference's;\n"
        "being slower fails nothing.\n"
        "\n"
        "With FRAMEGATE_URL set, the collector keeps the table and the dashboard shows it.",
    .run = builds,
};
