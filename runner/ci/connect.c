/* The collector is optional. It is asked once, briefly, and left alone after it has failed. */
#include "runner/ci/ci.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/source/listing.h"

#include <string.h>

/* Commits that nobody measured are bridged by ancestry: this many are fetched into a shallow
 * clone. */
#define ANCESTRY_DEPTH 200

static void go_offline(struct ci *ci, const char *reason)
{
    ci->offline = arena_text(ci->cli->arena, reason);
}

static bool has_address(const struct ci *ci)
{
    return ci->collector.url != NULL;
}

static bool reach_collector(struct ci *ci, struct error *err)
{
    if (!environment_get("FRAMEGATE_URL")) {
        go_offline(ci, "FRAMEGATE_URL is not set");
        return true;
    }
    if (!collector_from_environment(ci->cli->arena, &ci->collector, err))
        return false;

    struct error why;
    if (!ci->collector.token)
        go_offline(ci, "FRAMEGATE_TOKEN is not set");
    else if (!collector_ping(&ci->collector, &why))
        go_offline(ci, why.message);
    return true;
}

/* A queue that squashes leaves the trailers behind, in the pull request's own commits. */
static const char *tip_of_own_commits(const struct ci *ci)
{
    const char *tip = NULL;
    struct error ignored;
    if (ci->forge.system == FORGE_GITHUB && ci->forge.event == EVENT_MERGE_QUEUE &&
        ci->revisions.pull_request && ci->revisions.base_reason != BASE_FIRST_PARENT)
        tip = git_obtain(
            ci->origin.git,
            arena_printf(ci->cli->arena, "refs/pull/%s/head", ci->revisions.pull_request),
            &ignored);
    return tip ? tip : ci->revisions.commit;
}

static void read_trailers(struct ci *ci)
{
    struct git_commit *commits = NULL;
    size_t count = 0;
    struct error why;
    if (!git_log(ci->origin.git, ci->revisions.base, tip_of_own_commits(ci), false, &commits,
                 &count, &why)) {
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_ACCEPTANCE,
                    "Commit trailers could not be read: %s", why.message);
        return;
    }
    for (const struct git_commit *commit = commits; commit < commits + count; commit++)
        for (size_t i = 0; i < commit->trailers.count; i++)
            if (!acceptances_add_trailer(ci->cli->arena, &ci->acceptances, commit,
                                         commit->trailers.items[i], &why))
                caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_ACCEPTANCE, "%s", why.message);
}

/* A public project answers a fork, which has no token. */
static void read_records(struct ci *ci)
{
    struct error why;
    bool failed_already = ci->offline && ci->collector.token;
    json_t *reply = failed_already
                        ? NULL
                        : collector_acceptances(&ci->collector, ci->revisions.pull_request, &why);
    if (reply)
        acceptances_add_records(ci->cli->arena, &ci->acceptances, reply);
    else if (failed_already || why.kind == ERR_UNAVAILABLE)
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_ACCEPTANCE,
                    "The collector could not be asked for accepted regressions.");
    json_decref(reply);
}

/* Records come last, so that whoever holds a write token overrules a trailer. */
static void gather_acceptances(struct ci *ci)
{
    if (ci->gate.accept_trailers && ci->origin.git && ci->revisions.base)
        read_trailers(ci);
    if (ci->revisions.pull_request && has_address(ci))
        read_records(ci);

    struct error why;
    for (size_t i = 0; i < ci->acceptances.count; i++)
        if (!config_find_benchmark(&ci->gate, ci->acceptances.items[i].benchmark, &why))
            caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_ACCEPTANCE,
                        "An acceptance has no effect: %s", why.message);
}

static bool gather_ancestry(struct ci *ci, const char *commit, struct error *err)
{
    struct words parents = ci->options.revisions.parents;
    if (ci->revisions.history && parents.count > 0) {
        *arena_push(ci->cli->arena, ci->ancestry, ci->ancestry_count) =
            (struct commit_parents){ commit, parents.items, parents.count };
        return true;
    }
    if (!ci->origin.git)
        return true;

    struct error why;
    if (!git_deepen(ci->origin.git, commit, ANCESTRY_DEPTH, &why))
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_SHORT_ANCESTRY,
                    "The shallow clone could not be deepened, so commits that were never measured "
                    "may break the history: %.*s",
                    (int)strcspn(why.message, "\n"), why.message);
    return git_ancestry(ci->origin.git, commit, GIT_ANCESTRY_COMMITS, &ci->ancestry,
                        &ci->ancestry_count, err);
}

/* A back-fill has asked for all its revisions at once. */
static bool gather_details(struct ci *ci, struct error *err)
{
    int64_t number;
    if (ci->origin.git)
        return git_details(ci->origin.git, ci->revisions.commit, &ci->details, err);
    if (!ci->gate.revisions || ci->options.backfills ||
        !text_to_integer(ci->revisions.commit, &number))
        return true;

    struct listing listing;
    struct error why;
    if (!listing_get(ci->cli->arena, ci->gate.revisions, ci->origin.folder, number, number,
                     &listing, &why))
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_SHORT_ANCESTRY,
                    "The revision's author and description are not known: %.*s",
                    (int)strcspn(why.message, "\n"), why.message);
    else if (listing.count)
        ci->details = listing.items->details;
    return true;
}

bool ci_adjusts(const struct ci *ci)
{
    return ci->revisions.history && ci->gate.adjusted && !ci->offline &&
           (ci->origin.git || ci->origin.fetch);
}

void ci_forgo_stored(struct ci *ci)
{
    ci->stored = false;
    caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_NO_STORED_BASELINE,
                "The base was run here, in place of its stored times: %s.", ci->offline);
}

bool ci_connect(struct ci *ci, struct error *err)
{
    struct revisions *revisions = &ci->revisions;
    if (!revisions->recorded)
        go_offline(ci, "this is not a CI job");
    else if (!reach_collector(ci, err))
        return false;
    if (!revisions->history)
        gather_acceptances(ci);
    if (revisions->recorded && revisions->dirty && !ci->options.revisions.allow_dirty) {
        revisions->recorded = false;
        go_offline(ci, "head has changes that are not committed");
    }

    bool wanted =
        ci->gate.baseline == BASELINE_STORED && !ci->options.revisions.base_folder && !ci->first;
    ci->stored = wanted && !ci->offline;
    if (revisions->history)
        return gather_ancestry(ci, revisions->commit, err) && gather_details(ci, err);
    if (wanted && ci->offline)
        ci_forgo_stored(ci);
    return !ci->stored || gather_ancestry(ci, revisions->base, err);
}

bool ci_ask_history(struct ci *ci, const struct submit_request *request,
                    struct reference_reply *reply, struct error *why)
{
    if (ci->offline)
        return fail(why, ERR_UNAVAILABLE, "%s", ci->offline);
    if (collector_reference(&ci->collector, request, reply, why))
        return true;
    if (why->kind == ERR_UNAVAILABLE)
        go_offline(ci, why->message);
    return false;
}

static void keep(struct ci *ci, const struct job_upload *upload, const char *reason)
{
    struct arena *arena = ci->cli->arena;
    bool recorded = ci->revisions.recorded;
    const char *parent =
        file_join(arena, ci->options.out, recorded ? SAVED_UPLOADS_FOLDER : CI_LOCAL_FOLDER);
    struct error why;
    if (!upload_save(parent, upload, &why))
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_NOT_SAVED,
                    "The runs were neither uploaded nor saved: %s", why.message);
    else if (recorded && (has_address(ci) || upload->kind == SUBMISSION_HISTORY))
        caveats_add(
            ci->cli->arena, &ci->job.caveats, CAVEAT_NOT_UPLOADED,
            "The runs were not uploaded: %s. To send them later: framegate upload --saved %s",
            reason, text_shell_word(arena, ci->options.out));
}

json_t *ci_send(struct ci *ci, const struct job_upload *upload, struct error *why)
{
    json_t *reply = NULL;
    if (ci->offline)
        error_set(why, ERR_UNAVAILABLE, "%s", ci->offline);
    else
        reply = upload_deliver(&ci->collector, upload, why);
    if (reply)
        return reply;

    if (why->kind == ERR_UNAVAILABLE)
        go_offline(ci, why->message);
    keep(ci, upload, why->message);
    return NULL;
}
