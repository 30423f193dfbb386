/* Where each track stands on the main branch, in one reply. */
#include "collector/api/api.h"

#include "collector/history/renames.h"
#include "collector/history/silence.h"
#include "collector/store/scans.h"
#include "core/base/json.h"

#include <math.h>

#define RECENT_POINTS 50

/* A series is missing if the track had it this many commits ago, and the latest lacks it. */
#define MISSING_SINCE_POINTS 10
#define MAX_MISSING_LISTED 20

static bool add_recent(struct store *store, struct line line, json_t *shown, struct error *err)
{
    line = line_last(line, RECENT_POINTS);
    struct frame_figures *frames = NULL;
    if (!store_line_frames(store, line, &frames, err))
        return false;
    json_t *recent = json_array();
    for (size_t i = 0; i < line.count; i++)
        json_array_append_new(recent, json_figure(frames[i].mean_ms));
    json_object_set_new(shown, "recent_mean_ms", recent);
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

static bool add_missing(struct store *store, int64_t track, struct line line, json_t *shown,
                        struct error *err)
{
    struct series_values *rows = NULL;
    size_t row_count = 0;
    line = line_last(line, MISSING_SINCE_POINTS + 1);
    if (line.count > 1) {
        const struct measurement *points[] = { line.points[0], line.points[line.count - 1] };
        struct line ends = { .points = points, .count = COUNT(points) };
        bool lost = false;
        if (!store_series_lost(store, points[0]->submission, points[1]->submission, &lost, err) ||
            (lost && !renamed_line_values(store, track, ends, false, &rows, &row_count, err)))
            return false;
    }

    json_t *listed = json_array();
    size_t count = 0;
    for (size_t i = 0; i < row_count; i++)
        if (isnan(rows[i].values[1]) && ++count <= MAX_MISSING_LISTED)
            json_array_append_new(listed, series_to_json(rows[i].series));
    json_object_set_new(shown, "missing", listed);
    json_object_set_new(shown, "missing_count", json_count(count));
    return true;
}

/* For each track: its main branch or the end of it, that branch's length, and its silence. */
struct standings {
    struct line *lines;
    size_t *commits;
    const struct silence *silences;
};

/* The last scan left the end of each line, and what has come since is placed beside that. `enough`
 * stays false if it cannot be, or if the ends lie too far apart to be held against each other. */
static bool load_ends(struct store *store, const struct track *tracks, size_t count,
                      struct standings *standings, bool *enough, struct error *err)
{
    const char *branch = store->project.main_branch;
    struct ancestry ancestry = { .arena = store->arena };
    for (size_t i = 0; i < count; i++) {
        struct scan scan;
        struct measurements near;
        if (!store_scan_state(store, tracks[i].id, RECENT_POINTS, &scan, err))
            return false;
        if (scan.tail.count + scan.queued.count == 0)
            continue;
        if (scan.tail.count == 0 || scan.queued.count == RECENT_POINTS)
            return true;
        if (!store_scan_surroundings(store, &scan, &near, &ancestry, err))
            return false;
        struct line line = standings->lines[i] = ancestry_line(&ancestry, near, branch);
        if (!line.ordered || line.count < scan.tail.count ||
            line.points[0]->submission != scan.tail.items[0])
            return true;
        standings->commits[i] = scan.commits + line.count - scan.tail.count;
    }
    standings->silences = silences_find(&ancestry, standings->lines, count, branch, enough);
    return true;
}

static bool load_whole(struct store *store, const struct track *tracks, size_t count,
                       struct standings *standings, struct error *err)
{
    const char *branch = store->project.main_branch;
    struct ancestry ancestry;
    if (!store_ancestry_load(store, &ancestry, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct measurements all;
        if (!store_measurements(store, &tracks[i].id, 1, &all, err))
            return false;
        standings->lines[i] = ancestry_line(&ancestry, all, branch);
        standings->commits[i] = standings->lines[i].count;
    }
    bool connected;
    standings->silences = silences_find(&ancestry, standings->lines, count, branch, &connected);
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
    struct standings standings = { .lines = lines,
                                   .commits = arena_array(store->arena, size_t, count) };
    bool enough = false;
    if (!load_ends(store, tracks, count, &standings, &enough, err) ||
        (!enough && !load_whole(store, tracks, count, &standings, err)))
        return false;
    const struct silence *silences = standings.silences;

    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct track *track = &tracks[i];
        json_t *shown =
            json_pack("{s:o, s:s, s:s, s:s, s:o, s:o, s:b}", "id", json_id(track->id), "benchmark",
                      track->benchmark, "variant", track->variant, "machine", track->machine,
                      "commits", json_count(standings.commits[i]), "commits_behind",
                      json_count(silences[i].commits), "stopped", silences[i].unusual);
        json_array_append_new(list, shown);
        if (!add_latest(store, lines[i], shown, err) || !add_recent(store, lines[i], shown, err) ||
            !add_missing(store, track->id, lines[i], shown, err)) {
            json_decref(list);
            return false;
        }
    }
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "tracks", list));
}
