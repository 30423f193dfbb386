#include "collector/api/api.h"

#include "collector/history/judge.h"
#include "collector/history/variants.h"
#include "collector/store/builds.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/identity.h"

static bool find_submission(struct store *store, const char *field, const char *id_text,
                            const char *commit, struct submission *submission, struct error *err)
{
    int64_t id = 0;
    if (!id_from_text(field, id_text, &id, err) ||
        !store_submission_get(store, id, submission, err))
        return false;
    return text_equal(submission->revision, commit) ||
           fail(err, ERR_INPUT, "\"%s\" is of commit %s, not of %s", field, submission->revision,
                commit);
}

static bool read_pairing(struct store *store, const json_t *entry, const char *commit,
                         struct stored_pair *pair, struct error *err)
{
    const char *base = NULL, *head = NULL, *base_solo = NULL, *head_solo = NULL;
    json_t *policy = NULL, *caveats = NULL, *explanation = NULL, *result = NULL;
    const struct field fields[] = {
        { "base", .text = &base, .required = true },
        { "head", .text = &head, .required = true },
        { "base_solo", .text = &base_solo, .required = true },
        { "head_solo", .text = &head_solo, .required = true },
        { "result", .object = &result },
        { "policy", .object = &policy },
        { "caveats", .array = &caveats, .max = RUN_MAX_NOTES },
        { "explanation", .object = &explanation },
    };
    if (!fields_read(store->arena, entry, fields, COUNT(fields), err))
        return false;
    if (result && (policy || caveats || explanation))
        return fail(err, ERR_INPUT, "\"result\" goes only with the ids of submissions");
    pair->input.explanation = explanation_from_json(store->arena, explanation);
    return policy_from_json(store->arena, policy, &pair->input.policy, err) &&
           notes_from_json(store->arena, caveats, &pair->input.caveats.items,
                           &pair->input.caveats.count, err) &&
           find_submission(store, "base", base, commit, &pair->base, err) &&
           find_submission(store, "head", head, commit, &pair->head, err) &&
           find_submission(store, "base_solo", base_solo, commit, &pair->base_solo, err) &&
           find_submission(store, "head_solo", head_solo, commit, &pair->head_solo, err) &&
           judge_check_solo(store, &pair->base_solo, err) &&
           judge_check_solo(store, &pair->head_solo, err) &&
           (!result || result_read(store, result, &pair->base, &pair->head, &pair->result, err));
}

/* Holds the last pair against itself and against those before it. */
static bool check_pairing(const struct stored_pair *pairs, size_t index, struct error *err)
{
    const struct stored_pair *pair = &pairs[index];
    const struct track *base = &pair->base.track;
    const struct track *head = &pair->head.track;
    if (!text_equal(base->benchmark, head->benchmark) || text_equal(base->variant, head->variant))
        return fail(err, ERR_INPUT, "the base and the head must be two variants of one benchmark");
    if (pair->base_solo.track.id != base->id || pair->head_solo.track.id != head->id)
        return fail(err, ERR_INPUT,
                    "solo runs must be of their side's benchmark, variant and machine");
    if (!text_equal(base->variant, pairs->base.track.variant))
        return fail(err, ERR_INPUT, "every base must be of the same variant, the reference");
    for (size_t i = 0; i < index; i++)
        if (text_equal(pairs[i].head.track.benchmark, head->benchmark) &&
            text_equal(pairs[i].head.track.variant, head->variant))
            return fail(err, ERR_INPUT, "it repeats the benchmark and variant of entry %zu", i + 1);
    return true;
}

static bool read_pairings(struct store *store, const json_t *pairings, const char *commit,
                          struct stored_pair **pairs, size_t *count, struct error *err)
{
    *count = json_array_size(pairings);
    *pairs = arena_array(store->arena, struct stored_pair, *count);
    for (size_t i = 0; i < *count; i++)
        if (!read_pairing(store, json_array_get(pairings, i), commit, &(*pairs)[i], err) ||
            !check_pairing(*pairs, i, err))
            return fail_within(err, "pairings, entry %zu", i + 1);
    return *count > 0 || fail(err, ERR_INPUT, "\"pairings\" is empty");
}

static bool read_times(struct arena *arena, json_t *object, struct builds *builds,
                       struct error *err)
{
    struct build_time *times = arena_array(arena, struct build_time, json_object_size(object));
    const char *variant;
    json_t *seconds;
    builds->times = times;
    json_object_foreach(object, variant, seconds)
    {
        if (!json_is_number(seconds) || json_number_value(seconds) < 0)
            return fail(err, ERR_INPUT, "\"build_s\" takes a number of seconds for each variant");
        times[builds->time_count++] = (struct build_time){ variant, json_number_value(seconds) };
    }
    return true;
}

static bool judge_and_reply(struct request *request, struct stored_pair *pairs, size_t count,
                            struct builds builds, struct error *err)
{
    struct store *store = &request->store;
    builds.reference = pairs->base.track.variant;
    for (size_t i = 0; builds.checks_profile && i < count; i++)
        if (!text_equal(pairs[i].head.track.variant, pairs->head.track.variant))
            return fail(err, ERR_INPUT,
                        "\"checks_profile\" takes one variant besides the reference");
    struct builds_table table;
    json_t *shown = NULL;
    int64_t id = 0;
    bool created = false;
    bool ok = variants_judge(store, pairs, count, builds, &table, err) &&
              store_builds_insert(store, pairs->base.track.machine, &table, &id, &created, err) &&
              store_builds_get(store, id, &shown, err);
    return ok && reply_json(request, created ? MHD_HTTP_CREATED : MHD_HTTP_OK, shown);
}

bool builds_create(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct variants_query query = { 0 };
    json_t *pairings = NULL, *times = NULL, *variants = NULL, *benchmarks = NULL, *policy = NULL;
    json_t *may_differ = NULL;
    struct builds builds = { 0 };
    const struct field fields[] = {
        { "commit", .text = &query.revision, .max = LABEL_MAX_BYTES, .required = true },
        { "build_s", .object = &times },
        { "output_may_differ", .array = &may_differ, .max = BUILDS_MAX_PAIRS },
        { "checks_profile", .flag = &builds.checks_profile },
        { "pairings", .array = &pairings, .max = BUILDS_MAX_PAIRS },
        { "reference", .text = &query.reference, .max = LABEL_MAX_BYTES },
        { "machine", .text = &query.machine, .max = LABEL_MAX_BYTES },
        { "variants", .array = &variants, .max = BUILDS_MAX_PAIRS },
        { "benchmarks", .array = &benchmarks, .max = BUILDS_MAX_PAIRS },
        { "policy", .object = &policy },
    };
    if (!result_request_json(request, fields, COUNT(fields), err) ||
        !read_times(store->arena, times, &builds, err) ||
        !policy_from_json(store->arena, policy, &query.policy, err))
        return false;
    if (pairings && (query.reference || query.machine || variants || benchmarks || policy))
        return fail(err, ERR_INPUT,
                    "\"pairings\" cannot go with the fields that choose uploaded variants");
    for (size_t i = 0; i < json_array_size(may_differ); i++)
        words_add(store->arena, &builds.output_may_differ,
                  json_string_value(json_array_get(may_differ, i)));
    builds.commit = query.revision;
    query.variants = variants;
    query.benchmarks = benchmarks;

    struct stored_pair *pairs = NULL;
    size_t count = 0;
    bool found = pairings ? read_pairings(store, pairings, query.revision, &pairs, &count, err)
                          : variants_find(store, &query, &pairs, &count, err);
    return found && judge_and_reply(request, pairs, count, builds, err);
}

bool builds_list(struct request *request, struct error *err)
{
    const char *commit = NULL;
    static const char *const kinds[] = { "any", "profile_check" };
    const size_t kind_count = COUNT(kinds);
    int kind = 0;
    const struct field fields[] = {
        { "commit", .text = &commit },
        { "kind", .choice = &kind, .choices = kinds, .max = (double)kind_count },
    };
    struct page page;
    json_t *rows = NULL;
    return request_page(request, fields, COUNT(fields), &page, err) &&
           store_builds_list(&request->store, commit, kind != 0, page, &rows, err) &&
           reply_page(request, "builds", rows, page);
}

bool builds_get(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return store_builds_get(&request->store, request->id, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, shown);
}
