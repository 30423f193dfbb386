/* Every series of a track at a few commits, spread evenly over a range. */
#include "collector/api/api.h"

#include "collector/history/series.h"
#include "core/base/json.h"

#define SAMPLES 20

struct range {
    size_t limit;
    const char *around, *from, *to;
};

/* Both ends are always among the samples. An end that is not on the line leaves that side open. */
static bool sample(struct store *store, const struct stored_line *stored, struct range range,
                   struct line *line, struct error *err)
{
    size_t start = 0;
    *line = (struct line){ 0 };
    if (!store_line_window(store, stored, range.around, range.limit, &start, err))
        return false;
    size_t end = MIN(start + range.limit, stored->length), first = start, last = end - 1;
    if (start == end)
        return true;
    if (!store_line_place(store, stored, range.from, &first, err) ||
        !store_line_place(store, stored, range.to, &last, err))
        return false;
    first = first < start || first >= end ? start : first;
    last = last < start || last >= end ? end - 1 : MAX(first, last);

    int64_t places[SAMPLES];
    size_t count = MIN(last - first + 1, SAMPLES);
    for (size_t i = 0; i < count; i++)
        places[i] = (int64_t)(first + i * (last - first) / MAX(count - 1, 1));
    return store_line_sample(store, stored, (struct ids){ places, count }, line, err);
}

static json_t *sparklines_to_json(struct line line, const struct spread *frames,
                                  struct series_list list, struct spread **rows)
{
    json_t *commits = json_array(), *series = json_object();
    for (size_t i = 0; i < line.count; i++)
        json_array_append_new(commits, json_text(line.points[i]->revision));
    for (size_t row = 0; row < list.count; row++) {
        json_t *id = json_id(list.items[row].id);
        if (spreads_have_value(rows[row], line.count))
            json_object_set_new(series, json_string_value(id),
                                spreads_to_json(rows[row], line.count));
        json_decref(id);
    }
    return json_pack("{s:o, s:o, s:o}", "commit", commits, "frame",
                     spreads_to_json(frames, line.count), "series", series);
}

bool sparklines_get(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    const char *branch = NULL;
    struct range range = { .limit = TREND_DEFAULT_POINTS };
    int metric = 0;
    const struct field fields[] = {
        { "branch", .text = &branch },
        { "metric", .choice = &metric, .choices = block_metric_names, .max = BLOCK_METRIC_COUNT },
        { "limit", .count = &range.limit, .max = TREND_MAX_POINTS },
        { "around", .text = &range.around },
        { "from", .text = &range.from },
        { "to", .text = &range.to },
    };
    struct stored_line stored;
    struct series_query query = { .stored = &stored };
    struct series_list list;
    struct spread *frames = NULL, **rows = NULL;
    return request_query(request, fields, COUNT(fields), err) &&
           store_line_find(store, request->id, branch, &stored, err) &&
           sample(store, &stored, range, &query.line, err) &&
           series_query_choose(store, &query, (enum block_metric)metric, err) &&
           series_read_frames(store, &query, FIGURE(mean_ms), &frames, err) &&
           series_list(store, &stored, &list, err) &&
           series_read(store, store->arena, &query, list, &rows, err) &&
           reply_json(request, MHD_HTTP_OK, sparklines_to_json(query.line, frames, list, rows));
}
