/* Where each track stands on the main branch, in one reply. */
#include "collector/api/api.h"

#include "collector/history/series.h"
#include "collector/history/silence.h"
#include "core/base/json.h"

#include <math.h>

#define RECENT_POINTS 50

/* A series is missing if the track had it this many commits ago, and the latest lacks it. */
#define MISSING_SINCE_POINTS 10
#define MAX_MISSING_LISTED 20

static bool add_recent(struct store *store, const struct stored_line *stored, struct line line,
                       json_t *shown, struct error *err)
{
    struct series_query query = { stored, .line = line };
    struct spread *solo = NULL, *adjusted = NULL;
    if (!series_read_frames(store, &query, FIGURE(mean_ms), &solo, err) ||
        (stored->adjusted && !(series_query_frames(store, &query, err) &&
                               series_read_frames(store, &query, FIGURE(mean_ms), &adjusted, err))))
        return false;
    json_object_set_new(shown, "recent_mean_ms", spreads_to_json(solo, line.count));
    json_object_set_new(shown, "recent_adjusted_mean_ms",
                        adjusted ? spreads_to_json(adjusted, line.count) : json_null());
    return true;
}

static bool add_latest(struct store *store, struct line line, json_t *shown, struct error *err)
{
    struct submission latest;
    if (line.count > 0 &&
        !store_submission_get(store, line.points[line.count - 1]->submission, &latest, err))
        return false;
    json_object_set_new(shown, "latest", line.count ? submission_to_json(&latest) : json_null());
    return true;
}

static bool add_missing(struct store *store, const struct stored_line *stored, struct line line,
                        json_t *shown, struct error *err)
{
    struct series_list list = { 0 };
    struct spread **rows = NULL;
    line = line_last(line, MISSING_SINCE_POINTS + 1);
    if (line.count > 1) {
        const struct measurement *points[] = { line.points[0], line.points[line.count - 1] };
        const struct series_query ends = { stored, .line = { points, .count = COUNT(points) } };
        bool lost = false;
        if (!store_series_lost(store, points[0]->submission, points[1]->submission, &lost, err) ||
            (lost && !(series_list(store, stored, &list, err) &&
                       series_read(store, store->arena, &ends, list, &rows, err))))
            return false;
    }

    json_t *listed = json_array();
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        if (!isnan(rows[i][0].value) && isnan(rows[i][1].value) && ++count <= MAX_MISSING_LISTED)
            json_array_append_new(listed, series_to_json(list.items[i].series));
    json_object_set_new(shown, "missing", listed);
    json_object_set_new(shown, "missing_count", json_count(count));
    return true;
}

bool overview_get(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct track *tracks = NULL;
    size_t count = 0;
    if (!store_tracks_list(store, &tracks, &count, err))
        return false;
    struct line *lines = arena_array(store->arena, struct line, count);
    struct stored_line *stored = arena_array(store->arena, struct stored_line, count);
    for (size_t i = 0; i < count; i++)
        if (!store_line_find(store, tracks[i].id, NULL, &stored[i], err) ||
            !store_line_last(store, &stored[i], RECENT_POINTS, &lines[i], err))
            return false;
    struct silence *silences = NULL;
    if (!silences_find(store, lines, count, &silences, err))
        return false;

    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct track *track = &tracks[i];
        json_t *shown =
            json_pack("{s:o, s:s, s:s, s:s, s:o, s:o, s:b}", "id", json_id(track->id), "benchmark",
                      track->benchmark, "variant", track->variant, "machine", track->machine,
                      "commits", json_count(stored[i].length), "commits_behind",
                      json_count(silences[i].commits), "stopped", silences[i].unusual);
        json_array_append_new(list, shown);
        if (!add_latest(store, lines[i], shown, err) ||
            !add_recent(store, &stored[i], lines[i], shown, err) ||
            !add_missing(store, &stored[i], lines[i], shown, err)) {
            json_decref(list);
            return false;
        }
    }
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "tracks", list));
}
