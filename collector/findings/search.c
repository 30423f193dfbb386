#include "collector/findings/search.h"

#include "collector/findings/steps.h"
#include "collector/history/series.h"
#include "core/base/text.h"
#include "core/run/sections.h"

#include <math.h>
#include <stdlib.h>

#define BATCH_VALUES 200000

/* One pass over a window, in solo times or in adjusted ones. */
struct search {
    struct store *store;
    struct series_list list;
    struct series_query query;
    struct window window;
    const bool *gaps; /* the only cuts for counters, which are the same in either kind of time */
    struct shifts shifts;
    struct steps steps;
};

static const struct subject *search_series(struct search *search, struct subject subject,
                                           double *values)
{
    const struct subject *kept = arena_copy(search->store->arena, &subject, sizeof subject);
    struct window window = search->window;
    window.cuts = subject.kind == SUBJECT_COUNTER ? search->gaps : window.cuts;
    shifts_find(search->store->arena, kept, values, window, &search->shifts);
    return kept;
}

static struct subject subject_of(const struct named_series *named, bool adjusted)
{
    if (!named->series.thread)
        return (struct subject){ SUBJECT_COUNTER, "mean", NULL, named->series.name };
    enum subject_kind kind = named->wait ? SUBJECT_WAIT_BLOCK : SUBJECT_BLOCK;
    return (struct subject){ text_equal(named->series.thread, SECTION_ROLE) ? SUBJECT_SECTION
                                                                            : kind,
                             adjusted ? ADJUSTED_PREFIX "self_ms" : "self_ms", named->series.thread,
                             named->series.name };
}

static double *values_of(struct arena *arena, const struct spread *spreads, struct window window)
{
    double *values = spread_values(arena, spreads, window.count);
    for (size_t i = 0; window.skipped && i < window.count; i++)
        values[i] = window.skipped[i] ? NAN : values[i];
    return values;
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
        for (size_t i = 0; ok && i < batch.count; i++) {
            if (text_equal(batch.items[i].series.thread, LOADING_ROLE)) /* as the start-up is */
                continue;
            const struct subject *subject =
                search_series(search, subject_of(&batch.items[i], search->query.adjusted),
                              values_of(&scratch, rows[i], search->window));
            steps_explain(search->store->arena, search->steps, subject, rows[i]);
        }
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

static bool overlaps(const struct change_point *change, struct findings findings)
{
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i].lead.to > change->from && findings.items[i].lead.from < change->to)
            return true;
    return false;
}

/* The steps that are findings at once, and whatever the stretches between them show. */
static bool search_adjusted(struct search search, const struct adjusted_line *adjusted,
                            struct findings *findings, struct error *err)
{
    struct arena *arena = search.store->arena;
    size_t count = search.window.count;
    struct spread *frames = NULL;
    search.query.adjusted = adjusted;
    if (!steps_find(search.store, adjusted, &search.steps, err) ||
        !series_read_frames(search.store, &search.query, FIGURE(mean_ms), &frames, err))
        return false;

    bool *cuts = arena_array(arena, bool, count), *skipped = arena_array(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        cuts[i] = search.window.cuts[i] || adjusted->points[i].break_marks;
        skipped[i] = adjusted->points[i].is_solo;
    }
    for (size_t i = 0; i < search.steps.count; i++)
        cuts[search.steps.items[i].to] = true;
    search.window = (struct window){ count, cuts, skipped };

    double *frame_ms = values_of(arena, frames, search.window);
    search_series(&search,
                  (struct subject){ SUBJECT_FRAME_TIME, .metric = ADJUSTED_PREFIX "mean_ms" },
                  frame_ms);
    struct findings searched;
    if (!finish(&search, frame_ms, &searched, err))
        return false;

    *findings = (struct findings){ 0 };
    for (size_t i = 0; i < search.steps.count; i++)
        *arena_push(arena, findings->items, findings->count) =
            finding_of_shifts(search.steps.items[i].shifts);
    for (size_t i = 0; i < searched.count; i++)
        if (searched.items[i].lead.kind == CHANGE_DRIFT ||
            !overlaps(&searched.items[i].lead,
                      (struct findings){ findings->items, search.steps.count }))
            *arena_push(arena, findings->items, findings->count) = searched.items[i];
    for (size_t i = 0; i < findings->count; i++)
        findings->items[i].adjusted = true;
    return true;
}

/* A change in solo times counts only where adjusted ones could not have shown it. */
static bool is_unseen(const struct change_point *solo, const struct adjusted_point *points)
{
    bool unseen = points[solo->from].is_solo || points[solo->to].is_solo;
    for (size_t at = solo->earliest + 1; solo->kind == CHANGE_STEP && at <= solo->latest; at++)
        unseen |= points[at].break_marks != 0;
    return unseen;
}

/* Solo times between two adjusted commits may tell exactly where something changed. */
static bool spans_solo_finding(const struct change_point *lead, struct findings solo,
                               const struct adjusted_point *points)
{
    for (size_t i = 0; lead->kind == CHANGE_STEP && i < solo.count; i++) {
        const struct change_point *inner = &solo.items[i].lead;
        if (inner->from > lead->from && inner->to < lead->to && points[inner->to].is_solo)
            return true;
    }
    return false;
}

/* Commits from before any was adjusted are first searched by themselves, so that they keep their
 * findings however noisy the later ones' solo times are. */
static bool search_mixed(struct search search, const struct adjusted_point *points,
                         struct findings *findings, struct error *err)
{
    struct search before = search;
    size_t first = 0;
    while (first < search.window.count && points[first].is_solo)
        first++;
    before.window.count = before.query.line.count = first;

    struct findings own = { 0 }, all;
    if ((first > 0 && first < search.window.count && !search_solo(before, &own, err)) ||
        !search_solo(search, &all, err))
        return false;
    *findings = own;
    for (size_t i = 0; i < all.count; i++)
        if (!overlaps(&all.items[i].lead, (struct findings){ findings->items, own.count }))
            *arena_push(search.store->arena, findings->items, findings->count) = all.items[i];
    return true;
}

bool search_window(struct store *store, const struct stored_line *stored, struct line line,
                   const struct adjusted_line *adjusted, struct findings *findings,
                   struct error *err)
{
    bool *cuts = arena_array(store->arena, bool, line.count);
    for (size_t i = 0; i < line.count; i++)
        cuts[i] = has_mark(line.points[i]->marks, MARK_GAP);
    struct search search = { store, .query = { stored, line, .self_time = true },
                             .window = { line.count, .cuts = cuts }, .gaps = cuts };
    if ((adjusted || line.count >= (size_t)2 * CHANGE_MIN_POINTS) &&
        !series_list(store, stored, &search.list, err))
        return false;
    if (!adjusted)
        return search_solo(search, findings, err);

    bool needs_solo = false;
    for (size_t i = 0; i < line.count; i++)
        needs_solo |= adjusted->points[i].break_marks || adjusted->points[i].is_solo;

    struct findings solo = { 0 };
    if (!search_adjusted(search, adjusted, findings, err) ||
        (needs_solo && !search_mixed(search, adjusted->points, &solo, err)))
        return false;

    struct findings seen = *findings;
    *findings = (struct findings){ 0 };
    for (size_t i = 0; i < seen.count; i++)
        if (!spans_solo_finding(&seen.items[i].lead, solo, adjusted->points))
            *arena_push(store->arena, findings->items, findings->count) = seen.items[i];
    seen = *findings;
    for (size_t i = 0; i < solo.count; i++)
        if (is_unseen(&solo.items[i].lead, adjusted->points) &&
            !overlaps(&solo.items[i].lead, seen))
            *arena_push(store->arena, findings->items, findings->count) = solo.items[i];
    if (findings->items)
        qsort(findings->items, findings->count, sizeof *findings->items, finding_compare);
    return true;
}
