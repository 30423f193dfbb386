#include "collector/history/series.h"

#include "collector/history/adjusted_blocks.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>

const char *const block_metric_names[BLOCK_METRIC_COUNT] = {
    "total_ms",
    "self_ms",
    (ADJUSTED_PREFIX "total_ms"),
    (ADJUSTED_PREFIX "self_ms"),
};

static struct named_series *entry_of(struct arena *arena, struct series_list *list,
                                     struct table *ids, struct series series)
{
    int64_t id = series_id(series);
    size_t number = table_intern(arena, ids, &id, sizeof id);
    if (number >= list->count)
        *arena_push(arena, list->items, list->count) = (struct named_series){ series, .id = id };
    return &list->items[number];
}

static struct series series_today(struct arena *arena, const struct line_renames *renames,
                                  struct series series, size_t place)
{
    if (series.thread && series.name)
        series.name = line_renames_apply(arena, renames, series.name, place);
    return series;
}

/* Makes it a former name of whatever it becomes at any place. */
static void add_as_former(struct arena *arena, const struct line_renames *renames,
                          struct series series, struct series_list *list, struct table *ids)
{
    for (size_t i = 0; i < renames->count; i++) {
        size_t place = i ? renames->last_places[i - 1] : 0;
        if (i && place == renames->last_places[i])
            continue;
        struct series today = series_today(arena, renames, series, place);
        if (text_equal(today.name, series.name))
            continue;
        struct named_series *entry = entry_of(arena, list, ids, today);
        *arena_push(arena, entry->former, entry->former_count) = series;
    }
}

bool series_list(struct store *store, const struct stored_line *stored, struct series_list *list,
                 struct error *err)
{
    struct line last;
    struct listed_series *listed = NULL;
    size_t count = 0;
    if (!store_line_last(store, stored, 1, &last, err) ||
        !store_series_list(store, stored->track, last.count ? last.points[0]->submission : 0,
                           &listed, &count, err))
        return false;

    struct table ids = { 0 };
    *list = (struct series_list){ .is_partial = count == SERIES_MAX_LISTED };
    for (const struct listed_series *next = listed; next < listed + count; next++) {
        struct series series = next->series;
        if (next->in_latest ||
            text_equal(series_today(store->arena, &stored->renames, series, 0).name, series.name))
            entry_of(store->arena, list, &ids, series)->wait = next->wait;
        if (series.thread && line_renames_touch(&stored->renames, series.name))
            add_as_former(store->arena, &stored->renames, series, list, &ids);
    }
    if (list->items)
        qsort(list->items, list->count, sizeof *list->items, series_compare);
    return true;
}

bool series_find(struct store *store, const struct stored_line *stored, int64_t id, bool is_block,
                 struct series_list *list, struct error *err)
{
    struct series_list all = { 0 };
    if (is_block && stored->renames.count > 0 && !series_list(store, stored, &all, err))
        return false;
    *list = (struct series_list){ arena_new(store->arena, struct named_series), .count = 1 };
    *list->items = (struct named_series){ { .thread = is_block ? "" : NULL }, .id = id };
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].id == id)
            *list->items = all.items[i];
    return true;
}

static bool adjust(struct store *store, struct series_query *query, bool with_blocks,
                   struct error *err)
{
    struct adjusted_line *adjusted = arena_new(store->arena, struct adjusted_line);
    query->adjusted = adjusted;
    return adjusted_line_load(store, query->stored, query->line, with_blocks, adjusted, err);
}

bool series_query_choose(struct store *store, struct series_query *query, enum block_metric metric,
                         struct error *err)
{
    query->self_time = metric == BLOCK_METRIC_SELF || metric == BLOCK_METRIC_ADJUSTED_SELF;
    return metric < BLOCK_METRIC_ADJUSTED_TOTAL || adjust(store, query, true, err);
}

bool series_query_frames(struct store *store, struct series_query *query, struct error *err)
{
    return adjust(store, query, false, err);
}

bool series_read_frames(struct store *store, const struct series_query *query, size_t figure,
                        struct spread **spreads, struct error *err)
{
    if (!query->adjusted)
        return store_line_figure(store, query->line, figure, spreads, err);
    *spreads = arena_array(store->arena, struct spread, query->line.count);
    for (size_t i = 0; i < query->line.count; i++)
        (*spreads)[i] = query->adjusted->points[i].ms;
    return true;
}

/* Where readings go. */
struct gathering {
    struct store *store;
    struct arena *arena;
    const struct stored_line *stored;
    struct line line;
    struct table points, rows, names; /* by submission, by today's id, and by stored id */
    struct series *stored_names;
    struct ids blocks, counters;
};

static void want(struct gathering *gathering, int64_t id, struct series series)
{
    size_t count = gathering->names.count;
    if (table_intern(gathering->arena, &gathering->names, &id, sizeof id) != count)
        return;
    *arena_push(gathering->arena, gathering->stored_names, count) = series;
    struct ids *ids = series.thread ? &gathering->blocks : &gathering->counters;
    *arena_push(gathering->arena, ids->items, ids->count) = id;
}

static struct spread **absent_rows(const struct gathering *gathering)
{
    struct spread **rows = arena_array(gathering->arena, struct spread *, gathering->rows.count);
    for (size_t row = 0; row < gathering->rows.count; row++) {
        rows[row] = arena_array(gathering->arena, struct spread, gathering->line.count);
        for (size_t point = 0; point < gathering->line.count; point++)
            rows[row][point] = (struct spread){ NAN, NAN, NAN };
    }
    return rows;
}

static int64_t id_today(const struct gathering *gathering, int64_t id, size_t point)
{
    size_t number;
    if (gathering->stored->renames.count == 0 || !gathering->stored_names ||
        !table_find(&gathering->names, &id, sizeof id, &number))
        return id;
    struct series series = gathering->stored_names[number];
    struct series today = series_today(gathering->arena, &gathering->stored->renames, series,
                                       gathering->line.points[point]->place);
    return text_equal(today.name, series.name) ? id : series_id(today);
}

/* Two blocks that have since become one add up. */
static bool gather(const struct gathering *gathering, struct line part, enum reading_kind kind,
                   struct spread **rows, struct error *err)
{
    struct series_reading *readings = NULL;
    size_t count = 0, point, row;
    if (!store_series_readings(gathering->store, gathering->arena, gathering->stored->track, part,
                               kind,
                               kind == READING_COUNTER ? gathering->counters : gathering->blocks,
                               &readings, &count, err))
        return false;
    for (const struct series_reading *next = readings; next < readings + count; next++) {
        if (!table_find(&gathering->points, &next->submission, sizeof(int64_t), &point) ||
            !table_find(&gathering->rows, &(int64_t){ id_today(gathering, next->series, point) },
                        sizeof(int64_t), &row))
            continue;
        struct spread *sum = &rows[row][point], added = next->spread;
        *sum = isnan(sum->value) ? added
                                 : (struct spread){ sum->value + added.value, sum->low + added.low,
                                                    sum->high + added.high };
    }
    return true;
}

bool series_read(struct store *store, struct arena *arena, const struct series_query *query,
                 struct series_list list, struct spread ***rows, struct error *err)
{
    const struct adjusted_line *adjusted = query->adjusted;
    struct block_plan plan = { .all = query->line, .roots = query->line };
    if (adjusted && !block_plan_make(store, query->stored->track, adjusted, &plan, err))
        return false;
    struct gathering gathering = { store, arena, query->stored, .line = plan.all };
    gathering.points = line_numbers(arena, gathering.line);
    for (size_t i = 0; i < list.count; i++) {
        const struct named_series *named = &list.items[i];
        table_intern(arena, &gathering.rows, &named->id, sizeof named->id);
        want(&gathering, named->id, named->series);
        for (size_t former = 0; former < named->former_count; former++)
            want(&gathering, series_id(named->former[former]), named->former[former]);
    }

    *rows = absent_rows(&gathering);
    if (!gather(&gathering, query->line, READING_COUNTER, *rows, err) ||
        !gather(&gathering, plan.roots, query->self_time ? READING_SELF_MS : READING_TOTAL_MS,
                *rows, err))
        return false;
    if (!adjusted)
        return true;

    struct spread **shares = absent_rows(&gathering);
    if (!gather(&gathering, plan.all, query->self_time ? READING_SELF_SHARE : READING_TOTAL_SHARE,
                shares, err))
        return false;
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].series.thread)
            block_plan_apply(&plan, shares[i], (*rows)[i]);
    return true;
}

double *spread_values(struct arena *arena, const struct spread *spreads, size_t count)
{
    double *values = arena_array(arena, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = spreads[i].value;
    return values;
}

json_t *spreads_to_json(const struct spread *spreads, size_t count)
{
    json_t *values = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(values, json_figure(spreads[i].value));
    return values;
}

bool spreads_have_value(const struct spread *spreads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isnan(spreads[i].value))
            return true;
    return false;
}
