/* A result that a runner has judged. A pull request's token can send one, so it is bounded, held
 * against the submissions that it names, and rewritten in this release's shape. */
#include "collector/api/api.h"

#include "collector/history/judge.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/path.h"

/* The most that both sides' blocks, and everything else, can come to. Each entry grows to a whole
 * row when it is rewritten, so the size of the request does not bound the memory. */
#define MAX_ENTRIES ((size_t)3 * RUN_MAX_BLOCKS)
#define MAX_VALUES 4000000

/* Texts that readers rely on, in an object of the result or in each entry of a list. */
static const struct {
    const char *member, *texts[2];
} required[] = {
    { "headline", { "label", "figure" } },
    { "culprit", { "thread", "path" } },
    { "blocks", { "thread", "path" } },
    { "largest_blocks", { "thread", "path" } },
    { "functions", { "thread", "name" } },
    { "counters", { "name" } },
    { "rules", { "message" } },
    { "caveats", { "code", "message" } },
};

static size_t count_entries(const json_t *value)
{
    json_t *members = (json_t *)value; /* jansson iterates only over mutable objects */
    size_t count = json_array_size(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        count += count_entries(json_array_get(value, i));
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at))
        count += count_entries(json_object_iter_value(at));
    return count;
}

static bool check_texts(const json_t *object, const char *const texts[2], struct error *err)
{
    for (size_t i = 0; i < 2 && texts[i]; i++) {
        const char *text = json_get_text(object, texts[i]);
        if (!text)
            return fail(err, ERR_INPUT, "\"%s\" must be text", texts[i]);
        if (text_equal(texts[i], "path") && !path_check(text, err))
            return false;
    }
    return true;
}

static bool check_shape(struct arena *arena, const json_t *document, struct error *err)
{
    const char *reason;
    size_t engine;
    int verdict, schedule;
    json_t *base, *head;
    const struct field fields[] = {
        { "verdict", .choice = &verdict, .choices = verdict_names, .max = VERDICT_COUNT,
          .required = true },
        { "schedule", .choice = &schedule, .choices = schedule_names, .max = SCHEDULE_COUNT,
          .required = true },
        { "reason", .text = &reason, .required = true },
        { "engine", .count = &engine, .max = INT32_MAX, .required = true },
        { "base", .object = &base, .required = true },
        { "head", .object = &head, .required = true },
    };
    if (!fields_read_known(arena, document, fields, COUNT(fields), err))
        return false;

    for (size_t i = 0; i < COUNT(required); i++) {
        const json_t *member = json_object_get(document, required[i].member);
        if (json_is_object(member) && !check_texts(member, required[i].texts, err))
            return fail_within(err, "%s", required[i].member);
        for (size_t entry = 0; entry < json_array_size(member); entry++)
            if (!check_texts(json_array_get(member, entry), required[i].texts, err))
                return fail_within(err, "%s, entry %zu", required[i].member, entry + 1);
    }
    return true;
}

/* A result may leave a name out, as that of `framegate ab` does. */
static bool check_name(const char *what, const char *name, const char *stored, struct error *err)
{
    return !name || text_equal(name, stored) ||
           fail(err, ERR_INPUT, "its %s is \"%.200s\", but the submission's is \"%s\"", what, name,
                stored);
}

static bool check_side(struct store *store, const struct side_figures *side, enum schedule schedule,
                       const struct submission *submission, struct error *err)
{
    if (side->runs != submission->run_count)
        return fail(err, ERR_INPUT, "it has %zu runs, but the submission has %zu", side->runs,
                    submission->run_count);
    return check_name("commit", side->commit, submission->revision, err) &&
           judge_check_schedule(store, submission, schedule, err);
}

static bool check_fit(struct store *store, const struct comparison *result,
                      const struct submission *base, const struct submission *head,
                      struct error *err)
{
    return check_name("benchmark", result->benchmark, head->track.benchmark, err) &&
           check_name("variant", result->variant, head->track.variant, err) &&
           (check_side(store, &result->base, result->schedule, base, err) ||
            fail_within(err, "base")) &&
           (check_side(store, &result->head, result->schedule, head, err) ||
            fail_within(err, "head"));
}

bool result_request_json(struct request *request, const struct field *fields, size_t count,
                         struct error *err)
{
    request->document = json_parse(request->body, MAX_VALUES, err);
    if (!request->document || !fields_read(&request->arena, request->document, fields, count, err))
        return false;
    return count_entries(request->document) <= MAX_ENTRIES ||
           fail(err, ERR_LIMIT, "the request's lists have more than %zu entries together",
                MAX_ENTRIES);
}

bool result_read(struct store *store, const json_t *document, const struct submission *base,
                 const struct submission *head, const struct comparison **result, struct error *err)
{
    if (!check_shape(store->arena, document, err))
        return fail_within(err, "result");
    struct comparison *read = comparison_from_json(store->arena, document);
    if (read->explanation.call_count > EXPLANATION_MAX_CALLS)
        return fail(err, ERR_LIMIT, "result: \"calls\" has more than %d entries",
                    EXPLANATION_MAX_CALLS);
    if (!check_fit(store, read, base, head, err))
        return fail_within(err, "result");
    read->benchmark = head->track.benchmark;
    read->variant = head->track.variant;
    *result = read;
    return true;
}
