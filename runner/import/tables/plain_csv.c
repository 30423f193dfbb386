#include "runner/import/readers.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/builder.h"
#include "core/run/path.h"
#include "runner/import/tables/frame_column.h"
#include "runner/import/tables/title.h"

#include <math.h>
#include <string.h>

/* Children may outlast their parent by this share before it is more than rounding. */
#define ROUNDING_SHARE 0.02

/* A last row that is the sum of so many others, this nearly, is a spreadsheet's total. */
#define TOTAL_LEAST_ROWS 10
#define TOTAL_ROUNDING_SHARE 0.001

enum column_kind {
    COLUMN_UNUSED,
    COLUMN_FRAME,
    COLUMN_BLOCK,
    COLUMN_COUNTER,
};

struct column {
    enum column_kind kind;
    const char *name; /* without its unit */
    double unit_ns;
    size_t number; /* in the builder */

    struct column *parent;         /* the nearest block above this one that has a column */
    int64_t total_ns, children_ns; /* in the current row */

    bool has_numbers;
    const char *trouble; /* the first thing about it that the user should hear */
};

struct reader {
    struct arena arena;
    struct csv *csv;
    struct builder *builder;
    struct column *columns;
    size_t count;
    struct frame_column frames;
};

static struct column column_at(struct reader *reader, size_t position)
{
    const char *title = reader->csv->header.names[position];
    if (position == reader->frames.position)
        return (struct column){ .kind = COLUMN_FRAME };
    if (!*title || reader->frames.is_clock[position])
        return (struct column){ .kind = COLUMN_UNUSED };
    struct title parts = title_split(&reader->arena, title);
    if (!parts.is_block)
        return (struct column){ .kind = COLUMN_COUNTER, .name = title };
    return (struct column){ .kind = COLUMN_BLOCK, .name = parts.name, .unit_ns = parts.unit_ns };
}

/* A block and a counter may share a name, so the kind is part of the key. */
static const char *column_key(struct arena *arena, enum column_kind kind, const char *name)
{
    return arena_printf(arena, "%d%s", kind, name);
}

static bool register_column(struct reader *reader, struct column *column, struct error *err)
{
    if (column->kind == COLUMN_BLOCK)
        return builder_block(reader->builder, MAIN_THREAD, column->name, false, &column->number,
                             err);
    if (column->kind == COLUMN_COUNTER)
        return builder_counter(reader->builder, column->name, &column->number, err);
    return true;
}

/* `keys` numbers the columns by position. */
static struct column *find_parent(const struct reader *reader, const struct table *keys,
                                  const struct column *block)
{
    struct arena scratch = { 0 };
    const char *key = column_key(&scratch, COLUMN_BLOCK, block->name);
    size_t position;
    do
        key = path_parent(&scratch, key);
    while (key && !table_find(keys, key, strlen(key), &position));
    arena_free(&scratch);
    return key ? &reader->columns[position] : NULL;
}

static bool read_header(struct reader *reader, struct error *err)
{
    struct arena *arena = &reader->arena;
    const char **titles = reader->csv->header.names;
    reader->count = reader->csv->header.count;
    reader->columns = arena_array(arena, struct column, reader->count);

    struct table keys = { 0 };
    for (size_t i = 0; i < reader->count; i++) {
        struct column *column = &reader->columns[i];
        *column = column_at(reader, i);
        const char *key = column_key(arena, column->kind,
                                     column->name ? column->name : arena_printf(arena, "%zu", i));
        size_t first = table_intern(arena, &keys, key, strlen(key));
        if (first != i)
            return fail(err, ERR_INPUT,
                        "columns %zu (%.200s) and %zu (%.200s) name the same thing; keep one",
                        first + 1, titles[first], i + 1, titles[i]);
        if (!register_column(reader, column, err))
            return false;
    }
    for (size_t i = 0; i < reader->count; i++)
        if (reader->columns[i].kind == COLUMN_BLOCK)
            reader->columns[i].parent = find_parent(reader, &keys, &reader->columns[i]);
    return true;
}

static bool read_times(struct reader *reader, struct error *err)
{
    for (size_t i = 0; i < reader->count; i++) {
        struct column *column = &reader->columns[i];
        column->children_ns = 0;
        if (column->unit_ns > 0 &&
            !csv_time(reader->csv, i, column->unit_ns, &column->total_ns, err))
            return false;
    }
    for (size_t i = 0; i < reader->count; i++) {
        const struct column *column = &reader->columns[i];
        struct column *parent = column->parent;
        while (parent && parent->total_ns == CSV_ABSENT)
            parent = parent->parent;
        if (parent && column->total_ns != CSV_ABSENT)
            parent->children_ns = MIN(parent->children_ns + column->total_ns, RUN_MAX_TIME_NS);
    }
    return true;
}

static bool add_cell(struct reader *reader, struct column *block, uint32_t frame, struct error *err)
{
    if (block->total_ns == CSV_ABSENT)
        return true;
    int64_t self_ns = block->total_ns - block->children_ns;
    if (!block->trouble && (double)-self_ns > ROUNDING_SHARE * (double)block->total_ns)
        block->trouble = arena_printf(&reader->arena,
                                      "The blocks inside %.200s take longer than it does, first on "
                                      "line %zu; its self time counts as zero there.",
                                      block->name, reader->csv->row.line);
    struct cell cell = { frame, .calls = 1, .self_ns = MAX(self_ns, 0), block->total_ns };
    return builder_cell(reader->builder, block->number, cell, err);
}

/* A column of labels is no mistake, so a cell that is not a number is passed over. */
static bool add_reading(struct reader *reader, struct column *counter, uint32_t frame,
                        struct error *err)
{
    size_t position = (size_t)(counter - reader->columns);
    struct reading reading = { .frame = frame };
    if (!csv_number(reader->csv, position, &reading.value, err)) {
        const char *cell = csv_cell(reader->csv, position);
        counter->has_numbers |= cell[strspn(cell, "0123456789,")] == '\0';
        if (!counter->trouble)
            counter->trouble = arena_printf(&reader->arena,
                                            "Cells of a counter were left out (%s).", err->message);
        return true;
    }
    if (isnan(reading.value))
        return true;
    counter->has_numbers = true;
    return builder_reading(reader->builder, counter->number, reading, err);
}

static bool add_row(struct reader *reader, uint32_t frame, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < reader->count; i++) {
        struct column *column = &reader->columns[i];
        if (column->kind == COLUMN_BLOCK)
            ok = add_cell(reader, column, frame, err);
        else if (column->kind == COLUMN_COUNTER)
            ok = add_reading(reader, column, frame, err);
    }
    return ok;
}

static bool add_tick(struct reader *reader, double *reading, struct error *err)
{
    const struct csv *csv = reader->csv;
    double before = *reading;
    if (!csv_number(csv, reader->frames.position, reading, err))
        return false;
    double ns = (*reading - before) * reader->frames.unit_ns;
    if (!(ns >= 0 && ns <= (double)RUN_MAX_TIME_NS))
        return fail(err, ERR_INPUT,
                    "line %zu: the clock %.200s goes back, leaps or has no value; give each run a "
                    "file of its own",
                    csv->row.line, csv->header.names[reader->frames.position]);
    return builder_frame(reader->builder, llround(ns), -1, err) || csv_blame_row(csv, err);
}

/* What shows a row to be no frame of its own, although it has a time. */
struct row_history {
    double number; /* in the column "frame" */
    double sum, last;
    size_t line;
};

static bool check_row(const struct reader *reader, struct row_history *history, struct error *err)
{
    const struct csv *csv = reader->csv;
    size_t numbers = csv_column(&csv->header, "frame");
    double before = history->number;
    struct error ignored;
    history->line = csv->row.line;
    history->sum += history->last;
    if (!csv_number(csv, reader->frames.position, &history->last, &ignored) ||
        numbers == CSV_NO_COLUMN || numbers == reader->frames.position ||
        !csv_number(csv, numbers, &history->number, &ignored))
        history->number = NAN;
    return history->number != before ||
           fail(err, ERR_INPUT,
                "line %zu: frame %g comes twice; give each frame one row, with a column for each "
                "block",
                csv->row.line, before);
}

/* A clock's first row only starts a frame. Each later one ends a frame, and holds its figures. */
static bool read_rows(struct reader *reader, struct error *err)
{
    struct csv *csv = reader->csv;
    const struct frame_column *frames = &reader->frames;
    bool is_clock = frames->is_clock[frames->position];
    double reading = 0;
    if (is_clock && !csv_next(csv, err))
        return !csv->failed;
    if (is_clock && !csv_number(csv, frames->position, &reading, err))
        return false;
    struct row_history history = { .number = NAN };
    uint32_t frame = 0;
    for (; csv_next(csv, err); frame++) {
        if (is_clock ? !add_tick(reader, &reading, err)
                     : !csv_frame(csv, frames->position, frames->unit_ns, reader->builder, err))
            return false;
        if (!check_row(reader, &history, err) || !read_times(reader, err))
            return false;
        if (!add_row(reader, frame, err))
            return csv_blame_row(csv, err);
    }
    return is_clock || frame < TOTAL_LEAST_ROWS ||
           fabs(history.last - history.sum) > TOTAL_ROUNDING_SHARE * history.sum ||
           fail(err, ERR_INPUT, "line %zu is the sum of the rows above it; remove it",
                history.line);
}

static void describe(struct arena *arena, const struct reader *reader, struct run *run)
{
    frame_column_describe(arena, reader->csv, &reader->frames, run);
    for (size_t i = 0; i < reader->count; i++) {
        const struct column *column = &reader->columns[i];
        if (column->trouble && column->kind == COLUMN_BLOCK)
            run_note(arena, run, "children_exceed_parent", "%s", column->trouble);
        else if (column->trouble && column->has_numbers)
            run_note(arena, run, "cells_skipped", "%s",
                     text_clean(arena, column->trouble, strlen(column->trouble)));
    }
}

bool plain_csv_read(struct arena *arena, struct csv *csv, const struct import_options *options,
                    struct run *run, struct error *err)
{
    struct reader reader = { .csv = csv, .builder = builder_new() };
    bool ok = frame_column_choose(&reader.arena, csv, options, &reader.frames, err) &&
              (read_header(&reader, err) || csv_blame_row(csv, err)) && read_rows(&reader, err) &&
              csv_finish(arena, csv, run, err) && builder_finish(reader.builder, arena, run, err);
    if (ok)
        describe(arena, &reader, run);
    builder_free(reader.builder);
    arena_free(&reader.arena);
    return ok;
}
