/* A scan is one transaction over one window, around the oldest point that is queued. Whatever it
 * does not cover stays queued for the next, so a back-fill of any length is done in equal steps,
 * and a collector that dies loses one of them.
 *
 *     | margin | margin | queued points ... | margin | margin |
 *              |<--------------- judged ------------>|
 *
 * A point bears on the steps within a margin of it, and these on the points a margin further. */
#include "collector/findings/scan.h"

#include "collector/findings/announce.h"
#include "collector/findings/evidence.h"
#include "collector/findings/search.h"
#include "collector/store/findings.h"
#include "collector/store/lines.h"
#include "collector/store/scans.h"

#include <inttypes.h>
#include <string.h>

#define MARGIN ((size_t)CHANGE_REACH)
#define WINDOW_POINTS (6 * MARGIN)
#define TAIL_POINTS WINDOW_POINTS
#define DRIFT_POINTS 4096 /* how far beyond a window known drift may end and be recognised */

struct job {
    struct store *store;
    struct scan scan;
    struct line line;  /* the main branch, or as much of its end as this scan needs */
    size_t start, end; /* of the window */
};

static struct line line_part(struct line line, size_t start, size_t end)
{
    return (struct line){ line.points + start, MIN(end, line.count) - start, line.ordered };
}

/* The place of each queued submission, or the line's length for one that is not on it. */
static size_t *queued_places(const struct job *job)
{
    struct table places = { 0 };
    for (size_t i = 0; i < job->line.count; i++)
        table_intern(job->store->arena, &places, &job->line.points[i]->submission, sizeof(int64_t));

    size_t *queued = arena_array(job->store->arena, size_t, job->scan.queued.count);
    for (size_t i = 0; i < job->scan.queued.count; i++)
        if (!table_find(&places, &job->scan.queued.items[i], sizeof(int64_t), &queued[i]))
            queued[i] = job->line.count;
    return queued;
}

static size_t oldest_queued(const struct job *job)
{
    const size_t *places = queued_places(job);
    size_t oldest = job->line.count;
    for (size_t i = 0; i < job->scan.queued.count; i++)
        oldest = MIN(oldest, places[i]);
    return oldest;
}

/* The usual upload is near the tip, and the tail of the last scan is enough to place it. */
static bool order_near_tip(struct job *job, bool *enough, struct error *err)
{
    const struct scan *scan = &job->scan;
    *enough = false;
    if (scan->tail.count == 0 || scan->queued.count > WINDOW_POINTS)
        return true;

    struct measurements near;
    struct ancestry ancestry = { .arena = job->store->arena };
    if (!store_scan_surroundings(job->store, scan, &near, &ancestry, err))
        return false;
    job->line = ancestry_line(&ancestry, near, job->store->project.main_branch);
    if (!job->line.ordered || job->line.count < scan->tail.count)
        return true;
    *enough =
        scan->tail.count < TAIL_POINTS ||
        (job->line.points[0]->submission == scan->tail.items[0] && oldest_queued(job) > 2 * MARGIN);
    return true;
}

static bool order_all(struct job *job, struct error *err)
{
    struct ancestry ancestry;
    return store_track_line(job->store, job->scan.track, job->store->project.main_branch, &ancestry,
                            &job->line, err);
}

/* Places count from the start of the window. A commit that the line lacks comes before it. */
static struct known_finding *locate(const struct job *job, const struct finding_record *records,
                                    size_t count)
{
    struct arena *arena = job->store->arena;
    struct line line = line_part(job->line, job->start, job->end + DRIFT_POINTS);
    struct table places = { 0 };
    for (size_t i = 0; i < line.count; i++)
        table_intern(arena, &places, line.points[i]->revision, strlen(line.points[i]->revision));

    struct known_finding *known = arena_array(arena, struct known_finding, count);
    for (size_t i = 0, place = 0; i < count; i++) {
        const char *base = records[i].base.revision, *head = records[i].head.revision;
        known[i] = (struct known_finding){ records[i].kind, records[i].direction, -1, -1,
                                           records[i].withdrawn };
        if (table_find(&places, base, strlen(base), &place))
            known[i].from = (ptrdiff_t)place;
        if (table_find(&places, head, strlen(head), &place))
            known[i].to = (ptrdiff_t)place;
    }
    return known;
}

/* `earlier` is the record that is revised, or NULL. */
static bool save(const struct job *job, const struct finding *finding, const struct traits *traits,
                 const struct finding_record *earlier, bool extends, struct error *err)
{
    struct line window = line_part(job->line, job->start, job->end);
    struct finding_record record = {
        .id = earlier ? earlier->id : 0,
        .kind = finding->lead.kind,
        .direction = finding->direction,
        .base = earlier && extends ? earlier->base : *window.points[finding->lead.from],
        .head = *window.points[finding->lead.to],
        .evidence_json = evidence_json(job->store->arena, finding, traits, window.count,
                                       earlier && extends ? earlier->evidence_json : NULL),
    };
    return store_finding_put(job->store, job->scan.track, &record, err);
}

static bool revise_findings(const struct job *job, struct judged judged, struct error *err)
{
    struct store *store = job->store;
    struct line window = line_part(job->line, job->start, job->end);
    struct findings found;
    struct traits *traits = NULL;
    struct finding_record *records = NULL;
    size_t record_count = 0, count = 0;
    if (!search_window(store, job->scan.track, window, &found, err) ||
        !store_line_traits(store, window, &traits, err) ||
        !store_findings_on(store, job->scan.track,
                           line_part(job->line, job->start, job->end + DRIFT_POINTS), &records,
                           &record_count, err))
        return false;

    const struct revision *revisions = findings_reconcile(
        store->arena, found, locate(job, records, record_count), record_count, judged, &count);
    for (const struct revision *next = revisions; next < revisions + count; next++) {
        const struct finding_record *earlier =
            next->action == REVISION_ADD ? NULL : &records[next->known];
        bool ok = next->action == REVISION_WITHDRAW
                      ? store_finding_withdraw(store, earlier->id, err)
                      : save(job, &found.items[next->found], traits, earlier,
                             next->action == REVISION_EXTEND, err);
        if (!ok)
            return false;
    }
    return true;
}

/* The queued submissions before `end`, and those that are not on the main branch or no longer
 * count. */
static struct ids queued_before(const struct job *job, size_t end)
{
    const size_t *places = queued_places(job);
    struct ids ids = { 0 };
    for (size_t i = 0; i < job->scan.queued.count; i++)
        if (places[i] < end || places[i] == job->line.count)
            *arena_push(job->store->arena, ids.items, ids.count) = job->scan.queued.items[i];
    return ids;
}

static bool scan_track(struct job *job, struct error *err)
{
    bool near_tip = false;
    if (!order_near_tip(job, &near_tip, err) || (!near_tip && !order_all(job, err)))
        return false;

    size_t oldest = oldest_queued(job), length = job->line.count;
    job->end = MIN(oldest - MIN(oldest, 2 * MARGIN) + WINDOW_POINTS, length);
    job->start = job->end - MIN(job->end, WINDOW_POINTS);
    bool from_first = job->start == 0 && !(near_tip && job->scan.tail.count == TAIL_POINTS);
    bool to_last = job->end == length;
    struct judged judged = { from_first ? -1 : (ptrdiff_t)MARGIN,
                             (ptrdiff_t)(job->end - job->start - (to_last ? 0 : MARGIN)) };

    if (oldest < length && length >= (size_t)2 * CHANGE_MIN_POINTS &&
        !(revise_findings(job, judged, err) &&
          announce_hold(job->store, job->scan.track, job->line, err)))
        return false;
    return store_scan_finish(
        job->store, job->scan.track, queued_before(job, to_last ? length : job->end - 2 * MARGIN),
        line_last(job->line, TAIL_POINTS),
        length + (near_tip ? job->scan.commits - job->scan.tail.count : 0), err);
}

static bool claim_and_scan(struct db *db, void *context, struct error *err)
{
    (void)db;
    struct job *job = context;
    return store_scan_claim(job->store, &job->scan, err) &&
           (job->scan.queued.count == 0 || scan_track(job, err));
}

bool scan_next(struct store *store, bool *worked, struct error *err)
{
    struct job job = { .store = store };
    bool ok = db_transaction(store->db, claim_and_scan, &job, err);
    *worked = job.scan.track != 0;
    if (ok || !*worked)
        return ok;

    /* Or a track that always fails would always be first in line. */
    struct error second;
    bool postponed =
        err->kind != ERR_UNAVAILABLE && store_scan_postpone(store, job.scan.track, &second);
    return fail_within(err, "track %" PRId64 "%s", job.scan.track, postponed ? ", postponed" : "");
}
