#include "collector/api/api.h"

#include "collector/history/record.h"
#include "core/base/json.h"
#include "core/stats/sample.h"

#include <inttypes.h>

json_t *submission_to_json(const struct submission *submission)
{
    const struct track *track = &submission->track;
    json_t *shown = json_object();
    json_object_set_new(shown, "id", json_id(submission->id));
    json_object_set_new(shown, "track", json_id(track->id));
    json_object_set_new(shown, "benchmark", json_text(track->benchmark));
    json_object_set_new(shown, "variant", json_text(track->variant));
    json_object_set_new(shown, "machine", json_text(track->machine));
    json_object_set_new(shown, "kind", json_text(submission_kind_names[submission->kind]));
    json_object_set_new(shown, "commit", json_text(submission->revision));
    json_object_set_new(shown, "branch", json_text(submission->branch));
    json_object_set_new(shown, "pull_request", json_text(submission->pull_request));
    json_object_set_new(shown, "benchmark_version", json_text(submission->benchmark_version));
    json_object_set_new(shown, "created_at", json_text(submission->created_at));
    json_object_set_new(shown, "run_count", json_integer((json_int_t)submission->run_count));
    json_object_set_new(shown, "warmup_frames",
                        json_integer((json_int_t)submission->warmup_frames));
    json_object_set_new(shown, "build", json_loads(submission->build_json, 0, NULL));
    json_object_set_new(shown, "frame", frame_figures_to_json(&submission->frame));
    json_object_set_new(shown, "budgets", json_loads(submission->budgets_json, 0, NULL));
    return shown;
}

bool submissions_list(struct request *request, struct error *err)
{
    struct submission_filter filter = { 0 };
    const char *track = NULL;
    int kind = -1;
    const struct field fields[] = {
        { "track", .text = &track },
        { "commit", .text = &filter.revision },
        { "kind", .choice = &kind, .choices = submission_kind_names, .max = SUBMISSION_KIND_COUNT },
        { "branch", .text = &filter.branch },
        { "pull_request", .text = &filter.pull_request },
    };
    if (!request_page(request, fields, COUNT(fields), &filter.page, err) ||
        !id_from_text("track", track, &filter.track, err))
        return false;
    filter.kind = kind >= 0 ? submission_kind_names[kind] : NULL;

    struct submission *submissions = NULL;
    size_t count = 0;
    if (!store_submissions_list(&request->store, &filter, &submissions, &count, err))
        return false;
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(rows, submission_to_json(&submissions[i]));
    return reply_page(request, "submissions", rows, filter.page);
}

static json_t *runs_to_json(const struct stored_run *runs, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list,
                              json_pack("{s:I, s:I, s:I, s:b, s:o}", "number", (json_int_t)i + 1,
                                        "frames", (json_int_t)runs[i].frame_count, "bytes",
                                        (json_int_t)runs[i].file_bytes, "expired", runs[i].expired,
                                        "frame", frame_figures_to_json(&runs[i].frame)));
    return list;
}

static void set_median(json_t *object, const char *name, const double *values, size_t count)
{
    json_object_set_new(object, name, json_figure(sample_median(values, count)));
}

static json_t *blocks_to_json(const struct summary *summary)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summary->block_count; i++) {
        const struct block_summary *block = &summary->blocks[i];
        json_t *shown = series_to_json((struct series){ block->thread, block->path });
        json_object_set_new(shown, "wait", json_boolean(block->wait));
        for (enum block_measure measure = 0; measure < BLOCK_WARMUP_SELF_MS; measure++)
            set_median(shown, block_measure_names[measure], block->values[measure],
                       summary->run_count);
        json_array_append_new(list, shown);
    }
    return list;
}

static json_t *counters_to_json(const struct summary *summary)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summary->counter_count; i++) {
        json_t *shown = series_to_json((struct series){ NULL, summary->counters[i].name });
        set_median(shown, "mean", summary->counters[i].values[COUNTER_MEAN], summary->run_count);
        json_array_append_new(list, shown);
    }
    return list;
}

bool submissions_get(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct submission submission;
    struct stored_run *runs = NULL;
    struct summary summary;
    if (!store_submission_get(store, request->id, &submission, err) ||
        !store_runs_list(store, &submission, &runs, err) ||
        !store_summary_load(store, &submission, runs, &summary, err))
        return false;

    json_t *shown = submission_to_json(&submission);
    json_object_set_new(shown, "runs", runs_to_json(runs, submission.run_count));
    json_object_set_new(shown, "blocks", blocks_to_json(&summary));
    json_object_set_new(shown, "counters", counters_to_json(&summary));
    return reply_json(request, MHD_HTTP_OK, shown);
}

bool submissions_download(struct request *request, struct error *err)
{
    struct spool file = { 0 };
    bool ok = store_run_file(&request->store, request->id, request->number, &file, err) &&
              reply_spool(request, "application/octet-stream", &file, err);
    spool_close(&file);
    if (ok)
        reply_header(request, "Content-Disposition",
                     arena_printf(&request->arena,
                                  "attachment; filename=\"%" PRId64 "-%" PRId64 ".fgrun\"",
                                  request->id, request->number));
    return ok;
}

bool submissions_withdraw(struct request *request, struct error *err)
{
    struct submission submission;
    return store_submission_get(&request->store, request->id, &submission, err) &&
           record_withdraw(&request->store, &submission, err) &&
           reply_json(request, MHD_HTTP_OK, submission_to_json(&submission));
}
