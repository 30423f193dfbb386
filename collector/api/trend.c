#include "collector/api/api.h"

#include "collector/api/trend_axis.h"
#include "collector/history/renames.h"
#include "core/base/json.h"

struct trend {
    const char *branch, *metric;
    size_t limit;
    struct trend_subject subject;
};

/* Chooses among `names`, of which the first is the default. */
static bool read_metric(struct request *request, const char *const *names, size_t count,
                        struct trend *trend, size_t *index, struct error *err)
{
    int choice = 0;
    const struct field field = { "metric", .choice = &choice, .choices = names, .max = count };
    if (!fields_read_known(&request->arena, request->document, &field, 1, err))
        return false;
    trend->metric = names[choice];
    *index = (size_t)choice;
    return true;
}

static bool read_subject(struct request *request, const char *block, const char *counter,
                         struct trend *trend, struct error *err)
{
    static const char *const block_metrics[] = { "total_ms", "self_ms" };
    static const char *const counter_metrics[] = { "mean" };
    struct trend_subject *subject = &trend->subject;
    size_t index = 0;

    if (block && counter)
        return fail(err, ERR_INPUT, "give \"block\" or \"counter\", not both");
    if (counter) {
        subject->kind = TREND_COUNTER;
        return id_from_text("counter", counter, &subject->series, err) &&
               read_metric(request, counter_metrics, COUNT(counter_metrics), trend, &index, err);
    }
    if (!block)
        return read_metric(request, figure_names, FIGURE_COUNT, trend, &subject->figure, err);

    if (!id_from_text("block", block, &subject->series, err) ||
        !read_metric(request, block_metrics, COUNT(block_metrics), trend, &index, err))
        return false;
    subject->kind = index == 0 ? TREND_BLOCK_TOTAL : TREND_BLOCK_SELF;
    return true;
}

static bool read_query(struct request *request, struct trend *trend, struct error *err)
{
    const char *block = NULL, *counter = NULL;
    const struct field fields[] = {
        { "branch", .text = &trend->branch },
        { "block", .text = &block },
        { "counter", .text = &counter },
        { "metric", .text = &trend->metric },
        { "limit", .count = &trend->limit, .max = TREND_MAX_POINTS },
    };
    return request_query(request, fields, COUNT(fields), err) &&
           read_subject(request, block, counter, trend, err);
}

static void write_column(struct buffer *out, const char *name, const struct spread *spreads,
                         size_t count, size_t offset)
{
    buffer_printf(out, ",\"%s\":[", name);
    for (size_t i = 0; i < count; i++) {
        if (i)
            buffer_putc(out, ',');
        json_write_figure(out, *(const double *)((const char *)&spreads[i] + offset));
    }
    buffer_putc(out, ']');
}

/* Written as text, since a tree of tens of thousands of numbers costs more than their query. */
static bool reply_trend(struct request *request, const struct trend *trend,
                        const struct trend_axis *axis, const struct spread *spreads)
{
    struct buffer out = { 0 };
    json_t *branch = json_text(trend->branch);
    buffer_printf(&out, "{\"metric\":\"%s\",\"branch\":", trend->metric);
    json_write(&out, branch, false);
    json_decref(branch);
    buffer_putc(&out, ',');
    buffer_append(&out, axis->members.data, axis->members.size);
    write_column(&out, "value", spreads, axis->line.count, offsetof(struct spread, value));
    write_column(&out, "low", spreads, axis->line.count, offsetof(struct spread, low));
    write_column(&out, "high", spreads, axis->line.count, offsetof(struct spread, high));
    buffer_puts(&out, "}\n");
    reply_bytes(request, MHD_HTTP_OK, "application/json", buffer_bytes(&out));
    buffer_free(&out);
    return true;
}

bool trend_get(struct request *request, struct error *err)
{
    struct trend trend = {
        .branch = request->store.project.main_branch,
        .limit = TREND_DEFAULT_POINTS,
        .subject = { .kind = TREND_FRAME, .track = request->id },
    };
    struct trend_axis axis;
    struct spread *spreads = NULL;
    return read_query(request, &trend, err) &&
           trend_axis_get(request, request->id, trend.branch, trend.limit, &axis, err) &&
           renamed_line_spreads(&request->store, axis.line, &trend.subject, &spreads, err) &&
           reply_trend(request, &trend, &axis, spreads);
}
