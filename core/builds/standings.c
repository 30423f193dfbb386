/* What the rows of all benchmarks come to: how each variant did, and which is fastest. */
#include "core/builds/parts.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>

static bool has_status(const json_t *row, const char *status)
{
    return text_equal(json_get_text(row, "status"), status);
}

static bool lists(const json_t *names, const json_t *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_equal(json_array_get(names, i), name))
            return true;
    return false;
}

/* In words; NULL if there are none. */
static const char *benchmarks_where(struct arena *arena, const json_t *table, const json_t *variant,
                                    const char *status)
{
    const json_t *benchmarks = json_object_get(table, "benchmarks");
    json_t *names = json_array();
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        const json_t *rows = json_object_get(benchmark, "variants");
        if (has_status(json_named(rows, json_get_text(variant, "name")), status))
            json_array_append(names, json_object_get(benchmark, "name"));
    }
    const char *words = json_array_size(names) ? names_in_words(arena, names) : NULL;
    json_decref(names);
    return words;
}

/* A variant takes the first of these that it has on any benchmark. */
static const char *leading_status(struct arena *arena, const json_t *table, const json_t *variant)
{
    static const char *const statuses[] = { "reference", "incorrect", "faster", "slower",
                                            "slight",    "noise",     "unknown" };
    for (size_t i = 0; i < COUNT(statuses); i++)
        if (benchmarks_where(arena, table, variant, statuses[i]))
            return statuses[i];
    return "incomparable";
}

static void judge_variant(struct arena *arena, json_t *table, json_t *variant)
{
    const char *name = json_get_text(variant, "name");
    const char *status = leading_status(arena, table, variant);
    const char *where = benchmarks_where(arena, table, variant, status);
    const char *slower = benchmarks_where(arena, table, variant, "slower");
    const char *note = NULL;

    if (text_equal(status, "incorrect")) {
        note = arena_printf(arena, "%s is incorrect: its output differs from that of %s on %s.",
                            name, json_get_text(table, "reference"), where);
        json_array_append(json_object_get(table, "incorrect"), json_object_get(variant, "name"));
    } else if (text_equal(status, "faster") && slower) {
        status = "mixed";
        note = arena_printf(arena, "%s helps %s but hurts %s.", name, where, slower);
    }
    json_object_set_new(variant, "status", json_text(status));
    json_object_set_new(variant, "note", json_text(note));
}

/* The reference differs from itself by exactly nothing. */
static double figure_of(const json_t *row, const char *name)
{
    return has_status(row, "reference") ? 0 : json_get_figure(row, name);
}

static bool competes(const json_t *table, const json_t *row)
{
    return !has_status(row, "incomparable") &&
           !lists(json_object_get(table, "incorrect"), json_object_get(row, "name"));
}

/* All that no other is clearly ahead of: their intervals reach down to the lowest upper end. */
static json_t *fastest_on(const json_t *table, const json_t *benchmark)
{
    const json_t *rows = json_object_get(benchmark, "variants");
    double bar_pct = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (competes(table, json_array_get(rows, i)))
            bar_pct = fmin(bar_pct, figure_of(json_array_get(rows, i), "high_pct"));

    json_t *names = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (competes(table, row) && !isgreater(figure_of(row, "low_pct"), bar_pct))
            json_array_append(names, json_object_get(row, "name"));
    }
    return names;
}

static json_t *fastest_everywhere(const json_t *benchmarks)
{
    const json_t *candidates = json_object_get(json_array_get(benchmarks, 0), "fastest");
    json_t *names = json_array();
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        json_t *name = json_array_get(candidates, i);
        bool everywhere = true;
        for (size_t other = 1; other < json_array_size(benchmarks); other++)
            everywhere &=
                lists(json_object_get(json_array_get(benchmarks, other), "fastest"), name);
        if (everywhere)
            json_array_append(names, name);
    }
    return names;
}

static bool has_tie(const json_t *benchmarks)
{
    for (size_t i = 0; i < json_array_size(benchmarks); i++)
        if (json_array_size(json_object_get(json_array_get(benchmarks, i), "fastest")) > 1)
            return true;
    return false;
}

static const char *each_winner(struct arena *arena, const json_t *benchmarks)
{
    struct buffer words = { 0 };
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        buffer_printf(&words, "%s%s on %s", i ? "; " : "",
                      names_in_words(arena, json_object_get(benchmark, "fastest")),
                      json_get_text(benchmark, "name"));
    }
    return buffer_finish(&words, arena);
}

static const char *summarise(struct arena *arena, const json_t *table)
{
    const json_t *benchmarks = json_object_get(table, "benchmarks");
    const json_t *fastest = json_object_get(table, "fastest");
    const char *names = names_in_words(arena, fastest);
    const char *which = builds_has_incorrect(table) ? "correct build" : "build";
    const char *where = json_array_size(benchmarks) > 1
                            ? "every benchmark"
                            : json_get_text(json_array_get(benchmarks, 0), "name");

    if (json_array_size(fastest) == 0)
        return arena_printf(arena, "No %s is fastest everywhere: %s.", which,
                            each_winner(arena, benchmarks));
    if (json_array_size(fastest) > 1)
        return arena_printf(arena, "These runs cannot tell which of %s is the fastest %s.", names,
                            which);
    return arena_printf(arena, "%s is the fastest %s%s on %s.", names, which,
                        has_tie(benchmarks) ? ", or level with it," : "", where);
}

void standings_add(struct arena *arena, json_t *table)
{
    const json_t *variants = json_object_get(table, "variants");
    json_object_set_new(table, "incorrect", json_array());
    for (size_t i = 0; i < json_array_size(variants); i++)
        judge_variant(arena, table, json_array_get(variants, i));

    const json_t *benchmarks = json_object_get(table, "benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        json_t *benchmark = json_array_get(benchmarks, i);
        json_object_set_new(benchmark, "fastest", fastest_on(table, benchmark));
    }
    json_object_set_new(table, "fastest", fastest_everywhere(benchmarks));
    json_object_set_new(table, "summary", json_text(summarise(arena, table)));
}
