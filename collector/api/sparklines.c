/* Every series of a track at a few commits, spread evenly over a range. */
#include "collector/api/api.h"

#include "collector/history/renames.h"
#include "core/base/json.h"
#include "core/base/text.h"

#define SAMPLES 20

static size_t find_point(struct line line, const char *revision, size_t otherwise)
{
    for (size_t i = 0; revision && i < line.count; i++)
        if (text_equal(line.points[i]->revision, revision))
            return i;
    return otherwise;
}

/* Both ends are always among the samples. An end that is not on the line leaves that side open. */
static struct line sample(struct arena *arena, struct line line, const char *from, const char *to)
{
    if (line.count == 0)
        return line;
    size_t first = find_point(line, from, 0);
    size_t last = MAX(first, find_point(line, to, line.count - 1));
    struct line samples = { .count = MIN(last - first + 1, SAMPLES) };
    samples.points = arena_array(arena, const struct measurement *, samples.count);
    for (size_t i = 0; i < samples.count; i++)
        samples.points[i] = line.points[first + i * (last - first) / MAX(samples.count - 1, 1)];
    return samples;
}

static json_t *sparklines_to_json(struct line line, const struct frame_figures *frames,
                                  const struct series_values *rows, size_t row_count)
{
    json_t *commits = json_array(), *frame = json_array(), *series = json_object();
    for (size_t i = 0; i < line.count; i++) {
        json_array_append_new(commits, json_text(line.points[i]->revision));
        json_array_append_new(frame, json_figure(frames[i].mean_ms));
    }
    for (const struct series_values *row = rows; row < rows + row_count; row++) {
        json_t *id = json_id(series_id(row->series)), *values = json_array();
        for (size_t i = 0; i < line.count; i++)
            json_array_append_new(values, json_figure(row->values[i]));
        json_object_set_new(series, json_string_value(id), values);
        json_decref(id);
    }
    return json_pack("{s:o, s:o, s:o}", "commit", commits, "frame", frame, "series", series);
}

bool sparklines_get(struct request *request, struct error *err)
{
    static const char *const metrics[] = { "total_ms", "self_ms" };
    struct store *store = &request->store;
    const char *branch = store->project.main_branch, *from = NULL, *to = NULL;
    size_t limit = TREND_DEFAULT_POINTS;
    const size_t metric_count = COUNT(metrics);
    int metric = 0;
    const struct field fields[] = {
        { "branch", .text = &branch },
        { "metric", .choice = &metric, .choices = metrics, .max = (double)metric_count },
        { "limit", .count = &limit, .max = TREND_MAX_POINTS },
        { "from", .text = &from },
        { "to", .text = &to },
    };
    struct ancestry ancestry;
    struct line line;
    if (!request_query(request, fields, COUNT(fields), err) ||
        !store_track_line(store, request->id, branch, &ancestry, &line, err))
        return false;

    line = sample(store->arena, line_last(line, limit), from, to);
    struct frame_figures *frames = NULL;
    struct series_values *rows = NULL;
    size_t row_count = 0;
    return store_line_frames(store, line, &frames, err) &&
           renamed_line_values(store, request->id, line, metric == 1, &rows, &row_count, err) &&
           reply_json(request, MHD_HTTP_OK, sparklines_to_json(line, frames, rows, row_count));
}
