#include "collector/history/baseline.h"

#include "collector/store/history.h"
#include "core/base/text.h"
#include "core/verdict/verdict.h"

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

    const struct submission *newest = NULL;
    for (const struct submission *next = candidates; next < candidates + count; next++) {
        if (!answers(query, next))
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

bool baseline_find(struct store *store, const struct submission *head, const char *revision,
                   const char *branch, struct baseline *baseline, struct error *err)
{
    *baseline = (struct baseline){ 0 };
    struct ancestry ancestry;
    struct measurements all;
    if (!store_measurements(store, &head->track.id, 1, &all, err) ||
        !store_ancestry_load(store, &ancestry, err))
        return false;

    const struct measurement *nearest =
        ancestry_nearest(&ancestry, all, revision, branch, &baseline->distance);
    if (nearest) {
        struct line line = ancestry_leading_to(&ancestry, all, nearest, store->project.main_branch);
        line = line_last(line, VERDICT_MAX_HISTORY);
        baseline->history_count = line.count;
        if (!store_line_frames(store, line, &baseline->history, err))
            return false;
    } else {
        if (!measurements_elsewhere(store, &head->track, &all, err))
            return false;
        nearest = ancestry_nearest(&ancestry, all, revision, branch, &baseline->distance);
    }
    if (!nearest)
        return true;

    if (nearest->submission == head->id)
        return fail(err, ERR_INPUT,
                    "the baseline of %s is the very upload being checked; give --base a commit "
                    "before %s",
                    revision, head->revision);
    struct submission *submission = arena_new(store->arena, struct submission);
    baseline->submission = submission;
    return store_submission_get(store, nearest->submission, submission, err);
}
