/* One figure over commits. The reply is written as text, since a tree of tens of thousands of
 * numbers costs more than their query. */
#include "collector/api/api.h"

#include "collector/history/series.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <string.h>

struct trend {
    const char *branch, *metric, *around;
    size_t limit;
    bool details;

    const char *block, *counter; /* with neither, it is the frame's */
    int64_t series;
    size_t figure; /* FIGURE_COUNT for the adjusted mean */
    enum block_metric block_metric;
};

/* Chooses among `names`, of which the first is the default. */
static bool read_metric(struct request *request, const char *const *names, size_t count,
                        struct trend *trend, int *choice, struct error *err)
{
    const struct field field = { "metric", .choice = choice, .choices = names, .max = count };
    if (!fields_read_known(&request->arena, request->document, &field, 1, err))
        return false;
    trend->metric = names[*choice];
    return true;
}

static bool read_subject(struct request *request, struct trend *trend, struct error *err)
{
    static const char *const counter_metrics[] = { "mean" };
    int choice = 0;
    if (trend->block && trend->counter)
        return fail(err, ERR_INPUT, "give \"block\" or \"counter\", not both");
    if (trend->counter)
        return id_from_text("counter", trend->counter, &trend->series, err) &&
               read_metric(request, counter_metrics, COUNT(counter_metrics), trend, &choice, err);
    if (trend->block) {
        bool ok = id_from_text("block", trend->block, &trend->series, err) &&
                  read_metric(request, block_metric_names, BLOCK_METRIC_COUNT, trend, &choice, err);
        trend->block_metric = (enum block_metric)choice;
        return ok;
    }

    const char *frame_metrics[FIGURE_COUNT + 1] = { [FIGURE_COUNT] = (ADJUSTED_PREFIX "mean_ms") };
    memcpy(frame_metrics, figure_names, sizeof figure_names);
    bool ok = read_metric(request, frame_metrics, COUNT(frame_metrics), trend, &choice, err);
    trend->figure = (size_t)choice;
    return ok;
}

static bool read_query(struct request *request, struct trend *trend, struct error *err)
{
    static const char *const answers[] = { "false", "true" };
    const size_t answer_count = COUNT(answers);
    int details = false;
    const struct field fields[] = {
        { "branch", .text = &trend->branch },
        { "block", .text = &trend->block },
        { "counter", .text = &trend->counter },
        { "metric", .text = &trend->metric },
        { "limit", .count = &trend->limit, .max = TREND_MAX_POINTS },
        { "around", .text = &trend->around },
        { "details", .choice = &details, .choices = answers, .max = (double)answer_count },
    };
    bool ok =
        request_query(request, fields, COUNT(fields), err) && read_subject(request, trend, err);
    trend->details = details;
    return ok;
}

static bool read_spreads(struct store *store, const struct trend *trend, struct series_query *query,
                         struct spread **spreads, struct error *err)
{
    if (!trend->block && !trend->counter)
        return (trend->figure < FIGURE_COUNT || series_query_frames(store, query, err)) &&
               series_read_frames(store, query, trend->figure, spreads, err);
    struct series_list one;
    struct spread **rows = NULL;
    if (!series_query_choose(store, query, trend->block_metric, err) ||
        !series_find(store, query->stored, trend->series, trend->block, &one, err) ||
        !series_read(store, store->arena, query, one, &rows, err))
        return false;
    *spreads = rows[0];
    return true;
}

/* The first point's marks are about one that is not shown. */
static json_t *indices_with(struct line line, enum mark_bit bit)
{
    json_t *indices = json_array();
    for (size_t i = 1; i < line.count; i++)
        if (has_mark(line.points[i]->marks, bit))
            json_array_append_new(indices, json_count(i));
    return indices;
}

static json_t *marks_along(struct line line)
{
    json_t *marks = json_array();
    for (size_t i = 1; i < line.count; i++)
        if (line.points[i]->marks & ((1U << MARK_SAME_BINARY) - 1))
            json_array_append_new(marks, json_pack("{s:o, s:o}", "index", json_count(i), "changed",
                                                   marks_to_json(line.points[i]->marks)));
    return marks;
}

static json_t *breaks_along(const struct adjusted_line *adjusted)
{
    json_t *list = json_array();
    for (size_t i = 1; adjusted && i < adjusted->count; i++) {
        const struct adjusted_point *point = &adjusted->points[i];
        if (point->break_marks)
            json_array_append_new(list,
                                  json_pack("{s:o, s:o, s:o}", "index", json_count(i), "changed",
                                            marks_to_json(point->break_marks), "solo_change_pct",
                                            json_figure(point->solo_change_pct)));
    }
    return list;
}

static json_t *solo_along(const struct adjusted_line *adjusted)
{
    json_t *indices = json_array();
    for (size_t i = 0; adjusted && i < adjusted->count; i++)
        if (adjusted->points[i].is_solo)
            json_array_append_new(indices, json_count(i));
    return indices;
}

enum column {
    COLUMN_COMMIT,
    COLUMN_SUBMISSION,
    COLUMN_DEPTH,
    COLUMN_RUNS,
    COLUMN_VALUE,
    COLUMN_LOW,
    COLUMN_HIGH,
    COLUMN_COUNT,
};

static void write_cell(struct buffer *out, enum column column, const struct measurement *point,
                       struct spread spread)
{
    if (column == COLUMN_COMMIT) {
        json_write_label(out, point->revision);
    } else if (column == COLUMN_SUBMISSION) {
        buffer_putc(out, '"');
        json_write_integer(out, point->submission);
        buffer_putc(out, '"');
    } else if (column < COLUMN_VALUE) {
        json_write_integer(out, column == COLUMN_DEPTH ? point->depth : (int64_t)point->run_count);
    } else {
        const double figures[] = { spread.value, spread.low, spread.high };
        json_write_figure(out, figures[column - COLUMN_VALUE]);
    }
}

/* The columns go into the document's text, before its closing brace. */
static bool reply_trend(struct request *request, const json_t *document, struct line line,
                        const struct spread *spreads)
{
    static const char *const names[COLUMN_COUNT] = { "commit", "submission", "depth", "runs",
                                                     "value",  "low",        "high" };
    struct buffer out = { 0 };
    json_write(&out, document, false);
    buffer_truncate(&out, out.size - 1);
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        buffer_printf(&out, ",\"%s\":[", names[column]);
        for (size_t i = 0; i < line.count; i++) {
            if (i)
                buffer_putc(&out, ',');
            write_cell(&out, column, line.points[i], spreads[i]);
        }
        buffer_putc(&out, ']');
    }
    buffer_puts(&out, "}\n");
    reply_bytes(request, MHD_HTTP_OK, "application/json", buffer_bytes(&out));
    buffer_free(&out);
    return true;
}

bool trend_get(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct trend trend = { .branch = store->project.main_branch, .limit = TREND_DEFAULT_POINTS };
    struct stored_line stored;
    struct series_query query = { .stored = &stored };
    struct spread *spreads = NULL;
    size_t start = 0;
    if (!read_query(request, &trend, err) ||
        !store_line_find(store, request->id, trend.branch, &stored, err) ||
        !store_line_window(store, &stored, trend.around, trend.limit, &start, err) ||
        !store_line_part(store, &stored, start, start + trend.limit, &query.line, err) ||
        !read_spreads(store, &trend, &query, &spreads, err))
        return false;

    json_t *document =
        json_pack("{s:s, s:o, s:b, s:o, s:o, s:o, s:o, s:o}", "metric", trend.metric, "branch",
                  json_text(trend.branch), "ordered", stored.ordered, "marks",
                  marks_along(query.line), "gaps", indices_with(query.line, MARK_GAP),
                  "same_binary", indices_with(query.line, MARK_SAME_BINARY), "breaks",
                  breaks_along(query.adjusted), "solo", solo_along(query.adjusted));
    bool ok = (!trend.details || store_line_details(store, query.line, document, err)) &&
              reply_trend(request, document, query.line, spreads);
    json_decref(document);
    return ok;
}
