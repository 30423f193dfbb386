#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/ci/upload.h"
#include "runner/cli/groups.h"
#include "runner/client/collector.h"
#include "runner/git/git.h"

#include <string.h>

#define KIND_NOT_GIVEN (-1)

struct upload {
    struct submit_request request;
    bool saved;
    struct words parents;
    struct import_options import;
    struct build_options build;
};

static bool has_argument(const struct cli *cli, const char *word)
{
    for (size_t i = 0; i < cli->arguments.count; i++)
        if (text_equal(cli->arguments.items[i], word))
            return true;
    return false;
}

static void saved_option(struct cli *cli, struct upload *upload)
{
    const struct cli_option option = { "saved", NULL, "PATH is the --out folder of `framegate ci`",
                                       .flag = &upload->saved };
    cli_options(cli, &option, 1);
}

static bool read_options(struct cli *cli, struct upload *upload, struct error *err)
{
    struct submit_request *request = &upload->request;
    int kind = KIND_NOT_GIVEN;
    const struct cli_option options[] = {
        { "benchmark", "NAME", "What was measured", .text = &request->benchmark, .required = true },
        { "commit", "REVISION", "The commit or changelist that was built", .text = &request->commit,
          .required = true },
        { "parent", "REVISION", "A parent of the commit, the first parent first",
          .list = &upload->parents },
        { "branch", "NAME", "The commit's branch (default: the main one)",
          .text = &request->branch },
        { "variant", "NAME", "The way it was built (default: default)", .text = &request->variant },
        { "kind", "KIND", "history (the default), pull_request or paired", .choice = &kind,
          .choices = submission_kind_names, .max = SUBMISSION_KIND_COUNT },
        { "pull-request", "NUMBER", "The pull request; the kind defaults to pull_request",
          .text = &request->pull_request },
        { "benchmark-renamed-from", "NAME", "Continue the history of this benchmark",
          .text = &request->extras.former.benchmark },
        { "variant-renamed-from", "NAME", "Continue the history of this variant",
          .text = &request->extras.former.variant },
        { "benchmark-version", "VERSION", "Runs of different versions are never compared",
          .text = &request->benchmark_version },
    };
    cli_options(cli, options, COUNT(options));
    saved_option(cli, upload);
    cli_machine_option(cli, &request->machine);
    cli_warmup_option(cli, &request->warmup);
    cli_import_options(cli, &upload->import);
    cli_build_options(cli, &upload->build);
    if (!cli_parse(cli, err) || !cli_settle_revision(cli, &request->commit, err))
        return false;
    for (size_t i = 0; i < upload->parents.count; i++)
        if (!cli_settle_revision(cli, &upload->parents.items[i], err))
            return false;

    if (kind == KIND_NOT_GIVEN)
        kind = request->pull_request ? SUBMISSION_PULL_REQUEST : SUBMISSION_HISTORY;
    request->kind = (enum submission_kind)kind;
    return true;
}

static bool load(struct cli *cli, struct upload *upload, struct error *err)
{
    struct run_set set;
    if (!load_runs(cli->arena, cli->operands.items[0], &upload->import, &set, err))
        return false;
    for (size_t i = 0; i < set.note_count; i++)
        console_warn("%s", set.notes[i].message);

    struct build stated = { 0 };
    if (!build_identify(cli->arena, &upload->build, &stated, err))
        return false;
    for (struct run *run = set.runs; run < set.runs + set.count; run++) {
        build_overlay(&run->build, &stated);
        if (upload->request.machine)
            run->machine.name = upload->request.machine;
    }
    upload->request.runs = set.runs;
    upload->request.run_count = set.count;
    return true;
}

static const char *shown(struct cli *cli, const json_t *submission, const char *name)
{
    return text_printable(cli->arena, json_get_text(submission, name));
}

static void print_submission(struct cli *cli, const json_t *submission, size_t runs, bool created)
{
    struct buffer out = { 0 };
    buffer_printf(&out, "%s %zu run%s of %s · %s · %s at %s as %s (submission %s)\n",
                  created ? "Uploaded" : "Already stored:", runs, text_plural(runs),
                  shown(cli, submission, "benchmark"), shown(cli, submission, "variant"),
                  shown(cli, submission, "machine"), shown(cli, submission, "commit"),
                  shown(cli, submission, "kind"), shown(cli, submission, "id"));
    console_print(&out);
}

static void print_deliveries(struct cli *cli, const json_t *replies)
{
    struct buffer out = { 0 };
    for (size_t i = 0; i < json_array_size(replies); i++) {
        const json_t *reply = json_array_get(replies, i);
        buffer_printf(&out, "Stored %s · %s at %s (%s %s)\n", shown(cli, reply, "benchmark"),
                      shown(cli, reply, "variant"), shown(cli, reply, "commit"),
                      json_get_text(reply, "verdict") ? "comparison" : "submission",
                      shown(cli, reply, "id"));
    }
    if (json_array_size(replies) == 0)
        buffer_puts(&out, "Nothing was waiting to be uploaded.\n");
    console_print(&out);
}

/* What was saved carries its own labels, so no other option applies. */
static bool upload_saved(struct cli *cli, struct upload *upload, struct error *err)
{
    struct collector collector;
    saved_option(cli, upload);
    if (!cli_parse(cli, err) || !collector_from_environment(cli->arena, &collector, err))
        return false;

    json_t *replies = json_array();
    bool ok = uploads_deliver_saved(&collector, cli->operands.items[0], replies, err);
    if (ok && cli->json)
        console_print_json(json_pack("{s:O}", "stored", replies));
    else if (ok)
        print_deliveries(cli, replies);
    json_decref(replies);
    return ok;
}

/* A revision is stored as it is written, and a short hash or a tag is not what git's ancestry calls
 * it. So it is put between its commit and that commit's parents, where later commits lead to it. */
static void link_written_name(struct arena *arena, struct submit_request *request,
                              const struct commit_parents *ancestry)
{
    size_t count = request->ancestry_count++;
    struct commit_parents *linked = arena_array(arena, struct commit_parents, count + 1);
    memcpy(linked, ancestry, count * sizeof *linked);
    linked[count] = (struct commit_parents){ ancestry->commit, &request->commit, 1 };
    linked->commit = request->commit;
    request->ancestry = linked;
}

/* History is placed by the repository around the current folder, if that has the commit. A number
 * is a revision of its own, even if a hash begins like it. */
static bool find_ancestry(struct arena *arena, struct upload *upload, struct error *err)
{
    struct submit_request *request = &upload->request;
    struct commit_parents *ancestry = arena_new(arena, struct commit_parents);
    *ancestry =
        (struct commit_parents){ request->commit, upload->parents.items, upload->parents.count };
    request->ancestry = ancestry;
    request->ancestry_count = upload->parents.count > 0;

    struct git git;
    struct error absent;
    int64_t number;
    const char *commit = NULL;
    if (request->kind == SUBMISSION_HISTORY && !text_to_integer(request->commit, &number) &&
        git_open(arena, ".", &git, &absent))
        commit = git_resolve(&git, request->commit, &absent);
    if (!commit)
        return true;
    if (!git_details(&git, commit, &request->extras.details, err))
        return false;
    if (upload->parents.count > 0)
        return true;
    if (!git_ancestry(&git, commit, GIT_ANCESTRY_COMMITS, &ancestry, &request->ancestry_count, err))
        return false;
    request->ancestry = ancestry;
    if (!text_equal(commit, request->commit))
        link_written_name(arena, request, ancestry);
    return true;
}

static bool upload_runs(struct cli *cli, struct error *err)
{
    struct upload upload = { 0 };
    if (has_argument(cli, "--saved"))
        return upload_saved(cli, &upload, err);

    struct collector collector;
    if (!read_options(cli, &upload, err) ||
        !collector_from_environment(cli->arena, &collector, err) || !load(cli, &upload, err))
        return false;

    if (!find_ancestry(cli->arena, &upload, err))
        return false;

    bool created = false;
    json_t *submission = collector_submit(&collector, &upload.request, &created, err);
    if (!submission)
        return false;
    if (cli->json) {
        json_object_set_new(submission, "created", json_boolean(created));
        console_print_json(submission);
    } else {
        print_submission(cli, submission, upload.request.run_count, created);
        json_decref(submission);
    }
    return true;
}

const struct command command_upload = {
    .name = "upload",
    .summary = "Store runs in the collector",
    .usage = "PATH --benchmark NAME --commit REVISION [OPTIONS]",
    .details =
        "PATH is a run or a folder of repeated runs. They are stored whole or not at all, and\n"
        "sending the same again changes nothing. Commits are ordered by --parent, by the git\n"
        "repository here, or by number if they are numbers; never by the time of the upload.\n"
        "\n"
        "`framegate upload --saved DIR` sends what `framegate ci` measured and could not upload.\n"
        "\n"
        "FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT (default: default) say where to.\n",
    .operand = "PATH",
    .operand_count = 1,
    .run = upload_runs,
};
