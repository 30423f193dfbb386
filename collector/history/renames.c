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

bool renamed_series_list(struct store *store, int64_t track, struct series **series, size_t *count,
                         struct error *err)
{
    struct names names;
    if (!store_renames_list(store, track, &names.renames, &names.rename_count, err) ||
        !store_series_list(store, track, &names.series, &names.series_count, err))
        return false;

    struct table known = { 0 };
    for (size_t i = 0; names.rename_count && i < names.series_count; i++) {
        int64_t id = series_id(names.series[i]);
        table_intern(store->arena, &known, &id, sizeof id);
    }

    *series = names.series;
    *count = 0;
    for (size_t i = 0, place = 0; i < names.series_count; i++) {
        int64_t today = id_today(store->arena, &names, names.series[i]);
        if (!table_find(&known, &today, sizeof today, &place) || place == i)
            (*series)[(*count)++] = names.series[i];
    }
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
