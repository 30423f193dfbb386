#include "runner/ci/upload.h"

#include "core/base/json.h"

static struct submit_request submission_of(const struct job_upload *upload, const struct side *side)
{
    const struct comparison_input *input = &upload->input;
    return (struct submit_request){
        .benchmark = input->benchmark,
        .variant = input->variant,
        .commit = side->commit,
        .benchmark_version = side->benchmark_version,
        .branch = side == &input->base ? upload->base_branch : upload->branch,
        .pull_request = upload->pull_request,
        .kind = upload->kind,
        .warmup = input->policy.warmup,
        .runs = side->runs,
        .run_count = side->run_count,
    };
}

static bool submit(const struct collector *collector, const struct job_upload *upload,
                   const struct side *side, const char **id, struct error *err)
{
    bool created = false;
    struct submit_request request = submission_of(upload, side);
    json_t *submission = collector_submit(collector, &request, &created, err);
    *id = arena_text(collector->arena, json_get_text(submission, "id"));
    json_decref(submission);
    return submission != NULL;
}

static json_t *deliver_history(const struct collector *collector, const struct job_upload *upload,
                               struct error *err)
{
    bool created = false;
    struct submit_request request = submission_of(upload, &upload->input.head);
    request.ancestry = upload->ancestry;
    request.ancestry_count = upload->ancestry_count;
    request.renames = upload->input.policy.renames;
    request.rename_count = upload->input.policy.rename_count;
    request.pinned = upload->pinned;
    request.extras = upload->extras;
    request.policy = &upload->input.policy;
    return collector_submit(collector, &request, &created, err);
}

static json_t *deliver_check(const struct collector *collector, const struct job_upload *upload,
                             struct error *err)
{
    const struct comparison_input *input = &upload->input;
    struct check_request request = {
        .benchmark = input->benchmark,
        .variant = input->variant,
        .commit = input->head.commit,
        .base = input->base.commit,
        .base_branch = upload->base_branch,
        .ancestry = upload->ancestry,
        .ancestry_count = upload->ancestry_count,
        .policy = input->policy,
        .caveats = input->caveats,
    };
    if (!submit(collector, upload, &input->head, &request.submission, err))
        return NULL;
    return collector_check(collector, &request, err);
}

static json_t *deliver_pairs(const struct collector *collector, const struct job_upload *upload,
                             struct error *err)
{
    const struct comparison_input *input = &upload->input;
    struct side solo = input->head;
    solo.runs = input->solo;
    bool is_judged = json_object_get(upload->judgement, "result") != NULL;
    solo.run_count = is_judged ? 0 : input->solo_count;
    const char *base_id = NULL, *head_id = NULL, *solo_id = NULL;
    if (!submit(collector, upload, &input->base, &base_id, err) ||
        !submit(collector, upload, &input->head, &head_id, err) ||
        (solo.run_count && !submit(collector, upload, &solo, &solo_id, err)))
        return NULL;

    json_t *fields = json_pack("{s:s?, s:s?, s:s*, s:o}", "base", base_id, "head", head_id, "solo",
                               solo_id, "policy", policy_to_json(&input->policy));
    json_object_update(fields, upload->judgement);
    return collector_compare(collector, fields, err);
}

json_t *upload_deliver(const struct collector *collector, const struct job_upload *upload,
                       struct error *err)
{
    if (upload->kind == SUBMISSION_HISTORY)
        return deliver_history(collector, upload, err);
    if (upload->kind == SUBMISSION_PULL_REQUEST)
        return deliver_check(collector, upload, err);
    return deliver_pairs(collector, upload, err);
}
