#include "collector/api/api.h"

#include "collector/history/baseline.h"
#include "collector/history/judge.h"
#include "collector/store/comparisons.h"
#include "core/base/text.h"
#include "core/run/identity.h"

#include <inttypes.h>

static bool judge_and_reply(struct request *request, const struct submission *base,
                            const struct submission *head, struct contest *contest,
                            struct error *err)
{
    struct store *store = &request->store;
    json_t *result = judge_submissions(store, base, head, contest, err), *shown = NULL;
    int64_t id = 0;
    bool ok = result && store_comparison_insert(store, base, head, contest, result, &id, err) &&
              store_comparison_get(store, id, &shown, err);
    json_decref(result);
    return ok && reply_json(request, MHD_HTTP_CREATED, shown);
}

bool comparisons_check(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct head_query query = { .track.variant = DEFAULT_NAME };
    const char *base = NULL, *base_branch = store->project.main_branch, *submission = NULL;
    json_t *policy = NULL;
    const struct field fields[] = {
        { "benchmark", .text = &query.track.benchmark, .max = LABEL_MAX_BYTES, .required = true },
        { "variant", .text = &query.track.variant, .max = LABEL_MAX_BYTES },
        { "machine", .text = &query.track.machine, .max = LABEL_MAX_BYTES },
        { "commit", .text = &query.revision, .required = true },
        { "submission", .text = &submission },
        { "base", .text = &base, .required = true },
        { "base_branch", .text = &base_branch },
        { "policy", .object = &policy },
    };
    struct contest contest = { .schedule = SCHEDULE_STORED };
    struct submission head;
    struct baseline baseline;
    if (!request_json(request, request->body, fields, COUNT(fields), err) ||
        !label_check("commit", query.revision, err) || !label_check("base", base, err) ||
        !label_check("base branch", base_branch, err) ||
        !id_from_text("submission", submission, &query.submission, err) ||
        !policy_from_json(store->arena, policy, &contest.policy, err) ||
        !head_find(store, &query, &head, err) ||
        !baseline_find(store, &head, base, base_branch, &baseline, err))
        return false;

    contest.history = baseline.history;
    contest.history_count = baseline.history_count;
    contest.baseline_distance = baseline.distance;
    return judge_and_reply(request, baseline.submission, &head, &contest, err);
}

static bool find_paired(struct store *store, const char *side, const char *id_text,
                        struct submission *submission, struct error *err)
{
    int64_t id = 0;
    if (!id_from_text(side, id_text, &id, err) || !store_submission_get(store, id, submission, err))
        return false;
    if (submission->kind != SUBMISSION_PAIRED)
        return fail(err, ERR_INPUT, "the %s, submission %" PRId64 ", is %s and not paired", side,
                    id, submission_kind_names[submission->kind]);
    return true;
}

bool comparisons_create(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct contest contest = { .schedule = SCHEDULE_UNPAIRED };
    const char *base_id = NULL, *head_id = NULL;
    json_t *policy = NULL, *caveats = NULL;
    const struct field fields[] = {
        { "base", .text = &base_id, .required = true },
        { "head", .text = &head_id, .required = true },
        { "policy", .object = &policy },
        { "sequential", .flag = &contest.sequential },
        { "caveats", .array = &caveats, .max = RUN_MAX_NOTES },
    };
    struct submission base, head;
    struct note *notes = NULL;
    if (!request_json(request, request->body, fields, COUNT(fields), err) ||
        !policy_from_json(store->arena, policy, &contest.policy, err) ||
        !notes_from_json(store->arena, caveats, &notes, &contest.caveat_count, err) ||
        !find_paired(store, "base", base_id, &base, err) ||
        !find_paired(store, "head", head_id, &head, err))
        return false;
    contest.caveats = notes;

    if (base.id == head.id)
        return fail(err, ERR_INPUT, "the base and the head are the same submission");
    if (!text_equal(base.track.benchmark, head.track.benchmark))
        return fail(err, ERR_INPUT, "the base is of the benchmark \"%s\" but the head of \"%s\"",
                    base.track.benchmark, head.track.benchmark);
    return judge_and_reply(request, &base, &head, &contest, err);
}

bool comparisons_list(struct request *request, struct error *err)
{
    struct comparison_filter filter = { 0 };
    const char *track = NULL, *before = NULL;
    size_t limit = PAGE_DEFAULT_ROWS;
    int verdict = -1;
    const struct field fields[] = {
        { "track", .text = &track },
        { "commit", .text = &filter.revision },
        { "verdict", .choice = &verdict, .choices = verdict_names, .max = VERDICT_COUNT },
        { "pull_request", .text = &filter.pull_request },
        { "before", .text = &before },
        { "limit", .count = &limit, .max = PAGE_MAX_ROWS },
    };
    if (!request_query(request, fields, COUNT(fields), err) ||
        !id_from_text("track", track, &filter.track, err) ||
        !id_from_text("before", before, &filter.before, err))
        return false;
    filter.verdict = verdict >= 0 ? verdict_names[verdict] : NULL;
    filter.limit = limit + 1;

    json_t *rows = NULL;
    return store_comparisons_list(&request->store, &filter, &rows, err) &&
           reply_page(request, "comparisons", rows, limit);
}

bool comparisons_get(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return store_comparison_get(&request->store, request->id, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, shown);
}
