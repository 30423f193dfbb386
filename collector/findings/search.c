#include "collector/findings/search.h"

#include "collector/history/renames.h"
#include "collector/store/scans.h"

#include <math.h>

#define BATCH_SERIES 256

/* A block or counter, and the ids that it has been stored under. */
struct aliased {
    struct subject subject;
    struct ids ids;
};

struct search {
    struct store *store;
    int64_t track;
    struct line window;
    struct table places; /* by submission */
    struct shifts shifts;
};

static const double *search_frame(struct search *search, const struct frame_figures *frames)
{
    struct arena *arena = search->store->arena;
    size_t count = search->window.count;
    struct subject *subjects = arena_array(arena, struct subject, FIGURE_COUNT);
    /* Findings are about frame time, so CPU time and memory, which come last, are left out. */
    for (size_t i = 0; i < FIGURE(cpu_ms); i++) {
        subjects[i].kind = i == FIGURE(mean_ms) ? SUBJECT_FRAME_TIME : SUBJECT_FRAME_FIGURE;
        subjects[i].metric = figure_names[i];
        shifts_find(arena, &subjects[i], figures_column(arena, frames, count, i), count,
                    &search->shifts);
    }
    return figures_column(arena, frames, count, FIGURE(mean_ms));
}

static struct subject subject_of(struct series series, const struct table *waits)
{
    int64_t id = series_id(series);
    size_t number = 0;
    if (!series.thread)
        return (struct subject){ SUBJECT_COUNTER, "mean", NULL, series.name };
    return (struct subject){
        table_find(waits, &id, sizeof id, &number) ? SUBJECT_WAIT_BLOCK : SUBJECT_BLOCK,
        "self_ms",
        series.thread,
        series.name,
    };
}

static bool list_series(struct search *search, struct aliased **series, size_t *count,
                        struct error *err)
{
    struct store *store = search->store;
    struct series *stored = NULL;
    size_t *successors = NULL, name_count = 0;
    struct table waits = { 0 }, numbers = { 0 };
    int64_t last = search->window.points[search->window.count - 1]->submission;
    if (!renamed_series_successors(store, search->track, &stored, &successors, &name_count, err) ||
        !store_wait_blocks(store, last, &waits, err))
        return false;

    *series = arena_array(store->arena, struct aliased, name_count);
    for (size_t i = 0; i < name_count; i++) {
        size_t number = table_intern(store->arena, &numbers, &successors[i], sizeof successors[i]);
        struct aliased *successor = &(*series)[number];
        successor->subject = subject_of(stored[successors[i]], &waits);
        *arena_push(store->arena, successor->ids.items, successor->ids.count) =
            series_id(stored[i]);
    }
    *count = numbers.count;
    return true;
}

static bool search_batch(struct search *search, struct arena *scratch, const struct aliased *series,
                         size_t count, struct error *err)
{
    struct ids ids = { 0 };
    struct table numbers = { 0 };
    size_t id_count = 0;
    for (size_t i = 0; i < count; i++)
        id_count += series[i].ids.count;
    size_t *owners = arena_array(scratch, size_t, id_count);
    for (size_t i = 0; i < count; i++) {
        for (size_t alias = 0; alias < series[i].ids.count; alias++) {
            int64_t id = series[i].ids.items[alias];
            owners[table_intern(scratch, &numbers, &id, sizeof id)] = i;
            *arena_push(scratch, ids.items, ids.count) = id;
        }
    }
    struct series_reading *readings = NULL;
    size_t reading_count = 0, width = search->window.count;
    if (!store_series_readings(search->store, scratch, search->track, search->window, ids,
                               &readings, &reading_count, err))
        return false;

    double *values = arena_array(scratch, double, count *width);
    for (size_t i = 0; i < count * width; i++)
        values[i] = NAN;
    for (size_t i = 0, number = 0, place = 0; i < reading_count; i++) {
        if (!table_find(&numbers, &readings[i].series, sizeof(int64_t), &number) ||
            !table_find(&search->places, &readings[i].submission, sizeof(int64_t), &place))
            continue;
        double *value = &values[owners[number] * width + place];
        *value = readings[i].value + (isnan(*value) ? 0 : *value); /* two names may have merged */
    }
    for (size_t i = 0; i < count; i++)
        shifts_find(search->store->arena, &series[i].subject, values + i * width, width,
                    &search->shifts);
    return true;
}

bool search_window(struct store *store, int64_t track, struct line window,
                   struct findings *findings, struct error *err)
{
    struct search search = { .store = store, .track = track, .window = window };
    for (size_t i = 0; i < window.count; i++)
        table_intern(store->arena, &search.places, &window.points[i]->submission, sizeof(int64_t));

    struct frame_figures *frames = NULL;
    struct aliased *series = NULL;
    size_t count = 0;
    if (!store_line_frames(store, window, &frames, err) ||
        !list_series(&search, &series, &count, err))
        return false;

    const double *frame_ms = search_frame(&search, frames);
    for (size_t first = 0; first < count; first += BATCH_SERIES) {
        struct arena scratch = { 0 };
        bool ok =
            search_batch(&search, &scratch, series + first, MIN(count - first, BATCH_SERIES), err);
        arena_free(&scratch);
        if (!ok)
            return false;
    }
    *findings = findings_group(store->arena, search.shifts, frame_ms, window.count);
    return true;
}
