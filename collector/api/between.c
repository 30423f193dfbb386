/* Compares any two submissions of a track for a reader, and stores nothing. */
#include "collector/api/api.h"

#include "collector/history/baseline.h"
#include "collector/history/between.h"
#include "collector/history/judge.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <inttypes.h>

enum {
    TIMES_ADJUSTED,
    TIMES_SOLO,
    TIMES_COUNT
};
static const char *const times_names[TIMES_COUNT] = { "adjusted", "solo" };

static bool find_side(struct store *store, int64_t id, struct submission *side, struct error *err)
{
    if (!store_submission_get(store, id, side, err))
        return false;
    return side->kind != SUBMISSION_PAIRED ||
           fail(err, ERR_INPUT,
                "submission %" PRId64 " is paired, and means something only beside its partner",
                id);
}

/* The question is how frames changed, so of the head's policy only what describes that is kept. */
static bool find_policy(struct store *store, const struct stored_line *stored,
                        const struct submission *base, const struct submission *head,
                        struct policy *policy, struct error *err)
{
    struct policy own;
    if (!store_submission_policy(store, head->id, &own, err))
        return false;
    *policy = policy_default();
    policy->threshold_pct = own.threshold_pct;
    policy->warmup = own.warmup;
    policy->cooldown = own.cooldown;
    policy->budget_ms = own.budget_ms;
    policy->judges_stalls = own.judges_stalls;
    policy->stall_floor_ms = own.stall_floor_ms;
    policy->ignored = own.ignored;
    policy->ignored_count = own.ignored_count;

    size_t place = 0;
    if (!store_line_place(store, stored, base->revision, &place, err))
        return false;
    policy->renames = line_renames_after(&stored->renames, place, &policy->rename_count);
    return true;
}

bool between_get(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    const char *base_text = NULL;
    int times = TIMES_ADJUSTED;
    const struct field fields[] = {
        { "base", .text = &base_text, .required = true },
        { "times", .choice = &times, .choices = times_names, .max = TIMES_COUNT },
    };
    int64_t base_id = 0;
    struct submission base, head;
    if (!request_query(request, fields, COUNT(fields), err) ||
        !id_from_text("base", base_text, &base_id, err) ||
        !find_side(store, request->id, &head, err) || !find_side(store, base_id, &base, err))
        return false;
    if (base.track.id != head.track.id || text_equal(base.revision, head.revision))
        return fail(err, ERR_INPUT,
                    "the two must be different commits of one benchmark, variant and machine");

    struct comparison_input input = { .schedule = SCHEDULE_STORED };
    struct stored_line stored;
    if (!store_line_find(store, head.track.id, head.branch, &stored, err) ||
        !find_policy(store, &stored, &base, &head, &input.policy, err) ||
        !baseline_history(store, &base, &input, err))
        return false;
    const struct comparison *solo = judge_submissions(store, &base, &head, NULL, &input, err);
    const struct comparison *adjusted = NULL;
    if (!solo)
        return false;

    /* The main line may have both, whatever branch they were measured on. */
    const char *branches[] = { NULL, head.branch };
    size_t line_count = text_equal(stored.branch, MAIN_LINE) ? 1 : COUNT(branches);
    for (size_t i = 0; times == TIMES_ADJUSTED && !adjusted && i < line_count; i++)
        if (!store_line_find(store, head.track.id, branches[i], &stored, err) ||
            !between_adjusted(store, &stored, &base, &head, solo, &adjusted, err))
            return false;

    const char *reproduce =
        adjusted ? NULL : reproduce_command(store->arena, &input.policy, solo, head.track.machine);
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{s:s, s:o, s:o, s:o, s:o}", "times",
                                times_names[adjusted ? TIMES_ADJUSTED : TIMES_SOLO], "reproduce",
                                json_text(reproduce), "base", submission_to_json(&base), "head",
                                submission_to_json(&head), "result",
                                comparison_to_json(adjusted ? adjusted : solo)));
}
