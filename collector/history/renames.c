#include "collector/history/renames.h"

#include <math.h>

struct names {
    struct rename *renames;
    size_t rename_count;
    struct series *series;
    size_t series_count;
};

static int64_t id_today(struct arena *arena, const struct names *names, struct series series)
{
    if (series.thread)
        series.name = renames_apply(arena, names->renames, names->rename_count, series.name);
    return series_id(series);
}

static bool load_names(struct store *store, int64_t track, struct names *names, struct error *err)
{
    return store_renames_list(store, track, &names->renames, &names->rename_count, err) &&
           store_series_list(store, track, &names->series, &names->series_count, err);
}

/* For each series, the place of the one that continues it, which is usually its own. `ids` comes to
 * number the series. */
static size_t *find_successors(struct arena *arena, const struct names *names, struct table *ids)
{
    size_t *successors = arena_array(arena, size_t, names->series_count);
    for (size_t i = 0; i < names->series_count; i++) {
        int64_t id = series_id(names->series[i]);
        table_intern(arena, ids, &id, sizeof id);
    }
    for (size_t i = 0; i < names->series_count; i++) {
        int64_t today = id_today(arena, names, names->series[i]);
        if (!table_find(ids, &today, sizeof today, &successors[i]))
            successors[i] = i;
    }
    return successors;
}

bool renamed_series_successors(struct store *store, int64_t track, struct series **series,
                               size_t **successors, size_t *count, struct error *err)
{
    struct names names;
    if (!load_names(store, track, &names, err))
        return false;
    struct table ids = { 0 };
    *successors = find_successors(store->arena, &names, &ids);
    *series = names.series;
    *count = names.series_count;
    return true;
}

bool renamed_series_list(struct store *store, int64_t track, struct series **series, size_t *count,
                         struct error *err)
{
    size_t *successors = NULL, stored_count = 0;
    if (!renamed_series_successors(store, track, series, &successors, &stored_count, err))
        return false;
    *count = 0;
    for (size_t i = 0; i < stored_count; i++)
        if (successors[i] == i)
            (*series)[(*count)++] = (*series)[i];
    return true;
}

static bool fill_gaps(struct store *store, struct line line, const struct trend_subject *subject,
                      struct spread *spreads, struct error *err)
{
    struct spread *others = NULL;
    if (!store_line_spreads(store, line, subject, &others, err))
        return false;
    for (size_t i = 0; i < line.count; i++)
        if (isnan(spreads[i].value))
            spreads[i] = others[i];
    return true;
}

bool renamed_line_spreads(struct store *store, struct line line,
                          const struct trend_subject *subject, struct spread **spreads,
                          struct error *err)
{
    struct names names = { 0 };
    bool block = subject->kind == TREND_BLOCK_TOTAL || subject->kind == TREND_BLOCK_SELF;
    if (!store_line_spreads(store, line, subject, spreads, err) ||
        (block &&
         !store_renames_list(store, subject->track, &names.renames, &names.rename_count, err)) ||
        (names.rename_count &&
         !store_series_list(store, subject->track, &names.series, &names.series_count, err)))
        return false;

    for (size_t i = 0; i < names.series_count; i++) {
        struct trend_subject earlier = *subject;
        earlier.series = series_id(names.series[i]);
        if (earlier.series != subject->series &&
            id_today(store->arena, &names, names.series[i]) == subject->series &&
            !fill_gaps(store, line, &earlier, *spreads, err))
            return false;
    }
    return true;
}

bool renamed_line_values(struct store *store, int64_t track, struct line line, bool self_time,
                         struct series_values **rows, size_t *count, struct error *err)
{
    struct names names;
    struct line_reading *readings = NULL;
    size_t reading_count = 0;
    if (!store_line_readings(store, line, self_time, &readings, &reading_count, err) ||
        !load_names(store, track, &names, err))
        return false;

    struct table ids = { 0 };
    const size_t *successors = find_successors(store->arena, &names, &ids);
    double **values = arena_array(store->arena, double *, names.series_count);
    for (size_t i = 0, place = 0; i < reading_count; i++) {
        if (!table_find(&ids, &readings[i].series, sizeof readings[i].series, &place))
            continue;
        size_t successor = successors[place], point = readings[i].point;
        if (!values[successor]) {
            values[successor] = arena_array(store->arena, double, line.count);
            for (size_t each = 0; each < line.count; each++)
                values[successor][each] = NAN;
        }
        if (successor == place || isnan(values[successor][point]))
            values[successor][point] = readings[i].value;
    }

    *rows = NULL;
    *count = 0;
    for (size_t i = 0; i < names.series_count; i++)
        if (values[i])
            *arena_push(store->arena, *rows, *count) =
                (struct series_values){ names.series[i], values[i] };
    return true;
}
