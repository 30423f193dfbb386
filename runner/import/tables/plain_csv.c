#include "runner/import/readers.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/builder.h"
#include "core/run/path.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Children may outlast their parent by this share before it is more than rounding. */
#define ROUNDING_SHARE 0.02

enum column_kind {
    COLUMN_UNNAMED,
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
    size_t count, frame_column;
};

/* The unit follows the name as in name_ms, name ms, name (ms) or name [ms]. */
static struct column column_from_title(struct arena *arena, const char *title)
{
    static const struct {
        const char *symbol;
        double ns;
    } units[] = { { "ms", 1e6 }, { "us", 1e3 }, { "µs", 1e3 }, { "μs", 1e3 }, { "ns", 1 } };

    size_t end = strlen(title);
    if (end == 0)
        return (struct column){ .kind = COLUMN_UNNAMED };
    end -= title[end - 1] == ')' || title[end - 1] == ']';

    for (size_t i = 0; i < COUNT(units); i++) {
        size_t size = strlen(units[i].symbol);
        if (end < size + 2 || strncasecmp(title + end - size, units[i].symbol, size) != 0 ||
            !strchr("_ ([", title[end - size - 1]))
            continue;
        size_t length = end - size - 1;
        while (length > 1 && title[length - 1] == ' ')
            length--;
        const char *name = arena_copy(arena, title, length);
        return (struct column){ .kind = strcasecmp(name, "frame") ? COLUMN_BLOCK : COLUMN_FRAME,
                                .name = name,
                                .unit_ns = units[i].ns };
    }
    return (struct column){ .kind = COLUMN_COUNTER, .name = title };
}

bool plain_csv_is_header(const struct csv_header *header)
{
    struct arena scratch = { 0 };
    bool found = false;
    for (size_t i = 0; i < header->count && !found; i++)
        found = column_from_title(&scratch, header->names[i]).kind == COLUMN_FRAME;
    arena_free(&scratch);
    return found;
}

/* A block and a counter may share a name, so the kind is part of the key. */
static const char *column_key(struct arena *arena, enum column_kind kind, const char *name)
{
    return arena_printf(arena, "%d%s", kind, kind == COLUMN_FRAME ? "" : name);
}

static bool register_column(struct reader *reader, struct column *column, struct error *err)
{
    if (column->kind == COLUMN_BLOCK)
        return builder_block(reader->builder, MAIN_THREAD, column->name, false, &column->number,
                             err);
    if (column->kind == COLUMN_COUNTER)
        return builder_counter(reader->builder, column->name, &column->number, err);
    if (column->kind == COLUMN_FRAME)
        reader->frame_column = (size_t)(column - reader->columns);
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
        *column = column_from_title(arena, titles[i]);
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

static bool add_row(struct reader *reader, struct error *err)
{
    uint32_t frame = (uint32_t)reader->csv->row_count - 1;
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

static bool read_rows(struct reader *reader, struct error *err)
{
    double unit_ns = reader->columns[reader->frame_column].unit_ns;
    while (csv_next(reader->csv, err)) {
        if (!csv_frame(reader->csv, reader->frame_column, unit_ns, reader->builder, err) ||
            !read_times(reader, err))
            return false;
        if (!add_row(reader, err))
            return csv_blame_row(reader->csv, err);
    }
    return true;
}

static void describe(struct arena *arena, const struct reader *reader, struct run *run)
{
    const char *title = reader->csv->header.names[reader->frame_column];
    run->source = (struct source){
        .format = "csv",
        .frame_time = "as the program reported it",
        .detail = arena_printf(arena, "column %s", text_lowercase(arena, title)),
    };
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
    (void)options;
    struct reader reader = { .csv = csv, .builder = builder_new() };
    bool ok = (read_header(&reader, err) || csv_blame_row(csv, err)) && read_rows(&reader, err) &&
              csv_finish(arena, csv, run, err) && builder_finish(reader.builder, arena, run, err);
    if (ok)
        describe(arena, &reader, run);
    builder_free(reader.builder);
    arena_free(&reader.arena);
    return ok;
}
