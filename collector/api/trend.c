#include "collector/api/api.h"

#include "collector/history/renames.h"
#include "collector/store/figures.h"
#include "core/base/json.h"
#include "core/base/text.h"

struct trend {
    const char *branch, *metric;
    size_t limit;
    struct trend_subject subject;
    struct line line;
    int64_t *depths;
    struct traits *traits;
    struct spread *spreads;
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

static bool load(struct store *store, struct trend *trend, struct error *err)
{
    struct ancestry ancestry;
    if (!store_track_line(store, trend->subject.track, trend->branch, &ancestry, &trend->line, err))
        return false;

    trend->line = line_last(trend->line, trend->limit);
    trend->depths = ancestry_depths(&ancestry, trend->line);
    return store_line_traits(store, trend->line, &trend->traits, err) &&
           renamed_line_spreads(store, trend->line, &trend->subject, &trend->spreads, err);
}

static json_t *marks_to_json(const struct trend *trend)
{
    json_t *marks = json_array();
    for (size_t i = 1; i < trend->line.count; i++) {
        json_t *changed = json_array();
        for (size_t trait = 0; trait < TRAIT_COUNT; trait++)
            if (!text_equal(trend->traits[i].values[trait], trend->traits[i - 1].values[trait]))
                json_array_append_new(changed, json_string(trait_names[trait]));
        if (json_array_size(changed) > 0)
            json_array_append_new(
                marks, json_pack("{s:I, s:O}", "index", (json_int_t)i, "changed", changed));
        json_decref(changed);
    }
    return marks;
}

static json_t *add_column(json_t *document, const char *name)
{
    json_t *column = json_array();
    json_object_set_new(document, name, column);
    return column;
}

static json_t *trend_to_json(const struct trend *trend)
{
    json_t *document = json_pack("{s:s, s:s, s:b}", "branch", trend->branch, "metric",
                                 trend->metric, "ordered", trend->line.ordered);
    json_t *commit = add_column(document, "commit");
    json_t *submission = add_column(document, "submission");
    json_t *depth = add_column(document, "depth");
    json_t *runs = add_column(document, "runs");
    json_t *value = add_column(document, "value");
    json_t *low = add_column(document, "low");
    json_t *high = add_column(document, "high");
    for (size_t i = 0; i < trend->line.count; i++) {
        json_array_append_new(commit, json_text(trend->line.points[i]->revision));
        json_array_append_new(submission, json_id(trend->line.points[i]->submission));
        json_array_append_new(depth, json_integer(trend->depths[i]));
        json_array_append_new(runs, json_integer((json_int_t)trend->traits[i].run_count));
        json_array_append_new(value, json_figure(trend->spreads[i].value));
        json_array_append_new(low, json_figure(trend->spreads[i].low));
        json_array_append_new(high, json_figure(trend->spreads[i].high));
    }
    json_object_set_new(document, "marks", marks_to_json(trend));
    return document;
}

bool trend_get(struct request *request, struct error *err)
{
    struct trend trend = {
        .branch = request->store.project.main_branch,
        .limit = TREND_DEFAULT_POINTS,
        .subject = { .kind = TREND_FRAME, .track = request->id },
    };
    return read_query(request, &trend, err) && load(&request->store, &trend, err) &&
           reply_json(request, MHD_HTTP_OK, trend_to_json(&trend));
}
