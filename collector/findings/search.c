#include "collector/findings/search.h"

#include "collector/findings/confirmed.h"
#include "collector/history/series.h"

#include <stdlib.h>

#define BATCH_VALUES 200000

/* One pass over a window, in solo times or in adjusted ones. */
struct search {
    struct store *store;
    struct series_list list;
    struct series_query query;
    struct window window;
    struct shifts shifts;
};

static void search_series(struct search *search, struct subject subject, double *values)
{
    struct arena *arena = search->store->arena;
    shifts_find(arena, arena_copy(arena, &subject, sizeof subject), values, search->window,
                &search->shifts);
}

static struct subject subject_of(const struct named_series *named, bool adjusted)
{
    if (!named->series.thread)
        return (struct subject){ SUBJECT_COUNTER, "mean", NULL, named->series.name };
    return (struct subject){ named->wait ? SUBJECT_WAIT_BLOCK : SUBJECT_BLOCK,
                             adjusted ? ADJUSTED_PREFIX "self_ms" : "self_ms", named->series.thread,
                             named->series.name };
}

/* The frame has been searched. */
static bool finish(struct search *search, const double *frame_ms, struct findings *findings,
                   struct error *err)
{
    bool ok = true;
    size_t batch_series = BATCH_VALUES / search->window.count;
    for (size_t first = 0; ok && first < search->list.count; first += batch_series) {
        struct series_list batch = { search->list.items + first,
                                     .count = MIN(search->list.count - first, batch_series) };
        struct arena scratch = { 0 };
        struct spread **rows = NULL;
        ok = series_read(search->store, &scratch, &search->query, batch, &rows, err);
        for (size_t i = 0; ok && i < batch.count; i++)
            search_series(search, subject_of(&batch.items[i], search->query.adjusted),
                          spread_values(&scratch, rows[i], search->window.count));
        arena_free(&scratch);
    }
    *findings = findings_group(search->store->arena, search->shifts, frame_ms, search->window);
    return ok;
}

static bool search_solo(struct search search, struct findings *findings, struct error *err)
{
    struct arena *arena = search.store->arena;
    size_t count = search.window.count;
    struct frame_figures *frames = NULL;
    if (!store_line_frames(search.store, search.query.line, &frames, err))
        return false;

    /* Findings are about frame time, so CPU time and memory, which come last, are left out. */
    for (size_t i = 0; i < FIGURE(cpu_ms); i++) {
        enum subject_kind kind = i == FIGURE(mean_ms) ? SUBJECT_FRAME_TIME : SUBJECT_FRAME_FIGURE;
        search_series(&search, (struct subject){ kind, .metric = figure_names[i] },
                      figures_column(arena, frames, count, i));
    }
    return finish(&search, figures_column(arena, frames, count, FIGURE(mean_ms)), findings, err);
}

/* The confirmed steps, and whatever the stretches between them show. */
static bool search_adjusted(struct search search, const struct adjusted_line *adjusted,
                            const struct adjusted_break *breaks, struct findings *findings,
                            struct error *err)
{
    struct arena *arena = search.store->arena;
    size_t count = search.window.count;
    struct findings confirmed = confirmed_findings(arena, adjusted);
    bool *cuts = arena_array(arena, bool, count), *skipped = arena_array(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        cuts[i] = search.window.cuts[i] || breaks[i].marks;
        skipped[i] = !adjusted->points[i].stored.adjusted;
    }
    for (size_t i = 0; i < confirmed.count; i++)
        cuts[confirmed.items[i].lead.to] = true;
    search.window = (struct window){ count, cuts, skipped };
    search.query.adjusted = adjusted;

    double *frame_ms = spread_values(arena, adjusted_frames(arena, adjusted), count);
    search_series(&search,
                  (struct subject){ SUBJECT_FRAME_TIME, .metric = ADJUSTED_PREFIX "mean_ms" },
                  frame_ms);
    if (!finish(&search, frame_ms, findings, err))
        return false;

    /* Counters have values where times were not adjusted. Those are the solo search's to find. */
    for (size_t i = 0; i < findings->count; i++)
        if (!skipped[findings->items[i].lead.from] && !skipped[findings->items[i].lead.to])
            *arena_push(arena, confirmed.items, confirmed.count) = findings->items[i];
    *findings = confirmed;
    return true;
}

/* A change in solo times counts only where adjusted ones could not have shown it. */
static bool is_unseen(const struct change_point *solo, const struct adjusted_line *adjusted,
                      const struct adjusted_break *breaks, struct findings seen)
{
    bool unseen = !adjusted->points[solo->from].stored.adjusted ||
                  !adjusted->points[solo->to].stored.adjusted;
    for (size_t at = solo->earliest + 1; solo->kind == CHANGE_STEP && at <= solo->latest; at++)
        unseen |= breaks[at].marks != 0;
    for (size_t i = 0; i < seen.count; i++)
        unseen &= seen.items[i].lead.to != solo->to;
    return unseen;
}

bool search_window(struct store *store, const struct stored_line *stored, struct line line,
                   struct findings *findings, struct error *err)
{
    bool *cuts = arena_array(store->arena, bool, line.count);
    for (size_t i = 0; i < line.count; i++)
        cuts[i] = has_mark(line.points[i]->marks, MARK_GAP);
    struct search search = { store, .query = { stored, line, .self_time = true },
                             .window = { line.count, .cuts = cuts } };
    if (line.count >= (size_t)2 * CHANGE_MIN_POINTS &&
        !series_list(store, stored, &search.list, err))
        return false;
    if (!stored->adjusted)
        return search_solo(search, findings, err);

    struct adjusted_line adjusted;
    if (!adjusted_line_load(store, stored->track, line, &adjusted, err))
        return false;
    const struct adjusted_break *breaks = adjusted_breaks(store->arena, &adjusted);
    bool needs_solo = false;
    for (size_t i = 0; i < line.count; i++)
        needs_solo |= breaks[i].marks || !adjusted.points[i].stored.adjusted;

    /* History from before any was adjusted keeps the findings that it had by itself. */
    size_t first = 0;
    while (first < line.count && !adjusted.points[first].stored.adjusted)
        first++;
    if (first < line.count)
        cuts[first] = true;

    struct findings solo = { 0 };
    if (!search_adjusted(search, &adjusted, breaks, findings, err) ||
        (needs_solo && !search_solo(search, &solo, err)))
        return false;

    for (size_t i = 0; i < solo.count; i++)
        if (is_unseen(&solo.items[i].lead, &adjusted, breaks, *findings))
            *arena_push(store->arena, findings->items, findings->count) = solo.items[i];
    if (findings->items)
        qsort(findings->items, findings->count, sizeof *findings->items, finding_compare);
    return true;
}
