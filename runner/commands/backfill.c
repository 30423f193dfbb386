/* Each commit is a job of `framegate ci` for the history, built apart from the working tree. */
#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/report/words.h"
#include "runner/bisect/range.h"
#include "runner/ci/ci.h"
#include "runner/cli/groups.h"
#include "runner/console/console.h"
#include "runner/git/branches.h"
#include "runner/identify/machine.h"
#include "runner/measure/measure.h"
#include "runner/os/files.h"
#include "runner/os/process.h"
#include "runner/os/system.h"

#include <string.h>

#define MAX_EVERY 1000000

struct backfill {
    struct ci job; /* what the jobs of all commits share */
    struct range range;
    size_t every;
    size_t last_on_main; /* a position in the range; later commits are on `branch` */
    const char *branch;
    struct table shown;             /* the failures whose output was printed */
    size_t measured, known, failed; /* commits */
    json_t *jobs;
};

static bool read_options(struct backfill *backfill, struct error *err)
{
    struct cli *cli = backfill->job.cli;
    struct ci_options *given = &backfill->job.options;
    const struct cli_option options[] = {
        { "every", "N", "Only every Nth commit, counted back from the last",
          .count = &backfill->every, .min = 1, .max = MAX_EVERY },
        { "benchmark", "NAME", "Only this benchmark; may be repeated", .list = &given->benchmarks },
        { "variant", "NAME", "Only this variant; may be repeated", .list = &given->variants },
        { "branch", "NAME",
          "The commits' branch (default: main for its own, else the one they are on)",
          .text = &given->revisions.branch },
        { "max-time", "SECONDS", "For each commit's comparisons together",
          .number = &given->max_time_s, .max = MEASURE_MAX_TIMEOUT_S },
    };
    cli_options(cli, options, COUNT(options));
    cli_machine_option(cli, &given->machine);
    cli_lock_option(cli, &backfill->job.lock);
    return cli_parse(cli, err) && label_check("branch", given->revisions.branch, err) &&
           label_check("machine", given->machine, err);
}

/* Without git, and without --branch, the revisions are the main branch's. */
static bool choose_branch(struct backfill *backfill, const char *to, struct error *err)
{
    const struct git *git = backfill->job.origin.git;
    const struct range *range = &backfill->range;
    backfill->branch = backfill->job.options.revisions.branch;
    if (backfill->branch || !git)
        return true;

    const char *main_branch = backfill->job.gate.main_branch;
    main_branch = main_branch ? main_branch : git_default_branch(git);
    const char *last = range->commits[range->last].id;
    size_t lacking = range->last;
    if (!branch_count_lacking(git, main_branch, last, &lacking, err))
        return false;
    backfill->last_on_main = range->last - lacking;
    if (lacking == 0)
        return true;
    backfill->branch = branch_of_commit(git, last, to, err);
    if (!backfill->branch)
        return fail(err, ERR_USAGE,
                    "the main branch lacks %.12s, and %s; name its branch with --branch", last,
                    err->message);
    if (text_equal(backfill->branch, main_branch))
        return fail(err, ERR_USAGE,
                    "your %s and the remote's have diverged, and %.12s is only on yours; end the "
                    "range at the remote's, or name another branch with --branch",
                    main_branch, last);
    return label_check("branch", backfill->branch, err);
}

static bool open_range(struct backfill *backfill, const char *written, struct error *err)
{
    struct arena *arena = backfill->job.cli->arena;
    const char *dots = strstr(written, "..");
    if (!dots || dots == written || dots[2] == '.')
        return fail(err, ERR_USAGE, "give the commits as FROM..TO, as in HEAD~100..HEAD");
    const char *to = dots[2] ? dots + 2 : "HEAD";
    return range_open(arena, &backfill->job.gate, &backfill->job.origin,
                      arena_copy(arena, written, (size_t)(dots - written)), to, &backfill->range,
                      err) &&
           choose_branch(backfill, to, err);
}

static bool prepare(struct backfill *backfill, struct error *err)
{
    struct ci *job = &backfill->job;
    struct arena *arena = job->cli->arena;
    const char *folder = config_find(arena, err);
    if (!folder || !config_load(arena, folder, &job->gate, err) || !ci_check_selection(job, err))
        return false;
    job->head = job->gate;
    job->machine =
        machine_detect(arena, job->options.machine ? job->options.machine : job->gate.machine);
    job->origin = (struct origin){ folder, job->gate.fetch, .progress = console_progress,
                                   .note = console_note };
    return overlay_read(arena, folder, &job->gate, &job->origin.overlay, err) &&
           open_range(backfill, job->cli->operands.items[0], err) &&
           collector_from_environment(arena, &job->collector, err);
}

/* What stays the same when a failure repeats in another commit. Revisions, line numbers and the
 * absolute paths of builds and temporary files do not. */
static const char *failure_key(struct arena *arena, const char *message)
{
    struct words words = text_split(arena, message, " \n'\"`"), kept = { 0 };
    for (size_t i = 0; i < words.count; i++)
        if (!strpbrk(words.items[i], "0123456789") && !file_is_absolute(words.items[i]))
            words_add(arena, &kept, words.items[i]);
    return text_join(arena, kept, " ");
}

static void put_output(struct backfill *backfill, struct arena *arena,
                       const struct job_entry *entry, struct buffer *out)
{
    size_t count, seen = backfill->shown.count;
    const char **lines = words_error_details(arena, entry, &count);
    if (count == 0)
        return;
    const char *key = failure_key(arena, entry->error.message);
    if (table_intern(backfill->job.cli->arena, &backfill->shown, key, strlen(key)) < seen) {
        buffer_puts(out, "      Its output was as above.\n");
        return;
    }
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "      %s\n", lines[i]);
}

static void print_job(struct backfill *backfill, const struct ci *ci, size_t number, size_t count)
{
    struct arena *arena = ci->cli->arena;
    const struct job *job = &ci->job;
    struct buffer out = { 0 };
    buffer_printf(&out, "[%zu/%zu] %s  %s%s\n", number, count, words_revision(arena, job->commit),
                  text_printable(arena, ci->details.subject ? ci->details.subject : ""),
                  job->entry_count ? "" : " (already measured)");
    for (const struct job_entry *entry = job->entries; entry < job->entries + job->entry_count;
         entry++) {
        buffer_printf(&out, "    %s: %s\n", text_printable(arena, words_entry_name(arena, entry)),
                      words_cause(arena, entry));
        put_output(backfill, arena, entry, &out);
    }
    for (size_t i = 0; i < job->caveats.count; i++)
        buffer_printf(&out, "    %s\n", text_printable(arena, job->caveats.items[i].message));
    console_print(&out);
}

/* A commit that cannot be measured is stepped over. Without the collector, nothing would be kept.
 */
static bool measure_commit(struct backfill *backfill, struct ci *ci, struct error *err)
{
    if (!ci_connect(ci, err) || (!ci->offline && !ci_measure(ci, err)))
        return false;
    if (ci->offline)
        return fail(err, ERR_UNAVAILABLE, "%s", ci->offline);
    for (size_t i = 0; i < ci->job.entry_count; i++) {
        const struct note *error = &ci->job.entries[i].error;
        enum error_kind kind = error->code ? error_kind_of(error->code) : ERR_NONE;
        if (kind == ERR_UNAUTHORIZED || kind == ERR_FORBIDDEN)
            return fail(err, kind, "%s", error->message);
    }

    if (ci->job.entry_count == 0)
        backfill->known++;
    else if (job_state(&ci->job) == JOB_BROKEN)
        backfill->failed++;
    else
        backfill->measured++;
    return true;
}

static bool measure_range(struct backfill *backfill, struct error *err)
{
    size_t count = (backfill->range.last + backfill->every - 1) / backfill->every;
    bool ok = true;
    for (size_t number = 1; ok && number <= count; number++) {
        struct arena arena = { 0 };
        struct ci ci = backfill->job;
        struct cli cli = *ci.cli;
        struct git git = ci.origin.git ? *ci.origin.git : (struct git){ 0 };
        cli.arena = git.arena = &arena;
        ci.cli = &cli;
        ci.origin.git = ci.origin.git ? &git : NULL;

        size_t position = backfill->range.last - (count - number) * backfill->every;
        ci.revisions =
            (struct revisions){ .history = true,
                                .recorded = true,
                                .commit = range_revision(&arena, &backfill->range, position),
                                .branch =
                                    position > backfill->last_on_main ? backfill->branch : NULL };
        ci.details = range_details(&backfill->range, position);
        ci.job = (struct job){ .commit = ci.revisions.commit, .branch = ci.revisions.branch };
        ok = measure_commit(backfill, &ci, err);
        if (ok && cli.json)
            json_array_append_new(backfill->jobs, job_to_json(&ci.job));
        else if (ok)
            print_job(backfill, &ci, number, count);
        arena_free(&arena);
    }
    return ok;
}

static void print_summary(const struct backfill *backfill)
{
    const struct collector *collector = &backfill->job.collector;
    if (backfill->job.cli->json) {
        console_print_json(json_pack("{s:o, s:o, s:o, s:O}", "measured",
                                     json_count(backfill->measured), "already_measured",
                                     json_count(backfill->known), "failed",
                                     json_count(backfill->failed), "jobs", backfill->jobs));
        return;
    }
    struct buffer out = { 0 };
    buffer_printf(
        &out, "\n%zu measured, %zu already measured, %zu failed. The trends are at %s/#/p/%s\n",
        backfill->measured, backfill->known, backfill->failed, collector->url, collector->project);
    console_print(&out);
}

static bool backfill(struct cli *cli, struct error *err)
{
    struct backfill backfill = {
        .job = { .cli = cli, .options = { .out = CI_DEFAULT_OUT, .backfills = true } },
        .every = 1,
    };
    if (!read_options(&backfill, err))
        return false;
    interrupt_catch();
    if (!prepare(&backfill, err))
        return false;

    backfill.jobs = json_array();
    bool ok = measure_range(&backfill, err);
    if (ok)
        print_summary(&backfill);
    else if (backfill.measured > 0)
        console_warn("the same command goes on from here");
    if (ok && backfill.failed > 0 && !backfill.job.origin.overlay)
        console_note(
            "If old commits lack the benchmark, list its files under \"overlay\" in " CONFIG_FILE
            ", and each gets a copy of yours.");
    if (ok && backfill.measured + backfill.known == 0)
        cli->exit_code = EXIT_TROUBLE;
    json_decref(backfill.jobs);
    return ok;
}

const struct command command_backfill = {
    .name = "backfill",
    .summary = "Fill the history from a repository's past",
    .usage = "FROM..TO [OPTIONS]",
    .details =
        "Measures the commits after FROM up to TO, along first parents, with the benchmarks in "
        "your\n" CONFIG_FILE
        ". Each is built apart from your working tree. Commits that do not build are\n"
        "stepped over, and those that the collector has are left out, so it can be run again.\n"
        "Without git, FROM and TO are revision numbers for that file's `fetch` command.\n"
        "\n"
        "FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT name the collector.\n",
    .operand = "FROM..TO",
    .operand_count = 1,
    .run = backfill,
};
