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
#include "collector/store/scans.h"
#include "collector/store/submissions.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MARGIN ((size_t)CHANGE_REACH)
#define WINDOW_POINTS (6 * MARGIN)
#define DRIFT_POINTS 4096 /* how far beyond a window known drift may end and be recognised */

struct job {
    struct store *store;
    struct scan scan;
    struct stored_line stored; /* the main line */
    struct line window;
    struct policy policy;                 /* the latest, whose owners are the ones to ask today */
    struct line onward;                   /* the window, and as far beyond as drift is followed */
    const struct adjusted_line *adjusted; /* of the window; NULL if the line has no such times */
};

/* Places count from the start of the window. A commit that the line lacks comes before it. */
static struct known_finding *locate(const struct job *job, const struct finding_record *records,
                                    size_t count)
{
    struct arena *arena = job->store->arena;
    struct table places = line_revisions(arena, job->onward);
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

static double adjusted_ms(const struct job *job, ptrdiff_t place)
{
    bool is_there = job->adjusted && place >= 0 && (size_t)place < job->window.count;
    return is_there ? job->adjusted->points[place].ms.value : NAN;
}

/* `earlier` is the record that is revised, or NULL; and `extended` its places, if it is extended.
 */
static bool save(const struct job *job, const struct finding *finding, const struct traits *traits,
                 const struct finding_record *earlier, const struct known_finding *extended,
                 struct error *err)
{
    struct line window = job->window;
    json_t *so_far = earlier && extended ? json_loads(earlier->evidence_json, 0, NULL) : NULL;
    if (so_far)
        evidence_level(so_far, adjusted_ms(job, extended->to));
    struct finding_record record = {
        .id = earlier ? earlier->id : 0,
        .kind = finding->lead.kind,
        .direction = finding->direction,
        .base = so_far ? earlier->base : *window.points[finding->lead.from],
        .head = *window.points[finding->lead.to],
        .evidence_json = evidence_json(job->store->arena, finding, window, traits, &job->policy,
                                       adjusted_ms(job, (ptrdiff_t)finding->lead.to), so_far),
    };
    json_decref(so_far);
    return store_finding_put(job->store, job->scan.track, &record, err);
}

static bool revise_findings(const struct job *job, struct judged judged, struct error *err)
{
    struct store *store = job->store;
    struct line window = job->window;
    struct findings found;
    struct traits *traits = NULL;
    struct finding_record *records = NULL;
    size_t record_count = 0, count = 0;
    if (!search_window(store, &job->stored, window, job->adjusted, &found, err) ||
        !store_line_traits(store, window, &traits, err) ||
        !store_findings_on(store, job->scan.track, job->onward, &records, &record_count, err))
        return false;

    const struct known_finding *known = locate(job, records, record_count);
    const struct revision *revisions =
        findings_reconcile(store->arena, found, known, record_count, judged, &count);
    for (const struct revision *next = revisions; next < revisions + count; next++) {
        const struct finding_record *earlier =
            next->action == REVISION_ADD ? NULL : &records[next->known];
        bool ok = next->action == REVISION_WITHDRAW
                      ? store_finding_withdraw(store, earlier->id, err)
                      : save(job, &found.items[next->found], traits, earlier,
                             next->action == REVISION_EXTEND ? &known[next->known] : NULL, err);
        if (!ok)
            return false;
    }
    return true;
}

/* The queued submissions before `end`, and those that are not on the main line. */
static struct ids queued_before(const struct job *job, size_t end)
{
    struct ids ids = { 0 };
    for (size_t i = 0; i < job->scan.queued.count; i++)
        if (job->scan.places.items[i] < (int64_t)end)
            *arena_push(job->store->arena, ids.items, ids.count) = job->scan.queued.items[i];
    return ids;
}

static size_t oldest_queued(const struct job *job)
{
    size_t oldest = job->stored.length;
    for (size_t i = 0; i < job->scan.places.count; i++)
        if (job->scan.places.items[i] >= 0)
            oldest = MIN(oldest, (size_t)job->scan.places.items[i]);
    return oldest;
}

/* Findings are brought to the chart's level when they are read, so any level will do here, and
 * the line beyond the window need not be read. */
static bool adjust_window(struct job *job, size_t end, struct error *err)
{
    if (!job->stored.adjusted)
        return true;
    struct stored_line so_far = job->stored;
    struct adjusted_line *adjusted = arena_new(job->store->arena, struct adjusted_line);
    so_far.length = end;
    job->adjusted = adjusted;
    return adjusted_line_load(job->store, &so_far, job->window, true, adjusted, err);
}

static bool read_latest_policy(struct job *job, struct error *err)
{
    struct line last;
    return store_line_last(job->store, &job->stored, 1, &last, err) &&
           store_submission_policy(job->store, last.count ? last.points[0]->submission : 0,
                                   &job->policy, err);
}

static bool scan_track(struct job *job, struct error *err)
{
    struct store *store = job->store;
    if (!store_line_find(store, job->scan.track, NULL, &job->stored, err))
        return false;

    size_t oldest = oldest_queued(job), length = job->stored.length;
    size_t end = MIN(oldest - MIN(oldest, 2 * MARGIN) + WINDOW_POINTS, length);
    size_t start = end - MIN(end, WINDOW_POINTS);
    struct judged judged = { start == 0 ? -1 : (ptrdiff_t)MARGIN,
                             (ptrdiff_t)(end - start - (end == length ? 0 : MARGIN)) };
    if (oldest < length) {
        if (!store_line_part(store, &job->stored, start, end + DRIFT_POINTS, &job->onward, err))
            return false;
        job->window = line_part(job->onward, 0, end - start);
        if (!adjust_window(job, end, err) || !read_latest_policy(job, err) ||
            !revise_findings(job, judged, err) || !announce_hold(store, &job->stored, err))
            return false;
    }
    return store_findings_withdraw_dropped(store, job->scan.track, err) &&
           store_scan_finish(store, job->scan.track,
                             queued_before(job, end == length ? length : end - 2 * MARGIN), err);
}

static bool claim_and_scan(struct db *db, void *context, struct error *err)
{
    (void)db;
    struct job *job = context;
    job->adjusted = NULL; /* a transaction may be tried again, and claim another track */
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
