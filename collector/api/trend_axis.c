#include "collector/api/trend_axis.h"

#include "collector/api/api.h"
#include "collector/http/cache.h"
#include "collector/store/lines.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <inttypes.h>

static json_t *marks_to_json(const struct traits *traits, size_t count)
{
    json_t *marks = json_array();
    for (size_t i = 1; i < count; i++) {
        json_t *changed = json_array();
        for (size_t trait = 0; trait < TRAIT_COUNT; trait++)
            if (!text_equal(traits[i].values[trait], traits[i - 1].values[trait]))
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

static json_t *axis_to_json(struct line line, const int64_t *depths, const struct traits *traits)
{
    json_t *document = json_pack("{s:b}", "ordered", line.ordered);
    json_t *commit = add_column(document, "commit");
    json_t *submission = add_column(document, "submission");
    json_t *depth = add_column(document, "depth");
    json_t *runs = add_column(document, "runs");
    for (size_t i = 0; i < line.count; i++) {
        json_array_append_new(commit, json_text(line.points[i]->revision));
        json_array_append_new(submission, json_id(line.points[i]->submission));
        json_array_append_new(depth, json_integer(depths[i]));
        json_array_append_new(runs, json_count(traits[i].run_count));
    }
    json_object_set_new(document, "marks", marks_to_json(traits, line.count));
    return document;
}

/* As the cache holds it: the number of points, each one's submission, and then the JSON. */
static bool make_packed(struct store *store, int64_t track, const char *branch, size_t limit,
                        struct bytes *packed, struct error *err)
{
    struct ancestry ancestry;
    struct line line;
    struct traits *traits = NULL;
    if (!store_track_line(store, track, branch, &ancestry, &line, err))
        return false;
    line = line_last(line, limit);
    if (!store_line_traits(store, line, &traits, err))
        return false;

    struct buffer out = { 0 };
    buffer_append(&out, &(int64_t){ (int64_t)line.count }, sizeof(int64_t));
    for (size_t i = 0; i < line.count; i++)
        buffer_append(&out, &line.points[i]->submission, sizeof(int64_t));
    json_t *document = axis_to_json(line, ancestry_depths(&ancestry, line), traits);
    json_write(&out, document, false);
    json_decref(document);
    packed->size = out.size;
    packed->data = (const uint8_t *)buffer_finish(&out, store->arena);
    return true;
}

static struct trend_axis unpack(struct arena *arena, struct bytes packed)
{
    const int64_t *numbers = (const void *)packed.data;
    size_t count = (size_t)numbers[0], json_start = (count + 1) * sizeof *numbers;
    struct measurement *points = arena_array(arena, struct measurement, count);
    struct trend_axis axis = {
        .line = { .points = arena_array(arena, const struct measurement *, count), .count = count },
        .members = { packed.data + json_start + 1, packed.size - json_start - 2 },
    };
    for (size_t i = 0; i < count; i++) {
        points[i].submission = numbers[i + 1];
        axis.line.points[i] = &points[i];
    }
    return axis;
}

bool trend_axis_get(struct request *request, int64_t track, const char *branch, size_t limit,
                    struct trend_axis *axis, struct error *err)
{
    /* The stamp is read first, so what is kept under it is never older than it. */
    struct store *store = &request->store;
    const char *stamp = NULL;
    if (!store_track_stamp(store, track, &stamp, err))
        return false;
    const char *key =
        arena_printf(store->arena, "%" PRId64 " %" PRId64 " %s %zu\n%s\n%s", store->project.id,
                     track, stamp, limit, store->project.main_branch, branch);

    struct bytes packed = cache_get(request->cache, store->arena, key);
    if (!packed.data) {
        if (!make_packed(store, track, branch, limit, &packed, err))
            return false;
        cache_put(request->cache, key, packed);
    }
    *axis = unpack(store->arena, packed);
    return true;
}
