/* Tells the runner what to measure a commit of history against. */
#include "collector/api/api.h"

#include "collector/history/baseline.h"
#include "collector/store/adjustments.h"
#include "core/base/json.h"
#include "core/base/text.h"

struct answer {
    bool own_is_measured, own_is_adjusted, own_has_reference;
    const char *own_version, *own_overlay;
    const struct measurement *previous; /* the nearest adjusted ancestor, or NULL */
    struct stored_adjustment of_previous;
};

static bool answer_from(struct store *store, int64_t track, const struct baseline_query *query,
                        struct answer *answer, struct error *err)
{
    struct line line;
    struct stored_adjustment *stored = NULL;
    if (!baseline_line(store, track, query, &line, err) ||
        !store_line_adjustments(store, line, &stored, err))
        return false;
    for (size_t i = line.count; i-- > 0 && !answer->previous;) {
        if (text_equal(line.points[i]->revision, query->revision)) {
            answer->own_is_measured = true;
            answer->own_version = line.points[i]->benchmark_version;
            answer->own_overlay = stored[i].overlay;
            answer->own_is_adjusted = stored[i].adjusted;
            answer->own_has_reference = stored[i].reference != NULL;
        } else if (stored[i].adjusted) {
            answer->previous = line.points[i];
            answer->of_previous = stored[i];
        }
    }
    return true;
}

static json_t *previous_to_json(const struct answer *answer)
{
    const struct stored_adjustment *stored = &answer->of_previous;
    if (!answer->previous)
        return json_null();
    const char *revision = answer->previous->revision;
    json_t *previous =
        json_pack("{s:s, s:o, s:o, s:s}", "commit", revision, "overlay", json_text(stored->overlay),
                  "benchmark_version", json_text(answer->previous->benchmark_version), "reference",
                  stored->is_reference ? revision : stored->reference);
    struct interval percent = stored->is_reference ? (struct interval){ 0 } : stored->percent;
    interval_fields((struct codec){ .json = previous }, &percent);
    return previous;
}

bool reference_find(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct track named = { .variant = DEFAULT_NAME, .machine = DEFAULT_NAME }, *tracks = NULL;
    struct former_names former = { 0 };
    struct baseline_query query = { .branch = store->project.main_branch };
    json_t *ancestry = NULL;
    const struct field fields[] = {
        { "benchmark", .text = &named.benchmark, .max = LABEL_MAX_BYTES, .required = true },
        { "variant", .text = &named.variant, .max = LABEL_MAX_BYTES },
        { "machine", .text = &named.machine, .max = LABEL_MAX_BYTES },
        { "former_benchmark", .text = &former.benchmark, .max = LABEL_MAX_BYTES },
        { "former_variant", .text = &former.variant, .max = LABEL_MAX_BYTES },
        { "commit", .text = &query.revision, .max = LABEL_MAX_BYTES, .required = true },
        { "branch", .text = &query.branch, .max = LABEL_MAX_BYTES },
        { "ancestry", .array = &ancestry, .max = SUBMISSION_MAX_ANCESTRY },
    };
    size_t count = 0;
    if (!request_json(request, request->body, fields, COUNT(fields), err) ||
        !upload_check_ancestry(store->arena, ancestry, err) ||
        !store_tracks_named(store, &named, former, &tracks, &count, err))
        return false;
    query.ancestry = ancestry;

    struct answer answer = { 0 };
    for (size_t i = count; i-- > 0 && !answer.previous;)
        if (!answer_from(store, tracks[i].id, &query, &answer, err))
            return false;

    /* A commit that was its own reference can be joined to history that has come before it. */
    bool can_join = answer.previous &&
                    text_equal(answer.previous->benchmark_version, answer.own_version) &&
                    adjustment_fits_overlay(answer.of_previous.overlay, answer.own_overlay);
    bool adjusted = answer.own_is_adjusted && (answer.own_has_reference || !can_join);
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{s:b, s:b, s:o}", "measured", answer.own_is_measured, "adjusted",
                                adjusted, "previous", previous_to_json(&answer)));
}
