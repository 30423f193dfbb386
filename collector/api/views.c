/* The documents that runs are drawn from. Those that need no raw data are made of outlines and
 * summaries, so they are quick and never expire. */
#include "collector/api/api.h"

#include "core/base/json.h"
#include "core/run/file.h"
#include "core/view/view.h"

#include <inttypes.h>

#define SUBMISSION_CURVE_POINTS 2000

static const struct view_limits limits = {
    .points = 100000,
    .blocks = 5000,
    .spans = 5000,
    .counters = 500,
};

/* The run borrows from the spool. */
static bool reopen(struct store *store, struct spool *spool, struct run *run, struct error *err)
{
    struct bytes file;
    if (!spool_map(spool, &file, err))
        return false;
    return run_reopen(store->arena, file, run, err) ||
           fail(err, ERR_SYSTEM, "a stored run is damaged: %s", err->message);
}

static bool load_outline(struct store *store, int64_t submission, int64_t number, struct run *run,
                         struct error *err)
{
    struct spool spool = { 0 };
    bool ok = store_run_outline(store, submission, number, &spool, err) &&
              reopen(store, &spool, run, err);
    spool_close(&spool); /* an outline has no segment to borrow */
    return ok;
}

static bool find_runs(struct request *request, struct submission *submission,
                      struct stored_run **runs, struct error *err)
{
    return store_submission_get(&request->store, request->id, submission, err) &&
           store_runs_list(&request->store, submission, runs, err);
}

bool views_curve(struct request *request, struct error *err)
{
    struct submission submission;
    struct stored_run *stored = NULL;
    const struct field fields[] = {
        { "warmup", .count = &submission.warmup_frames, .max = RUN_MAX_FRAMES },
    };
    if (!find_runs(request, &submission, &stored, err) ||
        !request_query(request, fields, COUNT(fields), err))
        return false;

    struct run *runs = arena_array(&request->arena, struct run, submission.run_count);
    size_t count = 0, frames = 0;
    for (; count < submission.run_count; count++) {
        frames += stored[count].frame_count;
        if (frames > VIEW_MAX_CURVE_FRAMES)
            break;
        if (!load_outline(&request->store, submission.id, (int64_t)count + 1, &runs[count], err))
            return false;
    }
    return reply_json(
        request, MHD_HTTP_OK,
        view_curve(runs, count, 1, submission.warmup_frames, SUBMISSION_CURVE_POINTS));
}

bool views_overview(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct submission submission;
    struct stored_run *stored = NULL;
    struct summary summary;
    struct run run;
    if (!find_runs(request, &submission, &stored, err) ||
        !load_outline(store, submission.id, request->number, &run, err) ||
        !store_summary_load(store, &submission, stored, &summary, err))
        return false;

    size_t number = (size_t)request->number;
    return reply_json(request, MHD_HTTP_OK,
                      view_overview(&run, &summary, number, stored[number - 1].expired, &limits));
}

struct raw_run {
    struct submission submission;
    struct spool spool;
    struct run run;
};

static bool load_raw(struct request *request, struct raw_run *raw, struct error *err)
{
    struct stored_run *stored = NULL;
    if (!find_runs(request, &raw->submission, &stored, err) ||
        !store_run_file(&request->store, request->id, request->number, &raw->spool, err))
        return false;
    if (stored[request->number - 1].expired)
        return fail(err, ERR_NOT_FOUND,
                    "the raw frames of run %" PRId64 " have expired; its overview remains",
                    request->number);
    return reopen(&request->store, &raw->spool, &raw->run, err);
}

bool views_activity(struct request *request, struct error *err)
{
    struct raw_run raw = { 0 };
    bool ok = load_raw(request, &raw, err) &&
              reply_json(request, MHD_HTTP_OK, view_activity(&raw.run, &limits));
    spool_close(&raw.spool);
    return ok;
}

static bool reply_frame(struct request *request, const struct raw_run *raw, struct error *err)
{
    size_t frame = (size_t)request->frame;
    if (request->frame < 0 || frame >= raw->run.frame_count)
        return fail(err, ERR_NOT_FOUND, "there is no frame %" PRId64 "; the run has 0 to %zu",
                    request->frame, raw->run.frame_count - 1);

    json_t *documents = view_frames(&raw->run, raw->submission.warmup_frames, &frame, 1, &limits);
    reply_json(request, MHD_HTTP_OK, json_incref(json_array_get(documents, 0)));
    json_decref(documents);
    return true;
}

bool views_frame(struct request *request, struct error *err)
{
    struct raw_run raw = { 0 };
    bool ok = load_raw(request, &raw, err) && reply_frame(request, &raw, err);
    spool_close(&raw.spool);
    return ok;
}
