#include "collector/history/baseline.h"

#include "collector/history/series.h"
#include "collector/store/ancestry.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>

#define FIRST_REACH (2 * (size_t)MAX_HISTORY)
#define REACH_GROWTH 8

static bool same_workload(const struct track *a, const struct track *b)
{
    return text_equal(a->benchmark, b->benchmark) && text_equal(a->variant, b->variant);
}

static bool answers(const struct head_query *query, const struct submission *submission)
{
    const char *machine = query->track.machine;
    return submission->kind != SUBMISSION_PAIRED &&
           same_workload(&query->track, &submission->track) &&
           (!machine || text_equal(machine, submission->track.machine)) &&
           (!query->submission || query->submission == submission->id);
}

static bool no_head(const struct head_query *query, const struct submission *others, size_t count,
                    struct error *err)
{
    if (count == 0)
        return fail(err, ERR_NOT_FOUND, "nothing was uploaded for commit %s; upload its runs first",
                    query->revision);
    return fail(err, ERR_NOT_FOUND,
                "commit %s has no such upload of the benchmark \"%s\", variant \"%s\"; its newest "
                "is of \"%s\", variant \"%s\", machine \"%s\", kind %s",
                query->revision, query->track.benchmark, query->track.variant,
                others->track.benchmark, others->track.variant, others->track.machine,
                submission_kind_names[others->kind]);
}

bool head_find(struct store *store, const struct head_query *query, struct submission *head,
               struct error *err)
{
    struct submission_filter filter = { .revision = query->revision };
    struct submission *candidates = NULL;
    size_t count = 0;
    if (!store_submissions_list(store, &filter, &candidates, &count, err))
        return false;

    /* A commit that has landed is what its history says, which a pull request cannot write. */
    bool has_landed = false;
    for (size_t i = 0; i < count; i++)
        has_landed |= candidates[i].kind == SUBMISSION_HISTORY && answers(query, &candidates[i]);

    const struct submission *newest = NULL;
    for (const struct submission *next = candidates; next < candidates + count; next++) {
        if (!answers(query, next) || (has_landed && next->kind != SUBMISSION_HISTORY))
            continue;
        if (!newest)
            newest = next;
        if (next->track.id != newest->track.id)
            return fail(err, ERR_INPUT,
                        "commit %s was measured on \"%s\" and on \"%s\"; choose with --machine",
                        query->revision, newest->track.machine, next->track.machine);
    }
    if (!newest)
        return no_head(query, candidates, count, err);
    *head = *newest;
    return true;
}

static bool measurements_elsewhere(struct store *store, const struct track *track,
                                   struct measurements *measurements, struct error *err)
{
    struct track *tracks = NULL;
    size_t track_count = 0, id_count = 0;
    if (!store_tracks_list(store, &tracks, &track_count, err))
        return false;
    int64_t *ids = arena_array(store->arena, int64_t, track_count);
    for (size_t i = 0; i < track_count; i++)
        if (tracks[i].id != track->id && same_workload(&tracks[i], track))
            ids[id_count++] = tracks[i].id;
    return store_measurements(store, ids, id_count, measurements, err);
}

static void link_ancestry(struct ancestry *ancestry, const json_t *commits)
{
    for (size_t i = 0; i < json_array_size(commits); i++) {
        const json_t *entry = json_array_get(commits, i);
        const json_t *parents = json_object_get(entry, "parents");
        for (size_t position = 0; position < json_array_size(parents); position++)
            ancestry_link(ancestry, json_get_text(entry, "commit"),
                          json_string_value(json_array_get(parents, position)));
    }
}

static bool compares_blocks(const struct rule *rule)
{
    return rule->kind == RULE_BLOCK && !isnan(rule->threshold_pct);
}

/* The work in a frame is made up of the blocks' self times. Only a gate or a rule needs totals. */
static bool load_block_histories(struct store *store, int64_t track, struct line line,
                                 const struct policy *policy, struct baseline *baseline,
                                 struct error *err)
{
    bool needs_totals = policy->gate;
    for (size_t i = 0; i < policy->rule_count; i++)
        needs_totals = needs_totals || compares_blocks(&policy->rules[i]);

    struct stored_line stored;
    struct series_list list;
    struct spread **totals = NULL, **selves = NULL;
    struct arena *arena = store->arena;
    if (!store_line_find(store, track, NULL, &stored, err) ||
        !series_list(store, &stored, &list, err) ||
        !series_read(store, arena, &(struct series_query){ &stored, line, .self_time = true }, list,
                     &selves, err) ||
        (needs_totals && !series_read(store, arena, &(struct series_query){ &stored, .line = line },
                                      list, &totals, err)))
        return false;

    for (size_t row = 0; row < list.count; row++) {
        struct series block = list.items[row].series;
        if (block.thread && spreads_have_value(selves[row], line.count))
            *arena_push(arena, baseline->block_histories, baseline->block_history_count) =
                (struct block_history){ block.thread, block.name,
                                        totals ? spread_values(arena, totals[row], line.count)
                                               : NULL,
                                        spread_values(arena, selves[row], line.count) };
    }
    if (baseline->block_history_count > 0)
        qsort(baseline->block_histories, baseline->block_history_count,
              sizeof *baseline->block_histories, block_history_compare);
    return true;
}

static bool load_history(struct store *store, int64_t track, struct line line,
                         const struct policy *policy, struct baseline *baseline, struct error *err)
{
    baseline->history_count = line.count;
    return store_line_frames(store, line, &baseline->history, err) &&
           load_block_histories(store, track, line, policy, baseline, err);
}

struct past {
    struct ancestry ancestry;
    const struct measurement *nearest; /* may be NULL */
    size_t distance;
    struct line line; /* up to the nearest */
};

static json_t *starts_of(const struct baseline_query *query)
{
    json_t *starts = json_pack("[s]", query->revision);
    for (size_t i = 0; i < json_array_size(query->ancestry); i++)
        json_array_extend(starts, json_object_get(json_array_get(query->ancestry, i), "parents"));
    return starts;
}

/* It looks further back only while it has too little, so old history costs nothing. */
static bool find_past(struct store *store, int64_t track, const struct baseline_query *query,
                      struct past *past, struct error *err)
{
    json_t *starts = starts_of(query);
    bool ok = true, whole = false;
    *past = (struct past){ 0 };
    for (size_t reach = json_array_size(starts) + FIRST_REACH;
         ok && !whole && past->line.count < MAX_HISTORY; reach *= REACH_GROWTH) {
        struct measurements near;
        ok = store_history_near(store, track, starts, reach, &past->ancestry, &near, &whole, err);
        if (!ok)
            break;
        link_ancestry(&past->ancestry, query->ancestry);
        past->nearest = ancestry_nearest(&past->ancestry, near, query->revision, query->branch,
                                         &past->distance);
        if (past->nearest)
            past->line = ancestry_leading_to(&past->ancestry, near, past->nearest,
                                             store->project.main_branch);
    }
    json_decref(starts);
    past->line = line_last(past->line, MAX_HISTORY);
    return ok;
}

bool baseline_line(struct store *store, int64_t track, const struct baseline_query *query,
                   struct line *line, struct error *err)
{
    struct past past;
    bool ok = find_past(store, track, query, &past, err);
    *line = past.line;
    return ok;
}

bool baseline_find(struct store *store, const struct submission *head,
                   const struct baseline_query *query, struct baseline *baseline, struct error *err)
{
    *baseline = (struct baseline){ 0 };
    struct past past;
    if (!find_past(store, head->track.id, query, &past, err))
        return false;

    const struct measurement *nearest = past.nearest;
    baseline->distance = past.distance;
    if (nearest) {
        if (!load_history(store, head->track.id, past.line, query->policy, baseline, err))
            return false;
    } else {
        struct measurements elsewhere;
        if (!measurements_elsewhere(store, &head->track, &elsewhere, err))
            return false;
        nearest = ancestry_nearest(&past.ancestry, elsewhere, query->revision, query->branch,
                                   &baseline->distance);
    }
    if (!nearest)
        return true;

    if (nearest->submission == head->id)
        return fail(err, ERR_INPUT,
                    "the baseline of %s is the very upload being checked; give --base a commit "
                    "before %s",
                    query->revision, head->revision);
    struct submission *submission = arena_new(store->arena, struct submission);
    baseline->submission = submission;
    return store_submission_get(store, nearest->submission, submission, err);
}

void baseline_lend_history(const struct baseline *baseline, struct comparison_input *input)
{
    input->history = baseline->history;
    input->history_count = baseline->history_count;
    input->block_histories = baseline->block_histories;
    input->block_history_count = baseline->block_history_count;
}

bool baseline_history(struct store *store, const struct submission *base,
                      struct comparison_input *input, struct error *err)
{
    const struct baseline_query query = {
        .revision = base->revision,
        .branch = base->branch ? base->branch : store->project.main_branch,
    };
    struct past past;
    struct baseline baseline = { 0 };
    bool ok = find_past(store, base->track.id, &query, &past, err) &&
              load_history(store, base->track.id, past.line, &input->policy, &baseline, err);
    baseline_lend_history(&baseline, input);
    return ok;
}
