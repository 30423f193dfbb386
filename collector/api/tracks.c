#include "collector/api/api.h"

#include "collector/history/series.h"
#include "collector/store/submissions.h"
#include "core/base/json.h"

static bool add_branch(struct store *store, const struct stored_line *stored, json_t *list,
                       struct error *err)
{
    static const char *const members[] = { "latest", "previous" };
    struct line end;
    if (!store_line_last(store, stored, COUNT(members), &end, err))
        return false;
    json_t *branch =
        json_pack("{s:s, s:o, s:b, s:n, s:n}", "name", line_branch_name(store, stored), "commits",
                  json_count(stored->length), "adjusted", stored->adjusted, members[0], members[1]);
    json_array_append_new(list, branch);
    for (size_t i = 0; i < MIN(end.count, COUNT(members)); i++) {
        struct submission submission;
        if (!store_submission_get(store, end.points[end.count - 1 - i]->submission, &submission,
                                  err))
            return false;
        json_object_set_new(branch, members[i], submission_to_json(&submission));
    }
    return true;
}

bool tracks_list(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct track *tracks = NULL;
    struct stored_line *lines = NULL;
    size_t count = 0, line_count = 0;
    if (!store_tracks_list(store, &tracks, &count, err) ||
        !store_lines_list(store, 0, &lines, &line_count, err))
        return false;

    json_t *list = json_array();
    for (const struct track *track = tracks; track < tracks + count; track++) {
        json_t *branches = json_array();
        json_array_append_new(list,
                              json_pack("{s:o, s:s, s:s, s:s, s:o}", "id", json_id(track->id),
                                        "benchmark", track->benchmark, "variant", track->variant,
                                        "machine", track->machine, "branches", branches));
        for (size_t i = 0; i < line_count; i++) {
            if (lines[i].track == track->id && !add_branch(store, &lines[i], branches, err)) {
                json_decref(list);
                return false;
            }
        }
    }
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "tracks", list));
}

bool tracks_series(struct request *request, struct error *err)
{
    const char *branch = NULL;
    const struct field fields[] = { { "branch", .text = &branch } };
    struct stored_line stored;
    struct series_list list;
    if (!request_query(request, fields, COUNT(fields), err) ||
        !store_line_find(&request->store, request->id, branch, &stored, err) ||
        !series_list(&request->store, &stored, &list, err))
        return false;

    json_t *blocks = json_array(), *counters = json_array();
    for (size_t i = 0; i < list.count; i++) {
        struct series series = list.items[i].series;
        json_array_append_new(series.thread ? blocks : counters, series_to_json(series));
    }
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{s:o, s:o, s:b}", "blocks", blocks, "counters", counters,
                                "partial", list.is_partial));
}

bool tracks_pins(struct request *request, struct error *err)
{
    json_t *pins = NULL;
    return store_pins_list(&request->store, &pins, err) &&
           reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "pins", pins));
}
