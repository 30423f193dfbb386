#include "collector/history/variants.h"

#include "collector/history/baseline.h"
#include "collector/history/judge.h"
#include "collector/store/summaries.h"
#include "core/base/table.h"
#include "core/base/text.h"

/* The newest submission of each track, in the order of the tracks' first uploads at the commit. */
struct uploads {
    struct submission *items;
    size_t count;
};

static bool is_chosen(const json_t *patterns, const char *name)
{
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const char *pattern = json_string_value(json_array_get(patterns, i));
        if (pattern && text_matches(pattern, name))
            return true;
    }
    return json_array_size(patterns) == 0;
}

static bool answers(const struct variants_query *query, const struct submission *submission)
{
    const struct track *track = &submission->track;
    return submission->kind != SUBMISSION_PAIRED &&
           (!query->machine || text_equal(query->machine, track->machine)) &&
           is_chosen(query->benchmarks, track->benchmark) &&
           (is_chosen(query->variants, track->variant) ||
            text_equal(query->reference, track->variant));
}

static bool find_uploads(struct store *store, const struct variants_query *query,
                         struct uploads *uploads, struct error *err)
{
    struct submission_filter filter = { .revision = query->revision };
    struct submission *all = NULL;
    size_t count = 0;
    if (!store_submissions_list(store, &filter, &all, &count, err))
        return false;

    struct table tracks = { 0 };
    uploads->items = arena_array(store->arena, struct submission, count);
    while (count > 0) {
        const struct submission *next = &all[--count];
        if (!answers(query, next))
            continue;
        if (tracks.count && !text_equal(next->track.machine, uploads->items->track.machine))
            return fail(err, ERR_INPUT,
                        "commit %s was measured on \"%s\" and on \"%s\"; choose with --machine",
                        query->revision, uploads->items->track.machine, next->track.machine);
        size_t number = table_intern(store->arena, &tracks, &next->track.id, sizeof next->track.id);
        uploads->items[number] = *next;
    }
    uploads->count = tracks.count;
    return uploads->count > 0 ||
           fail(err, ERR_NOT_FOUND, "nothing of that kind was uploaded for commit %s",
                query->revision);
}

/* Uploads may come from different jobs. Where the reference's history is long enough to tell how
 * much jobs vary, the engine allows for that; otherwise it goes by the runs, and says so. */
static bool choose_schedule(struct store *store, const struct submission *reference,
                            struct comparison_input *input, struct error *err)
{
    if (!baseline_history(store, reference, input, err))
        return false;
    input->schedule = input->history_count >= MIN_HISTORY ? SCHEDULE_STORED : SCHEDULE_UNPAIRED;
    return true;
}

bool variants_find(struct store *store, const struct variants_query *query,
                   struct stored_pair **pairs, size_t *count, struct error *err)
{
    struct uploads uploads;
    if (!find_uploads(store, query, &uploads, err))
        return false;
    const struct submission *end = uploads.items + uploads.count;
    const char *reference = query->reference ? query->reference : uploads.items->track.variant;

    for (const struct submission *base = uploads.items; base < end; base++) {
        struct comparison_input input = { .policy = query->policy };
        if (!text_equal(base->track.variant, reference))
            continue;
        if (!choose_schedule(store, base, &input, err))
            return false;
        for (const struct submission *head = uploads.items; head < end; head++)
            if (head != base && text_equal(head->track.benchmark, base->track.benchmark))
                *arena_push(store->arena, *pairs, *count) =
                    (struct stored_pair){ *base, *head, *base, *head, input, NULL };
        if (*count > BUILDS_MAX_PAIRS)
            return fail(err, ERR_LIMIT,
                        "that makes more than the limit of %d comparisons; choose with --variant "
                        "and --benchmark",
                        BUILDS_MAX_PAIRS);
    }
    return *count > 0 ||
           fail(err, ERR_NOT_FOUND,
                "at commit %s, no benchmark was uploaded both in \"%s\" and in another variant",
                query->revision, reference);
}

static const struct summary *load_summary(struct store *store, const struct submission *submission,
                                          struct error *err)
{
    struct stored_run *runs = NULL;
    struct summary *summary = arena_new(store->arena, struct summary);
    bool ok = store_runs_list(store, submission, &runs, err) &&
              store_summary_load(store, submission, runs, summary, err);
    return ok ? summary : NULL;
}

static bool judge_pair(struct store *store, struct stored_pair *stored, size_t count,
                       struct variant_pair *pair, struct error *err)
{
    builds_set_terms(&stored->input, count);
    pair->reference_solo = load_summary(store, &stored->base_solo, err);
    if (pair->reference_solo)
        pair->variant_solo = load_summary(store, &stored->head_solo, err);
    if (pair->variant_solo)
        pair->comparison = stored->result ? stored->result
                                          : judge_submissions(store, &stored->base, &stored->head,
                                                              NULL, &stored->input, err);
    return pair->comparison || fail_within(err, "\"%s\" on \"%s\"", stored->head.track.variant,
                                           stored->head.track.benchmark);
}

bool variants_judge(struct store *store, struct stored_pair *stored, size_t count,
                    struct builds builds, struct builds_table *table, struct error *err)
{
    struct variant_pair *pairs = arena_array(store->arena, struct variant_pair, count);
    for (size_t i = 0; i < count; i++)
        if (!judge_pair(store, &stored[i], count, &pairs[i], err))
            return false;
    builds.pairs = pairs;
    builds.pair_count = count;
    *table = builds_table_make(store->arena, &builds);
    return true;
}
