#include "runner/ci/parcel.h"

#include "core/base/json.h"

static struct submit_request submission_of(const struct parcel *parcel, const struct side *side)
{
    const struct contest *contest = &parcel->contest;
    return (struct submit_request){
        .benchmark = contest->benchmark,
        .variant = contest->variant,
        .commit = side->commit,
        .benchmark_version = side->benchmark_version,
        .branch = side == &contest->base ? parcel->base_branch : parcel->branch,
        .pull_request = parcel->pull_request,
        .kind = parcel->kind,
        .warmup = contest->policy.warmup,
        .runs = side->runs,
        .run_count = side->run_count,
    };
}

static bool submit(const struct collector *collector, const struct parcel *parcel,
                   const struct side *side, const char **id, struct error *err)
{
    bool created = false;
    struct submit_request request = submission_of(parcel, side);
    json_t *submission = collector_submit(collector, &request, &created, err);
    *id = arena_text(collector->arena, json_get_text(submission, "id"));
    json_decref(submission);
    return submission != NULL;
}

static json_t *deliver_history(const struct collector *collector, const struct parcel *parcel,
                               struct error *err)
{
    bool created = false;
    struct submit_request request = submission_of(parcel, &parcel->contest.head);
    request.ancestry = parcel->ancestry;
    request.ancestry_count = parcel->ancestry_count;
    request.renames = parcel->contest.policy.renames;
    request.rename_count = parcel->contest.policy.rename_count;
    request.pinned = parcel->pinned;
    request.policy = &parcel->contest.policy;
    return collector_submit(collector, &request, &created, err);
}

static json_t *deliver_check(const struct collector *collector, const struct parcel *parcel,
                             struct error *err)
{
    const struct contest *contest = &parcel->contest;
    struct check_request request = {
        .benchmark = contest->benchmark,
        .variant = contest->variant,
        .commit = contest->head.commit,
        .base = contest->base.commit,
        .base_branch = parcel->base_branch,
        .ancestry = parcel->ancestry,
        .ancestry_count = parcel->ancestry_count,
        .policy = contest->policy,
        .caveats = contest->caveats,
        .caveat_count = contest->caveat_count,
    };
    if (!submit(collector, parcel, &contest->head, &request.submission, err))
        return NULL;
    return collector_check(collector, &request, err);
}

static json_t *deliver_pairs(const struct collector *collector, const struct parcel *parcel,
                             struct error *err)
{
    const struct contest *contest = &parcel->contest;
    struct side solo = contest->head;
    solo.runs = contest->solo;
    solo.run_count = contest->solo_count;
    struct pairing_request request = {
        .policy = contest->policy,
        .sequential = contest->sequential,
        .caveats = contest->caveats,
        .caveat_count = contest->caveat_count,
    };
    if (!submit(collector, parcel, &contest->base, &request.base, err) ||
        !submit(collector, parcel, &contest->head, &request.head, err) ||
        (solo.run_count && !submit(collector, parcel, &solo, &request.solo, err)))
        return NULL;
    return collector_compare(collector, &request, err);
}

json_t *parcel_deliver(const struct collector *collector, const struct parcel *parcel,
                       struct error *err)
{
    if (parcel->kind == SUBMISSION_HISTORY)
        return deliver_history(collector, parcel, err);
    if (parcel->kind == SUBMISSION_PULL_REQUEST)
        return deliver_check(collector, parcel, err);
    return deliver_pairs(collector, parcel, err);
}
