#include "collector/api/api.h"

#include "collector/history/baseline.h"
#include "collector/history/judge.h"
#include "collector/store/comparisons.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/identity.h"

#include <inttypes.h>

static bool get_shown(struct store *store, int64_t id, json_t **shown, struct error *err)
{
    if (!store_comparison_get(store, id, shown, err))
        return false;
    struct policy policy;
    struct error of_later_release;
    const struct comparison *comparison =
        comparison_from_json(store->arena, json_object_get(*shown, "result"));
    bool known = policy_from_json(store->arena, json_object_get(*shown, "policy"), &policy,
                                  &of_later_release);
    json_object_set_new(*shown, "reproduce",
                        json_text(known ? reproduce_command(store->arena, &policy, comparison,
                                                            json_get_text(*shown, "machine"))
                                        : NULL));
    return true;
}

static bool store_and_reply(struct request *request, const struct submission *base,
                            const struct submission *head, const struct comparison_input *input,
                            const struct comparison *result, struct error *err)
{
    struct store *store = &request->store;
    json_t *shown = NULL;
    int64_t id = 0;
    bool ok = store_comparison_find(store, base, head, &input->policy, result, &id, err);
    bool known = id != 0;
    ok = ok && (known || store_comparison_insert(store, base, head, input, result, &id, err)) &&
         get_shown(store, id, &shown, err);
    return ok && reply_json(request, known ? MHD_HTTP_OK : MHD_HTTP_CREATED, shown);
}

static bool judge_and_reply(struct request *request, const struct submission *base,
                            const struct submission *head, const struct submission *solo,
                            struct comparison_input *input, struct error *err)
{
    const struct comparison *result =
        judge_submissions(&request->store, base, head, solo, input, err);
    return result && store_and_reply(request, base, head, input, result, err);
}

static bool read_terms(struct arena *arena, const json_t *policy, const json_t *caveats,
                       struct comparison_input *input, struct error *err)
{
    return policy_from_json(arena, policy, &input->policy, err) &&
           notes_from_json(arena, caveats, &input->caveats.items, &input->caveats.count, err);
}

bool comparisons_check(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct head_query query = { .track.variant = DEFAULT_NAME };
    struct baseline_query base = { .branch = store->project.main_branch };
    const char *submission = NULL;
    json_t *policy = NULL, *caveats = NULL, *ancestry = NULL;
    const struct field fields[] = {
        { "benchmark", .text = &query.track.benchmark, .max = LABEL_MAX_BYTES, .required = true },
        { "variant", .text = &query.track.variant, .max = LABEL_MAX_BYTES },
        { "machine", .text = &query.track.machine, .max = LABEL_MAX_BYTES },
        { "commit", .text = &query.revision, .required = true },
        { "submission", .text = &submission },
        { "base", .text = &base.revision, .required = true },
        { "base_branch", .text = &base.branch },
        { "ancestry", .array = &ancestry, .max = SUBMISSION_MAX_ANCESTRY },
        { "policy", .object = &policy },
        { "caveats", .array = &caveats, .max = RUN_MAX_NOTES },
    };
    struct comparison_input input = { .schedule = SCHEDULE_STORED };
    if (!request_json(request, request->body, fields, COUNT(fields), err) ||
        !label_check("commit", query.revision, err) || !label_check("base", base.revision, err) ||
        !label_check("base branch", base.branch, err) ||
        !id_from_text("submission", submission, &query.submission, err) ||
        !upload_check_ancestry(store->arena, ancestry, err) ||
        !read_terms(store->arena, policy, caveats, &input, err))
        return false;
    base.ancestry = ancestry;
    base.policy = &input.policy;

    struct submission head;
    struct baseline baseline;
    if (!head_find(store, &query, &head, err) ||
        !baseline_find(store, &head, &base, &baseline, err))
        return false;
    baseline_lend_history(&baseline, &input);
    input.base.commit = base.revision; /* to be named if it was never measured */
    input.baseline_distance = baseline.distance;
    return judge_and_reply(request, baseline.submission, &head, NULL, &input, err);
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

static bool find_solo(struct store *store, const char *id_text, const struct submission *head,
                      struct submission *solo, struct error *err)
{
    int64_t id = 0;
    if (!id_from_text("solo", id_text, &id, err) || !store_submission_get(store, id, solo, err))
        return false;
    if (solo->track.id != head->track.id || !text_equal(solo->revision, head->revision))
        return fail(err, ERR_INPUT,
                    "the solo runs must be of the head's benchmark, variant, machine and commit");
    return true;
}

bool comparisons_create(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct comparison_input input = { .schedule = SCHEDULE_UNPAIRED };
    const char *base_id = NULL, *head_id = NULL, *solo_id = NULL;
    json_t *policy = NULL, *caveats = NULL, *explanation = NULL, *judged = NULL;
    const struct field fields[] = {
        { "base", .text = &base_id, .required = true },
        { "head", .text = &head_id, .required = true },
        { "policy", .object = &policy },
        { "result", .object = &judged },
        { "solo", .text = &solo_id },
        { "explanation", .object = &explanation },
        { "sequential", .flag = &input.sequential },
        { "caveats", .array = &caveats, .max = RUN_MAX_NOTES },
    };
    struct submission base, head, solo;
    if (!result_request_json(request, fields, COUNT(fields), err))
        return false;
    if (judged && (solo_id || explanation || input.sequential || caveats))
        return fail(err, ERR_INPUT, "\"result\" goes only with \"base\", \"head\" and \"policy\"");
    if (!read_terms(store->arena, policy, caveats, &input, err) ||
        !find_paired(store, "base", base_id, &base, err) ||
        !find_paired(store, "head", head_id, &head, err) ||
        (solo_id && !find_solo(store, solo_id, &head, &solo, err)))
        return false;

    input.explanation = explanation_from_json(store->arena, explanation);
    if (base.id == head.id)
        return fail(err, ERR_INPUT, "the base and the head are the same submission");
    if (!text_equal(base.track.benchmark, head.track.benchmark))
        return fail(err, ERR_INPUT, "the base is of the benchmark \"%s\" but the head of \"%s\"",
                    base.track.benchmark, head.track.benchmark);
    if (!judged)
        return judge_and_reply(request, &base, &head, solo_id ? &solo : NULL, &input, err);
    const struct comparison *result = NULL;
    return result_read(store, judged, &base, &head, &result, err) &&
           store_and_reply(request, &base, &head, &input, result, err);
}

bool comparisons_list(struct request *request, struct error *err)
{
    struct comparison_filter filter = { 0 };
    const char *track = NULL, *submission = NULL;
    int verdict = -1;
    const struct field fields[] = {
        { "track", .text = &track },
        { "submission", .text = &submission },
        { "commit", .text = &filter.revision },
        { "verdict", .choice = &verdict, .choices = verdict_names, .max = VERDICT_COUNT },
        { "pull_request", .text = &filter.pull_request },
    };
    if (!request_page(request, fields, COUNT(fields), &filter.page, err) ||
        !id_from_text("track", track, &filter.track, err) ||
        !id_from_text("submission", submission, &filter.submission, err))
        return false;
    filter.verdict = verdict >= 0 ? verdict_names[verdict] : NULL;

    json_t *rows = NULL;
    return store_comparisons_list(&request->store, &filter, &rows, err) &&
           reply_page(request, "comparisons", rows, filter.page);
}

bool comparisons_get(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return get_shown(&request->store, request->id, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, shown);
}
