#include "benchmarks/changes/sets.h"

#include "core/base/text.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PERFHERDER_TIME 2
#define PERFHERDER_VALUE 3

static const char *path_of(struct arena *arena, const char *folder, const char *set,
                           const char *name)
{
    return arena_printf(arena, "%s/%s/%s.json", folder, set, name);
}

static json_t *load(const char *path, struct error *err)
{
    json_error_t why;
    json_t *document = json_load_file(path, 0, &why);
    if (!document)
        fail(err, ERR_INPUT, "%s: %s", path, why.text);
    return document;
}

static struct labelled *add_series(struct arena *arena, struct set *set, const char *name,
                                   const json_t *values)
{
    struct labelled *series = arena_push(arena, set->series, set->count);
    series->name = arena_text(arena, name);
    series->count = json_array_size(values);
    series->values = arena_array(arena, double, series->count);
    for (size_t i = 0; i < series->count; i++) {
        const json_t *value = json_array_get(values, i);
        if (json_is_array(value))
            value = json_array_get(value, PERFHERDER_VALUE);
        series->values[i] = json_is_number(value) ? json_number_value(value) : NAN;
    }
    return series;
}

static void add_opinion(struct arena *arena, struct labelled *series, const json_t *places)
{
    struct labels *labels = arena_push(arena, series->opinions, series->opinion_count);
    for (size_t i = 0; i < json_array_size(places); i++)
        *arena_push(arena, labels->places, labels->count) =
            (size_t)json_integer_value(json_array_get(places, i));
}

/* The rows are in the order of their times. */
static json_t *places_of_times(const json_t *rows, const json_t *times)
{
    json_t *places = json_array();
    for (size_t row = 0; row < json_array_size(rows); row++)
        if (json_equal(json_array_get(json_array_get(rows, row), PERFHERDER_TIME),
                       json_array_get(times, json_array_size(places))))
            json_array_append_new(places, json_integer((json_int_t)row));
    return places;
}

bool set_read_perfherder(struct arena *arena, const char *folder, struct set *set,
                         struct error *err)
{
    json_t *expected = load(path_of(arena, folder, "perfherder", "expected_timestamps"), err);
    bool ok = expected != NULL;
    for (void *at = json_object_iter(expected); ok && at;
         at = json_object_iter_next(expected, at)) {
        const char *name = json_object_iter_key(at);
        json_t *document = load(path_of(arena, folder, "perfherder", name), err);
        const json_t *rows = json_object_get(document, "test_runs");
        json_t *places = places_of_times(rows, json_object_iter_value(at));
        add_opinion(arena, add_series(arena, set, name, rows), places);
        ok = document != NULL;
        json_decref(places);
        json_decref(document);
    }
    json_decref(expected);
    return ok;
}

bool set_read_otava(struct arena *arena, const char *folder, struct set *set, struct error *err)
{
    json_t *document = load(path_of(arena, folder, "otava", "tigerbeetle"), err);
    if (!document)
        return false;
    struct labelled *series =
        add_series(arena, set, "tigerbeetle", json_object_get(document, "series"));
    const json_t *settings = json_object_get(document, "otava_expected");
    for (size_t i = 0; i < json_array_size(settings); i++)
        add_opinion(arena, series, json_object_get(json_array_get(settings, i), "indexes"));
    json_decref(document);
    return true;
}

/* A column for each series, after the commit's. It has no labels. */
bool set_read_bevy(struct arena *arena, const char *folder, struct set *set, struct error *err)
{
    const char *path = arena_printf(arena, "%s/bevy/mean_frame_ms.csv", folder);
    FILE *file = fopen(path, "r");
    if (!file)
        return fail(err, ERR_INPUT, "%s cannot be read", path);
    char line[1024];
    struct words names = text_split(arena, fgets(line, sizeof line, file) ? line : "", ",\r\n");
    for (size_t i = 1; i < names.count; i++)
        arena_push(arena, set->series, set->count)->name = names.items[i];
    while (fgets(line, sizeof line, file)) {
        struct words cells = text_split(arena, line, ",\r\n");
        for (size_t i = 0; i < set->count && i + 1 < cells.count; i++)
            *arena_push(arena, set->series[i].values, set->series[i].count) =
                strtod(cells.items[i + 1], NULL);
    }
    fclose(file);
    return true;
}

static bool read_tcpd_series(struct arena *arena, const char *path, const char *name,
                             json_t *annotators, struct set *set, struct error *err)
{
    json_t *document = load(path, err);
    if (!document)
        return false;
    const json_t *first = json_array_get(json_object_get(document, "series"), 0);
    struct labelled *series = add_series(arena, set, name, json_object_get(first, "raw"));
    for (void *at = json_object_iter(annotators); at; at = json_object_iter_next(annotators, at))
        add_opinion(arena, series, json_object_iter_value(at));
    json_decref(document);
    return true;
}

bool set_read_tcpd(struct arena *arena, const char *folder, struct set *set, struct error *err)
{
    json_t *all = load(path_of(arena, folder, "tcpd", "annotations"), err);
    bool ok = all != NULL;
    for (void *at = json_object_iter(all); ok && at; at = json_object_iter_next(all, at)) {
        /* Not every annotated series may be passed on. */
        const char *name = json_object_iter_key(at), *path = path_of(arena, folder, "tcpd", name);
        if (access(path, F_OK) == 0)
            ok = read_tcpd_series(arena, path, name, json_object_iter_value(at), set, err);
    }
    json_decref(all);
    return ok;
}
