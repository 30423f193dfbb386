#include "collector/store/history.h"

#include "collector/store/figures.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <string.h>

const char *const mark_names[MARK_BIT_COUNT] = {
    [MARK_BENCHMARK_VERSION] = "benchmark_version",
    [MARK_COMMAND] = "command",
    [MARK_COMPILER] = "compiler",
    [MARK_FLAGS] = "flags",
    [MARK_PROFILE] = "profile",
    [MARK_DRIVER] = "driver",
    [MARK_MACHINE] = "machine",
    [MARK_CONTENT] = "content",
    [MARK_REFERENCE] = "reference",
};

json_t *marks_to_json(unsigned marks)
{
    json_t *names = json_array();
    for (enum mark_bit bit = 0; bit < MARK_BIT_COUNT; bit++)
        if (has_mark(marks, bit) && mark_names[bit])
            json_array_append_new(names, json_string(mark_names[bit]));
    return names;
}

struct measurements rows_measurements(struct arena *arena, struct rows rows)
{
    struct measurement *items = arena_array(arena, struct measurement, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        items[row] = (struct measurement){ row_i64(rows, row, 0), row_text(rows, row, 1),
                                           row_text(rows, row, 2), row_text(rows, row, 3),
                                           .date = row_i64(rows, row, 4) };
    return (struct measurements){ items, rows.count };
}

bool store_measurements(struct store *store, const int64_t *tracks, size_t track_count,
                        struct measurements *measurements, struct error *err)
{
    static const char sql[] = "SELECT " MEASUREMENT_COLUMNS " FROM submissions"
                              " WHERE project_id = $1 AND track_id = ANY ($2) AND kind = 'history'"
                              " ORDER BY " BEST_FIRST;
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_ids(store->arena, tracks, track_count),
                          db_text(store->project.main_branch)),
                  &rows, err))
        return false;
    *measurements = rows_measurements(store->arena, rows);
    return true;
}

struct db_arg db_line_ids(struct arena *arena, struct line line)
{
    int64_t *ids = arena_array(arena, int64_t, line.count);
    for (size_t i = 0; i < line.count; i++)
        ids[i] = line.points[i]->submission;
    return db_ids(arena, ids, line.count);
}

struct db_arg db_words(struct arena *arena, struct words words)
{
    json_t *array = json_array();
    for (size_t i = 0; i < words.count; i++)
        json_array_append_new(array, json_text(words.items[i]));
    return db_document(arena, array);
}

struct db_arg db_line_revisions(struct arena *arena, struct line line)
{
    struct words revisions = { 0 };
    for (size_t i = 0; i < line.count; i++)
        words_add(arena, &revisions, line.points[i]->revision);
    return db_words(arena, revisions);
}

struct table line_revisions(struct arena *arena, struct line line)
{
    struct table numbers = { 0 };
    for (size_t i = 0; i < line.count; i++)
        table_intern(arena, &numbers, line.points[i]->revision, strlen(line.points[i]->revision));
    return numbers;
}

struct table line_numbers(struct arena *arena, struct line line)
{
    struct table numbers = { 0 };
    for (size_t i = 0; i < line.count; i++)
        table_intern(arena, &numbers, &line.points[i]->submission, sizeof(int64_t));
    return numbers;
}

/* A join would match rows too, but with a quadratic plan whenever statistics are stale. */
bool store_line_rows(struct store *store, const char *columns, struct line line, struct rows *rows,
                     size_t **matches, struct error *err)
{
    const char *sql = arena_printf(
        store->arena, "SELECT id, %s FROM submissions WHERE project_id = $1 AND id = ANY ($2)",
        columns);
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_line_ids(store->arena, line)), rows, err))
        return false;
    struct table numbers = line_numbers(store->arena, line);
    *matches = arena_array(store->arena, size_t, line.count);
    for (size_t row = 0, point = 0; row < rows->count; row++)
        if (table_find(&numbers, &(int64_t){ row_i64(*rows, row, 0) }, sizeof(int64_t), &point))
            (*matches)[point] = row;
    return rows->count == line.count ||
           fail(err, ERR_UNAVAILABLE, "a submission was removed while it was being read");
}

bool store_line_frames(struct store *store, struct line line, struct frame_figures **figures,
                       struct error *err)
{
    struct rows rows;
    size_t *matches = NULL;
    if (!store_line_rows(store, "frame", line, &rows, &matches, err))
        return false;
    *figures = arena_array(store->arena, struct frame_figures, line.count);
    for (size_t i = 0; i < line.count; i++)
        (*figures)[i] = row_frame_figures(store->arena, rows, matches[i], 1);
    return true;
}

bool store_line_figure(struct store *store, struct line line, size_t figure,
                       struct spread **spreads, struct error *err)
{
    struct rows rows;
    size_t *matches = NULL;
    const char *columns = arena_printf(store->arena, "frame[%zu], frame_low[%zu], frame_high[%zu]",
                                       figure + 1, figure + 1, figure + 1);
    if (!store_line_rows(store, columns, line, &rows, &matches, err))
        return false;
    *spreads = arena_array(store->arena, struct spread, line.count);
    for (size_t i = 0; i < line.count; i++)
        (*spreads)[i] =
            (struct spread){ row_figure(rows, matches[i], 1), row_figure(rows, matches[i], 2),
                             row_figure(rows, matches[i], 3) };
    return true;
}

bool store_line_traits(struct store *store, struct line line, struct traits **traits,
                       struct error *err)
{
    static const char columns[] =
        "host, run_count, adjusted, renames, benchmark_version, hashtextextended(command, 0)::text,"
        " build ->> 'compiler', hashtextextended(build ->> 'flags', 0)::text,"
        " build ->> 'profile_sha256', driver, hardware,"
        " (build ->> 'sha256') || coalesce(build ->> 'libraries_sha256', '')";
    struct rows rows;
    size_t *matches = NULL;
    if (!store_line_rows(store, columns, line, &rows, &matches, err))
        return false;
    *traits = arena_array(store->arena, struct traits, line.count);
    for (size_t i = 0; i < line.count; i++) {
        struct traits *own = &(*traits)[i];
        own->host = row_text(rows, matches[i], 1);
        own->run_count = (size_t)row_i64(rows, matches[i], 2);
        own->adjusted = row_bool(rows, matches[i], 3);
        own->renames_json = row_text(rows, matches[i], 4);
        for (int bit = 0; bit <= MARK_SAME_BINARY; bit++)
            own->values[bit] = row_text(rows, matches[i], 5 + bit);
    }
    return true;
}

bool store_line_details(struct store *store, struct line line, json_t *columns, struct error *err)
{
    static const char *const names[] = { "subject", "author", "date" };
    struct rows rows;
    size_t *matches = NULL;
    if (!store_line_rows(store, "subject, author, rfc3339(committed_at)", line, &rows, &matches,
                         err))
        return false;
    for (int name = 0; name < (int)COUNT(names); name++) {
        json_t *column = json_array();
        for (size_t i = 0; i < line.count; i++)
            json_array_append_new(column, json_text(row_text(rows, matches[i], name + 1)));
        json_object_set_new(columns, names[name], column);
    }
    return true;
}
