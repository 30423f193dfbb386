#include "runner/builds/command.h"

#include "core/base/json.h"
#include "core/report/builds.h"
#include "runner/builds/remote.h"
#include "runner/cli/groups.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/source/checkout.h"

void builds_options(struct cli *cli, struct builds_settings *settings, const char *explain)
{
    struct builds_choice *choice = &settings->choice;
    const struct cli_option options[] = {
        { "benchmark", "PATTERN", "Only these benchmarks", .list = &choice->benchmarks },
        { "max-time", "SECONDS", "How long to measure, in all (default: the file's max_time)",
          .number = &choice->max_time_s, .max = AB_LONGEST_MAX_TIME_S },
        { "pairs", "N", "Make this many pairs of each comparison, however long they take",
          .count = &choice->pairs, .min = 1, .max = SUBMISSION_MAX_RUNS },
        { "schedule", "auto|lockstep|interleaved", "As in ab (default: the file's schedule)",
          .choice = &choice->schedule, .choices = ab_schedule_names, .max = AB_SCHEDULE_COUNT },
        { "threshold", "PERCENT", "A smaller change is slight (default: the benchmark's threshold)",
          .number = &choice->threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
        { "markdown", "FILE", "Also write the table as Markdown", .text = &settings->markdown },
        { "no-upload", NULL, "Send nothing, even if FRAMEGATE_URL is set",
          .flag = &settings->no_upload },
    };
    choice->schedule = SCHEDULE_OF_FILE;
    cli_options(cli, options, COUNT(options));
    cli_machine_option(cli, &choice->machine);
    cli_explain_option(cli, &choice->explain, explain);
    cli_lock_option(cli, &settings->lock);
}

const char *builds_commit(struct arena *arena, const char *given, struct error *err)
{
    const char *commit = git_settle(arena, given ? given : "HEAD", err);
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
bool builds_check_tree(const struct builds_plan *plan, const char *way_out, struct error *err)
{
    const struct git *git = plan->origin.git;
    const char *commit = git ? git_resolve(git, plan->commit, err) : NULL;
    bool dirty = false;
    if (commit && !git_differs_from(git, commit, &dirty, err))
        return false;
    return !dirty || fail(err, ERR_INPUT,
                          "tracked files differ from commit %.12s, so nothing can be stored "
                          "as its own; restore them, or give %s",
                          commit, way_out);
}

json_t *builds_measure(struct cli *cli, struct builds_settings *settings, struct error *err)
{
    struct builds_plan plan;
    struct collector collector;
    bool uploads = !settings->no_upload && environment_get("FRAMEGATE_URL");
    if (!label_check("--machine", settings->choice.machine, err) ||
        !plan_make(cli->arena, &settings->choice, &plan, err))
        return NULL;
    plan.commit = builds_commit(cli->arena, settings->commit, err);
    if (uploads && (!plan.commit || !builds_check_tree(&plan, "--no-upload", err) ||
                    !collector_from_environment(cli->arena, &collector, err)))
        return NULL;

    /* Builds hold the lock too: they are timed, and would disturb whoever else measures. */
    interrupt_catch();
    struct claim *checkout = NULL;
    bool ok = plan_fetch_profiles(&plan, err) &&
              checkout_claim(cli->arena, &plan.origin, &checkout, err) &&
              cli_lock_take(cli, &settings->lock, err) &&
              ((settings->no_build && !plan_builds_apart(&plan)) || plan_build(&plan, err)) &&
              plan_measure(&plan, err);
    cli_lock_release(&settings->lock);
    plan_release(&plan);
    claim_release(checkout);

    json_t *table = ok ? plan_judge(&plan, err) : NULL;
    return table && uploads ? try_upload(cli, &collector, &plan, table) : table;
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

void builds_show(struct cli *cli, const struct builds_settings *settings, json_t *document)
{
    struct builds_table table = builds_table_from_json(cli->arena, document);
    const char *link = json_get_text(document, "link");
    if (settings->markdown)
        save_markdown(cli, settings->markdown, &table, link);
    if ((table.incorrect.count || builds_profile_is_stale(&table)) && cli->exit_code == EXIT_PASSED)
        cli->exit_code = EXIT_REGRESSED;
    if (cli->json) {
        console_print_json(json_incref(document));
    } else {
        struct page page = console_page(cli->arena);
        report_builds(&page, &table, link);
        console_print(page.out);
    }
    json_decref(document);
}
